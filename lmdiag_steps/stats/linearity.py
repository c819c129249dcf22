"""Tests of the shape of the mean, each by adding variables to the fit."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import is_skewed, standardized, unskewed
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome, f_test

_NO_ROOM = 1e-8  # one less the leverage
_ALIASED = 1e-16  # of a squared length; a power carries the rounding of its base, so this is looser than the fit's


def added_direction(fit: LinearFit, variable: Floats, earlier: Floats | None = None) -> Floats | None:
    """The unit vector that a variable adds to the whitened design and an `earlier` direction, or None if aliased."""
    whitened = fit.whiten(variable)
    rest = fit.residualize(whitened)
    if earlier is not None:
        rest -= (earlier @ rest) * earlier
    length = rest @ rest
    return rest / np.sqrt(length) if length > _ALIASED * (whitened @ whitened) else None


def partial_correlations(fit: LinearFit, variables: Floats) -> Floats:
    """The correlation of each row of `variables` with the response, given the design. NaN where it is aliased."""
    whitened = fit.whiten(variables.T)
    lengths = np.vecdot(whitened.T, whitened.T)
    rest = lengths - fit.explained(whitened)
    cancelled = rest <= 1e-4 * lengths
    rest[cancelled] = np.nan
    products = fit.whitened_residuals @ whitened / np.sqrt(rest)
    for j in np.flatnonzero(cancelled):
        if (direction := added_direction(fit, variables[j])) is not None:
            products[j] = direction @ fit.whitened_residuals
    return products / np.sqrt(fit.rss)


def added_t(correlations: Floats, df: int) -> Floats:
    """The t statistics of added variables, from their partial correlations and the residual df with one added."""
    return correlations * np.sqrt(df / np.maximum(1 - correlations**2, 1e-30))


def curvature(correlation: float, fit: LinearFit) -> Outcome:
    """The t test for adding a square, from its partial correlation (Weisberg, Applied Linear Regression)."""
    df = fit.df_residual - 1
    statistic = float(added_t(np.asarray(correlation), df))
    return Outcome(statistic, df, float(2 * stdtr(df, -abs(statistic))))


def reset(fit: LinearFit) -> Outcome | None:
    """Ramsey's (1969) F test that the square and cube of the fitted values add nothing.

    It assumes equal variances. A power that is aliased costs no degree of freedom.
    """
    base, centre = standardized(fit.fitted)
    # Centring keeps the powers' digits, and changes nothing if the model spans a constant and the fitted values.
    if not fit.has_intercept or fit.offset is not None:
        base += centre
    square = base * base
    first = added_direction(fit, square)
    added = [d for d in (first, added_direction(fit, square * base, first)) if d is not None]
    if not added or fit.df_residual <= len(added):
        return None
    rest, explained = fit.whitened_residuals, 0.0
    for direction in added:
        product = float(direction @ rest)
        rest, explained = rest - product * direction, explained + product**2
    return f_test(explained, len(added), float(rest @ rest), fit.df_residual - len(added))


def bends(variables: Floats, shifts: Floats, skewness: Floats) -> Floats:
    """Two ways for each standardized variable to bend, as an array of shape (2, variables, n).

    The first is its square. The second is its cube or, since the powers of a skewed variable speak only of its few far
    values, a logarithm. Both open upward.
    """
    shapes = np.empty((2, *variables.shape))
    np.square(variables + shifts[:, None] if shifts.any() else variables, out=shapes[0])
    np.multiply(shapes[0], variables, out=shapes[1])
    for j in np.flatnonzero(is_skewed(skewness)):
        shapes[1, j] = unskewed(variables[j], skewness[j]) * -np.sign(skewness[j])
    return shapes


class Bent(NamedTuple):
    """A fit with one more direction."""

    direction: Floats
    residuals: Floats
    one_minus_hat: Floats
    robust_t: float
    """The direction's t statistic with HC3 errors; 0 if it rests on one row."""

    def standardized(self) -> Floats:
        room = np.where(self.one_minus_hat > _NO_ROOM, self.one_minus_hat, np.nan)
        variance = float(self.residuals @ self.residuals) / max(float(np.nansum(room)), 1)
        return self.residuals / np.sqrt(room * (variance or np.nan))


def bend(fit: LinearFit, variable: Floats) -> Bent | None:
    direction = added_direction(fit, variable)
    if direction is None:
        return None
    product = direction @ fit.whitened_residuals
    residuals, one_minus_hat = fit.whitened_residuals - product * direction, fit.one_minus_hat - direction**2
    if (one_minus_hat <= _NO_ROOM).any():
        return Bent(direction, residuals, one_minus_hat, 0.0)
    # HC3 overshoots by the mean leverage, which would hide curves in models with a dummy for each unit.
    variance = np.nansum((direction * residuals / one_minus_hat) ** 2) * fit.df_residual / fit.n
    return Bent(direction, residuals, one_minus_hat, float(product / np.sqrt(max(variance, 1e-30 * fit.rss))))


class LackOfFit(NamedTuple):
    outcome: Outcome
    df_pure: int
    share: float
    """Of the residual variance, the part that is not pure error."""


def lack_of_fit(fit: LinearFit, groups: Ints) -> LackOfFit | None:
    """Fisher's (1922) F test that the model fits as well as a mean for each group of equal predictor rows.

    It assumes equal variances, and that repeats are independent runs.
    """
    used = fit.hat < 1
    groups, residuals = groups[used], fit.residuals[used]
    weights = np.ones(len(groups)) if fit.weights is None else fit.weights[used]
    totals = np.bincount(groups, weights)
    df_pure = len(groups) - np.count_nonzero(totals)
    df_lack = fit.df_residual - df_pure
    if df_pure < 1 or df_lack < 1:
        return None
    means = np.bincount(groups, weights * residuals) / np.where(totals > 0, totals, 1)
    pure = float(weights @ (residuals - means[groups]) ** 2)
    if pure <= fit.rounding_rss:
        return None
    share = max(0.0, 1 - pure / df_pure / fit.sigma**2)
    return LackOfFit(f_test(float(totals @ means**2), int(df_lack), pure, int(df_pure)), int(df_pure), share)
