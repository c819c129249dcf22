"""A small run of benchmarks/calibration.py, with bounds that leave room for its chance error."""

import pytest

from benchmarks.calibration import DESIGNS, DUMMY_DESIGNS, FAKES, FAULTS, HARMLESS, alarm_rate, mixed, pairs


@pytest.mark.parametrize("n", [20, 120])
def test_sound_models_are_seldom_accused(n):
    rates = [alarm_rate(design, n, 30, seed) for seed, design in enumerate((DESIGNS | DUMMY_DESIGNS).values())]
    assert sum(rates) / len(rates) <= 0.05


def test_the_mirrored_residuals_of_a_pair_are_not_two_outliers():
    assert alarm_rate(pairs, 50, 200, 1) <= 0.04


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_deviations_pass(name):
    assert alarm_rate(mixed, 20_000, 5, 1, HARMLESS[name]) == 0


@pytest.mark.parametrize("name", FAULTS)
def test_plain_faults_are_raised_by_their_step(name):
    assert alarm_rate(mixed, 200, 25, 1, *FAULTS[name]) >= 0.85


@pytest.mark.parametrize("name", FAKES)
def test_one_fault_seldom_fakes_another(name):
    assert alarm_rate(DESIGNS["5 log-normal predictors"], 200, 25, 1, *FAKES[name]) <= 0.2
