"""Tests of the shape of the mean, each by adding variables to the fit."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import standardized
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome, f_test

_NO_ROOM, _LITTLE_ROOM = 1e-8, 0.25  # one less the leverage
_ALIASED = 1e-16  # of a squared length; a power carries the rounding of its base, so this is looser than the fit's


def added_direction(fit: LinearFit, variable: Floats, earlier: Floats | None = None) -> Floats | None:
    """The unit vector that a variable adds to the whitened design and an `earlier` direction, or None if aliased."""
    rest = fit.whiten(variable)
    whole, rest = rest.dot(rest), fit.residualize(rest)
    if earlier is not None:
        rest -= earlier.dot(rest) * earlier
    if (length := rest.dot(rest)) > _ALIASED * whole:
        rest /= sqrt(length)
        return rest
    return None


def partial_correlations(fit: LinearFit, variables: Floats) -> Floats:
    """The correlation of each row of `variables` with the response, given the design. NaN where it is aliased."""
    whitened = fit.whiten(variables.T)
    lengths, products = np.vecdot(whitened.T, whitened.T), fit.whitened_residuals.dot(whitened)
    # A matrix product first copies Q, which two variables do not repay.
    rest = lengths - (fit.explained(whitened) if len(variables) > 2 else list(map(fit.explained, whitened.T)))
    del whitened
    for j in (rest <= 1e-4 * lengths).nonzero()[0].tolist():  # the subtraction has cancelled
        direction = added_direction(fit, variables[j])
        products[j], rest[j] = nan if direction is None else direction.dot(fit.whitened_residuals), 1
    return products / np.sqrt(rest) / sqrt(fit.rss)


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
    first = added_direction(fit, base * base)
    base *= base * base
    added = [d for d in (first, added_direction(fit, base, first)) if d is not None]
    if not added or fit.df_residual <= len(added):
        return None
    rest, explained = fit.whitened_residuals, 0.0
    for direction in added:
        product = float(direction.dot(rest))
        direction *= product
        rest, explained = np.subtract(rest, direction, out=direction), explained + product**2
    return f_test(explained, len(added), float(rest.dot(rest)), fit.df_residual - len(added))


class Bent(NamedTuple):
    """A fit with one more direction. Its vectors are made when asked for, and are the caller's to overwrite."""

    fit: LinearFit
    direction: Floats
    product: float
    """Of the direction and the fit's residuals."""

    def residuals(self) -> Floats:
        residuals = self.direction * -self.product
        residuals += self.fit.whitened_residuals
        return residuals

    def one_minus_hat(self) -> Floats:
        squares = np.square(self.direction)
        return np.subtract(self.fit.one_minus_hat, squares, out=squares)

    def standardized(self) -> Floats:
        residuals, room = self.residuals(), self.one_minus_hat()
        usable = room > _NO_ROOM
        variance = float(residuals.dot(residuals)) / max(float(room.sum(where=usable)), 1)
        room[~usable] = np.nan
        room *= variance or np.nan
        residuals /= np.sqrt(room, out=room)
        return residuals

    def robust_t(self) -> float:
        """The direction's t statistic with HC3 errors; 0 if it rests on one row."""
        fit, room, scores = self.fit, self.one_minus_hat(), self.residuals()
        if (room <= _NO_ROOM).any():
            return 0.0
        scores *= self.direction
        scores /= room
        # A row that the model already all but fits says little of the direction, and must not swamp the others.
        scores *= np.minimum(fit.one_minus_hat / _LITTLE_ROOM, 1)
        scores[np.isnan(scores)] = 0
        # HC3 overshoots by the mean leverage, which would hide curves in models with a dummy for each unit.
        return self.product / sqrt(max(scores.dot(scores) * fit.df_residual / fit.n, 1e-30 * fit.rss))


def bend(fit: LinearFit, variable: Floats) -> Bent | None:
    direction = added_direction(fit, variable)
    return None if direction is None else Bent(fit, direction, float(direction.dot(fit.whitened_residuals)))


class LackOfFit(NamedTuple):
    outcome: Outcome
    df_varied: int
    """Of the pure error, in groups whose responses differ. The others may be copies of one record."""
    varied_p_value: float
    share: float
    """Of the residual variance, the part that is not those groups' pure error."""


def lack_of_fit(fit: LinearFit, groups: Ints) -> LackOfFit | None:
    """Fisher's (1922) F test that the model fits as well as a mean for each group of equal predictor rows.

    It assumes equal variances, and that repeats are independent runs.
    """
    used = fit.hat < 1
    weights = used.astype(float) if fit.weights is None else fit.weights * used
    totals = np.bincount(groups, weights)
    df_pure = np.count_nonzero(used) - np.count_nonzero(totals)
    df_lack = fit.df_residual - df_pure
    if df_pure < 1 or df_lack < 1:
        return None
    means = np.bincount(groups, weights * fit.residuals)
    np.divide(means, totals, out=means, where=totals > 0)
    errors = means[groups].astype(float, copy=False)
    errors -= fit.residuals
    np.square(errors, out=errors)
    errors *= weights
    squares = np.bincount(groups, errors)
    del errors
    if (pure := float(squares.sum())) <= fit.rounding_rss:
        return None
    lack, df_varied = float(totals @ means**2), int((np.bincount(groups, used) - 1)[squares > fit.rounding_rss].sum())
    if df_varied < 1:
        return None
    share = max(0.0, 1 - pure / df_varied / fit.sigma**2)
    varied = f_test(lack, int(df_lack), pure, df_varied)
    return LackOfFit(f_test(lack, int(df_lack), pure, int(df_pure)), df_varied, varied.p_value, share)
