import numpy as np
import pytest

from lmdiag_steps.stats.confounding import Exposure, Strength, bound, covariate_strength, exposure
from lmdiag_steps.stats.inference import estimates
from lmdiag_steps.stats.linear_fit import fit_linear


def simulated(seed, n=80):
    """Column 1 is the focus."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([np.ones(n), rng.normal(size=(n, 4))])
    x[:, 1] += 0.3 * x[:, 2] - 0.2 * x[:, 3]
    return x, x @ [1, (-1) ** seed * 0.6, 0.3, 0.2, 1] + rng.normal(size=n)


def fitted(x, y, weights=None):
    return fit_linear(np.array(x, order="F"), y, weights)


def rest(y, x):
    return y - x @ np.linalg.lstsq(x, y)[0]


def partial_r2(y, added, given):
    return 1 - np.sum(rest(y, np.column_stack([given, added])) ** 2) / np.sum(rest(y, given) ** 2)


def confounder(x, y, strength):
    """A column that is unrelated to the covariates, has this strength, and draws the estimate towards 0."""
    noise = np.random.default_rng(99).normal(size=len(y))
    parts = rest(x[:, 1], np.delete(x, 1, 1)), rest(y, x), rest(noise, np.column_stack([x, y]))
    focus, response, other = (part / np.linalg.norm(part) for part in parts)
    a, b = strength
    return np.sign(focus @ y) * a**0.5 * focus + (1 - a) ** 0.5 * (b**0.5 * response + (1 - b) ** 0.5 * other)


def with_confounder(x, y, strength):
    return estimates(fitted(np.column_stack([x, confounder(x, y, strength)]), y))


@pytest.mark.parametrize("seed", range(4))
def test_the_adjusted_coefficient_is_that_of_a_refit_with_the_confounder(seed):
    x, y = simulated(seed)
    strength = Strength(0.1 + seed / 10, 0.25)
    z = confounder(x, y, strength)
    assert (partial_r2(x[:, 1], z, np.delete(x, 1, 1)), partial_r2(y, z, x)) == pytest.approx(strength)
    adjusted, refit = exposure(fitted(x, y), 1).adjusted(strength), with_confounder(x, y, strength)
    assert adjusted == pytest.approx((refit.estimate[1], refit.std_error[1], len(y) - 6))


@pytest.mark.parametrize("seed", range(4))
def test_a_confounder_at_the_robustness_value_just_erases_the_result(seed):
    x, y = simulated(seed)
    found = exposure(fitted(x, y), 1)
    assert found.partial_r2 == pytest.approx(partial_r2(y, x[:, 1], np.delete(x, 1, 1)))
    assert with_confounder(x, y, [found.robustness_value()] * 2).estimate[1] == pytest.approx(0, abs=1e-10)
    assert with_confounder(x, y, [found.robustness_value(0.05)] * 2).p_value[1] == pytest.approx(0.05)
    halving = 0.4, found.contour(0.5, 0.4)
    assert with_confounder(x, y, halving).estimate[1] == pytest.approx(found.estimate / 2)


def test_the_robustness_value_of_a_huge_t_is_the_least_that_suffices():
    found = Exposure(12, 1, 6)
    value = found.robustness_value(0.05)
    adjusted = [found.adjusted(Strength(value, response)) for response in np.linspace(0, value, 2001)]
    assert min(one.estimate / one.std_error for one in adjusted) == pytest.approx(2.570582, rel=1e-4)  # qt(0.975, 5)


def test_a_result_that_is_not_significant_needs_no_confounder():
    assert Exposure(1, 1, 50).robustness_value(0.05) == Exposure(0, 1, 50).robustness_value() == 0


@pytest.mark.parametrize("covariate", [[2], [2, 3]])
def test_a_covariates_strength_is_its_partial_r2_in_the_whitened_model(covariate):
    x, y = simulated(0)
    root = np.linspace(1, 2, len(y))
    found = covariate_strength(fitted(x, y, root**2), 1, np.array(covariate))
    x, y = x * root[:, None], y * root
    with_focus = partial_r2(x[:, 1], x[:, covariate], np.delete(x, [1, *covariate], 1))
    assert found == pytest.approx((with_focus, partial_r2(y, x[:, covariate], np.delete(x, covariate, 1))))


@pytest.mark.parametrize("multiple", [1, 2, 3])
def test_the_bound_is_reached_by_a_confounder_that_many_times_as_strong(multiple):
    x, y = simulated(0)
    z = confounder(x, y, bound(covariate_strength(fitted(x, y), 1, np.array([2])), multiple))
    neither = np.delete(x, [1, 2], 1)
    assert partial_r2(x[:, 1], z, neither) == pytest.approx(multiple * partial_r2(x[:, 1], x[:, 2], neither))
    # The bound takes the worse of the two signs that the confounder can have.
    mirrored = 2 * rest(z, x) - z
    others = np.delete(x, 2, 1)
    ratios = [partial_r2(y, column, others) / partial_r2(y, x[:, 2], others) for column in (z, mirrored)]
    assert min(ratios) == pytest.approx(multiple)


def test_an_impossible_confounder_gives_no_bound():
    assert bound(Strength(0.3, 0.01), 2) is not None
    assert bound(Strength(0.3, 0.01), 3) is None
    assert bound(Strength(0.01, 0.6), 1) is None
