import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simplebench.stats.intervals import quantile, score_interval, wilson


@pytest.mark.parametrize(("passes", "items"), [(0, 1), (1, 1), (0, 30), (7, 30), (373, 660)])
def test_one_trial_gives_wilsons_interval(passes, items):
    reference = stats.binomtest(passes, items).proportion_ci(method="wilson")
    scores = [1.0] * passes + [0.0] * (items - passes)
    assert score_interval(scores, items) == pytest.approx(tuple(reference))


def test_repeats_that_agree_add_nothing():
    assert score_interval([1.0] * 7 + [0.0] * 3, 50) == wilson(0.7, 10)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40))
def test_repeats_are_worth_between_one_item_and_one_each(passes):
    items, score = len(passes), sum(passes) / 5 / len(passes)
    low, high = score_interval([count / 5 for count in passes], 5 * items)
    widest, narrowest = wilson(score, items), wilson(score, 5 * items)
    assert 0 <= low <= score <= high <= 1
    assert widest[0] - 1e-9 <= low <= narrowest[0] + 1e-9
    assert narrowest[1] - 1e-9 <= high <= widest[1] + 1e-9


@given(st.lists(st.floats(0, 1e6), min_size=1), st.sampled_from([0.5, 0.95]))
def test_quantiles_agree_with_numpy(values, share):
    assert quantile(sorted(values), share) == pytest.approx(np.quantile(values, share))
