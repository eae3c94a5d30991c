import numpy as np

from generator.evaluation.experiments.bachbot._significance import (
    corrected_p,
    lead_interval,
    null_maxima,
    standardized,
)


def slow_noise(rng, units):
    """Ten pieces of 80 frames, each value held for 8, as chords and keys are."""
    return rng.normal(size=(100, units)).repeat(8, axis=0)


def p_of_the_best(units, label):
    units = standardized(units)
    luck = null_maxima(units, np.split(label, 10), 8, 99, seed=0)
    return corrected_p(abs(standardized(label) @ units).max(), luck)


def test_the_best_of_many_useless_units_is_seldom_significant():
    rng = np.random.default_rng(0)
    found = [p_of_the_best(slow_noise(rng, 200), slow_noise(rng, 1)[:, 0] > 0) for _ in range(40)]
    assert np.mean(np.array(found) <= 0.05) <= 0.1 and 0.35 < np.mean(found) < 0.65


def test_a_planted_unit_is_found_and_leads_a_useless_one():
    rng = np.random.default_rng(1)
    units, label = slow_noise(rng, 200), slow_noise(rng, 1)[:, 0] > 0
    units[:, 7] += 2 * label
    assert p_of_the_best(units, label) == 0.01
    low, high = lead_interval(units[:, 7], units[:, 8], np.split(label, 10), 99, seed=0)
    assert 0.3 < low < high < 1.1
