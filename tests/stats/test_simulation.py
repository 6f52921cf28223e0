"""A short, seeded version of benchmarks/simulation.py."""

from statistics import fmean

import numpy as np
import pytest

from benchmarks import simulation


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("trials", "score"), [((1, 1), 0.6), ((5, 5), 0.6), ((1, 5), 0.95)])
def test_the_gate_seldom_fails_equal_models(rng, trials, score):
    assert simulation.false_alarms(rng, 200, simulation.BASELINE, trials, score) <= 0.05


@pytest.mark.parametrize("trials", [1, 5])
def test_a_duel_seldom_names_one_of_two_equal_models(rng, trials):
    assert simulation.false_winners(rng, 100, trials) <= 0.05


def test_peeking_at_a_p_value_does(rng):
    assert simulation.false_winners_by_peeking(rng, 100) > 0.1


def test_a_clear_duel_is_short(rng):
    assert simulation.median_duel_length(rng, 300) <= 70


@pytest.mark.parametrize("trials", [1, 5])
@pytest.mark.parametrize("coverage", [simulation.score_coverage, simulation.difference_coverage])
def test_intervals_cover(rng, coverage, trials):
    assert fmean(coverage(rng, 300, 30, trials)) >= 0.94


def test_the_detectable_drop_is_found_about_four_times_in_five(rng):
    assert 0.75 <= simulation.power_at_stated_drop(rng, 500, 100, noise=0.1) <= 0.9
