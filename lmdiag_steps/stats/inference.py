"""Standard errors of each kind, and the t tests and intervals that follow from them."""

from typing import NamedTuple

import numpy as np
from scipy import special

from lmdiag_steps.stats import sandwich
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit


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
    return fit.sigma**2 * (fit.r_inverse @ fit.r_inverse.T)


def standard_errors(fit: LinearFit, kind: str, order: Ints | None = None, clusters: Ints | None = None) -> Floats:
    if kind == "classical":
        return fit.sigma * fit.unscaled_errors
    return np.sqrt(np.maximum(np.diagonal(covariance(fit, kind, order, clusters)), 0))


def degrees_of_freedom(fit: LinearFit, kind: str, clusters: Ints | None = None) -> int:
    if kind == "cluster" and clusters is not None:
        return int(np.count_nonzero(np.bincount(clusters))) - 1
    return fit.df_residual


def estimates(
    fit: LinearFit, kind: str = "classical", order: Ints | None = None, clusters: Ints | None = None
) -> Estimates:
    """Two-sided t tests and 95% intervals. A perfect fit has no tests: its errors are only rounding."""
    errors = standard_errors(fit, kind, order, clusters)
    df = degrees_of_freedom(fit, kind, clusters) or np.nan
    statistic = fit.coefficients / np.where((errors == 0) | fit.is_perfect, np.nan, errors)
    margin = special.stdtrit(df, 0.975) * errors
    p_value = 2 * special.stdtr(df, -np.abs(statistic))
    return Estimates(fit.coefficients, errors, statistic, p_value, fit.coefficients - margin, fit.coefficients + margin)


def correlations(fit: LinearFit) -> Floats:
    """Between the coefficients' estimates."""
    unit = fit.r_inverse / fit.unscaled_errors[:, None]
    return unit @ unit.T
