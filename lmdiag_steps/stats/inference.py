"""Standard errors of each kind, and the t tests and intervals that follow from them.

A fit with rows set aside gets those of a new fit to the other rows.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from lmdiag_steps.stats import sandwich
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import ReducedFit

_ROUNDING = 1e-6  # of the classical error


class Estimates(NamedTuple):
    """One value for each kept coefficient."""

    estimate: Floats
    std_error: Floats
    statistic: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats


def covariance(fit: LinearFit, kind: str, order: Ints | None = None, clusters: Ints | None = None) -> Floats:
    """`kind` is classical, hc3, cluster or hac."""
    if kind == "hc3":
        return sandwich.hc3_covariance(fit)
    if kind == "hac":
        return sandwich.hac_covariance(fit, order, clusters)
    if kind == "cluster":
        assert clusters is not None
        return sandwich.cluster_covariance(fit, clusters)
    return fit.sigma**2 * (sandwich.bread(fit) @ fit.r_inverse.T)


def standard_errors(fit: LinearFit, kind: str, order: Ints | None = None, clusters: Ints | None = None) -> Floats:
    if kind == "classical" and not isinstance(fit, ReducedFit):
        return fit.sigma * fit.unscaled_errors
    return np.sqrt(np.maximum(np.diagonal(covariance(fit, kind, order, clusters)), 0))


def degrees_of_freedom(fit: LinearFit, kind: str, clusters: Ints | None = None) -> int:
    if kind == "cluster" and clusters is not None:
        return sandwich.cluster_count(fit, clusters) - 1
    return fit.df_residual


def estimates(
    fit: LinearFit, kind: str = "classical", order: Ints | None = None, clusters: Ints | None = None
) -> Estimates:
    """An error that is only rounding gives no test: in a perfect fit, or for a dummy that is one whole cluster."""
    errors = standard_errors(fit, kind, order, clusters)
    errors[errors < _ROUNDING * fit.sigma * fit.unscaled_errors] = np.nan
    return t_tests(estimable(fit), errors, degrees_of_freedom(fit, kind, clusters), testable=not fit.is_perfect)


def estimable(fit: LinearFit) -> Floats:
    """The coefficients, with NaN for each that only rows set aside could determine."""
    if not isinstance(fit, ReducedFit) or not (lost := fit.df_residual - (fit.n - len(fit.left_out) - fit.k)):
        return fit.coefficients
    coefficients = fit.coefficients.copy()
    coefficients[sandwich.resting_on(fit, np.linalg.svd(fit.q[fit.left_out], full_matrices=False)[2][:lost])] = np.nan
    return coefficients


def t_tests(estimate: Floats, errors: Floats, df: int, testable: bool = True) -> Estimates:
    """Two-sided tests and 95% intervals."""
    errors = np.where(np.isnan(estimate), np.nan, errors)
    statistic = estimate / np.where((errors > 0) & testable, errors, np.nan)
    margin = special.stdtrit(df or np.nan, 0.975) * errors
    p_value = 2 * special.stdtr(df or np.nan, -np.abs(statistic))
    return Estimates(estimate, errors, statistic, p_value, estimate - margin, estimate + margin)


def correlations(fit: LinearFit) -> Floats:
    """Between the coefficients' estimates."""
    unit = fit.r_inverse / fit.unscaled_errors[:, None]
    return unit @ unit.T
