"""Weights from a model of the residuals' variance: feasible weighted least squares (Harvey, 1976)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.decomposition import decompose
from lmdiag_steps.stats.linear_fit import LinearFit

_BLURRED = 1.5


class Reweighting(NamedTuple):
    weights: Floats
    coefficients: Floats
    """Of the log variance, one for each column of its design; NaN where aliased."""


def log_squared_residuals(fit: LinearFit) -> Floats:
    """NaN where a residual is zero but for rounding, as at leverage 1: its log would swamp the variance model."""
    squares = fit.whitened_residuals**2
    return np.log(np.where((fit.hat < 1) & (squares > fit.rounding_rss / fit.n), squares, np.nan))


def reweight(log_squares: Floats, design: Floats, weights: Floats | None) -> Reweighting:
    """Regress `log_squares` on `design`, which must span a constant, and divide the weights by the variances."""
    usable = ~np.isnan(log_squares)
    solution = decompose(design, np.where(usable, log_squares, 0), None if usable.all() else usable.astype(float))
    coefficients = np.zeros(design.shape[1])
    coefficients[solution.kept] = solution.coefficients
    log_variance = design @ coefficients
    if not usable.all():
        # The rows left out may lie far from the others, where the model is a wild guess.
        log_variance = log_variance.clip(log_variance[usable].min(), log_variance[usable].max())
    coefficients[np.setdiff1d(np.arange(len(coefficients)), solution.kept)] = np.nan
    return Reweighting((1 if weights is None else weights) * np.exp(-log_variance), coefficients)


def with_constant(design: Floats, has_intercept: bool) -> Floats:
    return design if has_intercept else np.column_stack([np.ones(len(design)), design])


def blurred(before: Floats, after: Floats, has_intercept: bool) -> NDArray[np.bool_]:
    """The coefficients to which a reweighted fit is no guide, from their robust errors before and after.

    Reweighting is meant to gain precision. Where it loses much, a few rows have been given most of the weight.
    """
    losses = after > _BLURRED * before
    slopes = losses[has_intercept:]
    return losses | (2 * slopes.sum() >= len(slopes) > 0)
