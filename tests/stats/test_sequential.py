import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplebench.stats.sequential import SequentialTest


def fed(pairs):
    test = SequentialTest()
    for a, b in pairs:
        test.add(a, b)
    return test


def test_before_any_pair_nothing_is_known():
    test = fed([])
    assert (test.decision, test.interval) == ("undecided", (-1, 1))
    assert test.e_value == pytest.approx(1)


def test_the_e_value_has_mean_one_between_equal_models():
    mean = sum(
        math.comb(12, wins) / 2**12 * fed([(1, 0)] * wins + [(0, 1)] * (12 - wins)).e_value
        for wins in range(13)
    )
    assert mean == pytest.approx(1)


def test_agreement_does_not_move_the_e_value():
    assert fed([(1, 0)] * 4 + [(1, 1), (0, 0)] * 9).e_value == fed([(1, 0)] * 4).e_value


@pytest.mark.parametrize(
    ("pairs", "decision"),
    [
        ([(1, 0)] * 10, "a"),
        ([(0.2, 0.8)] * 20, "b"),
        ([(1, 0)] * 5, "undecided"),
        ([(1, 1)] * 30, "undecided"),
        ([(1, 1)] * 150, "same"),
        ([(0, 1)] * 5000, "b"),
    ],
)
def test_decisions(pairs, decision):
    test = fed(pairs)
    assert test.decision == decision
    assert math.isfinite(test.e_value)


@given(st.lists(st.tuples(*[st.sampled_from([0, 0.5, 1])] * 2), max_size=6), st.integers(1, 80))
def test_the_interval_agrees_with_the_decision(pairs, repeats):
    test = fed(pairs * repeats)
    low, high = test.interval
    assert -1 <= low <= test.difference <= high <= 1
    expected = "same" if low > -0.05 and high < 0.05 else "undecided"
    assert test.decision == ("b" if low > 0 else "a" if high < 0 else expected)


def test_a_score_outside_the_range_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        fed([(0, 2)])
