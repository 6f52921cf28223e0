import itertools

import pytest
from scipy import stats

from simplebench.stats import power
from simplebench.stats.paired import (
    Trials,
    difference_interval,
    holm,
    mcnemar,
    median_interval,
    paired_p_value,
    sign_flip,
)

LOST, GAINED, KEPT = Trials(1, 1, 0, 1), Trials(0, 1, 1, 1), Trials(1, 1, 1, 1)


@pytest.mark.parametrize("counts", [(0, 1), (0, 6), (3, 3), (3, 4), (9, 2), (5000, 5200)])
def test_mcnemar_is_the_exact_binomial_test(counts):
    assert mcnemar(*counts) == pytest.approx(stats.binomtest(counts[0], sum(counts)).pvalue)


def test_no_disagreement_is_no_evidence():
    assert paired_p_value([KEPT] * 50) == 1


def test_the_interval_is_bonett_and_prices():
    gained, lost = (63 + 1) / 662, (109 + 1) / 662
    half = 1.959964 * ((gained + lost - (gained - lost) ** 2) / 662) ** 0.5
    interval = difference_interval([1] * 63 + [-1] * 109 + [0] * 488)
    assert interval == pytest.approx((gained - lost - half, gained - lost + half))


def test_the_sign_flip_test_agrees_with_trying_every_sign_in_any_order():
    fifths = [1, 2, 2, -1, 3, 5, 1, -2, 4, 1, 0]
    sums = [sum(signed) for signed in itertools.product(*((v, -v) for v in fifths))]
    exact = sum(abs(total) >= sum(fifths) for total in sums) / len(sums)
    differences = [value / 5 for value in fifths]
    assert sign_flip(differences) == pytest.approx(exact, rel=0.1)
    assert sign_flip(differences) == sign_flip(differences[::-1])


def test_more_trials_turning_up_rare_failures_are_no_drop():
    items = [Trials(1, 1, 4, 5)] * 8 + [Trials(1, 1, 5, 5)] * 22
    assert sign_flip([item.difference for item in items]) < 0.01
    assert paired_p_value(items) > (5 / 6) ** 8 - 0.03
    assert paired_p_value([Trials(1, 1, 0, 5)] * 8) == 2 / 2**8


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize(("size", "ranks"), [(0, None), (5, None), (6, (1, 6)), (100, (40, 61))])
def test_the_ranks_that_hold_a_median(size, ranks):
    assert median_interval(range(1, size + 1)) == ranks


def test_too_few_items_detect_no_drop():
    assert power.detectable_drop([KEPT] * 5, 0.05) is None
    assert power.detectable_drop([KEPT] * 100, 0.05) == pytest.approx(0.0885, abs=1e-4)


def test_no_drop_is_detectable_that_is_larger_than_the_base_score():
    failed = Trials(0, 1, 0, 1)
    assert power.detectable_drop([KEPT] * 8 + [failed] * 92, 0.05) is None
    assert power.detectable_drop([KEPT] * 9 + [failed] * 91, 0.05) == pytest.approx(0.0885, 1e-3)


def test_the_items_needed_make_the_interval_as_narrow_as_the_margin():
    items = [LOST, GAINED] + [KEPT] * 18
    blocks = power.items_needed(items, 0.05, 0.05) // 20
    assert difference_interval([item.difference for item in items] * blocks)[1] > 0.025
    assert difference_interval([item.difference for item in items] * (blocks + 1))[1] <= 0.025


def test_trials_help_only_against_noise():
    noisy = [Trials(1, 2, 2, 2), Trials(2, 2, 1, 2)] * 200
    lasting = [Trials(0, 2, 2, 2), Trials(2, 2, 0, 2)] * 200
    assert power.trials_needed(noisy, 0.05, 0.05) == 9
    assert power.trials_needed(lasting, 0.05, 0.05) is None
