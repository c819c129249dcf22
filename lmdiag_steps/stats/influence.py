"""How far a fit moves when a row or two are left out, in closed form (Belsley, Kuh and Welsch, 1980).

Every measure is undefined, so NaN, for a row with leverage 1.
"""

from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit

_ALL = slice(None)


def cooks_distance(fit: LinearFit) -> Floats:
    return fit.standardized**2 * fit.hat / (fit.one_minus_hat * (fit.k or np.nan))


def dffits(fit: LinearFit) -> Floats:
    with np.errstate(invalid="ignore"):
        return fit.studentized * np.sqrt(fit.hat / fit.one_minus_hat)


def covratio(fit: LinearFit) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        return (fit.sigma_without / fit.sigma) ** (2 * fit.k) / fit.one_minus_hat


def dfbeta(fit: LinearFit, positions: Ints | slice = _ALL, rows: Ints | slice = _ALL) -> Floats:
    """Each coefficient less its value without the row: one row for each of `rows`, one column for each position."""
    return (fit.r_inverse[positions] @ fit.q[rows].T * (fit.whitened_residuals[rows] / fit.one_minus_hat[rows])).T


def dfbetas(fit: LinearFit, positions: Ints | slice = _ALL, rows: Ints | slice = _ALL) -> Floats:
    """`dfbeta` in standard errors, whose sigma leaves the row out."""
    change = dfbeta(fit, positions, rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        change /= fit.sigma_without[rows, None]
    change /= fit.unscaled_errors[positions]
    return change


class Pair(NamedTuple):
    rows: Ints
    slope: int
    """Among the `positions`."""
    change: float
    """The coefficient less its value without both rows."""
    shift: float
    """The size of that in standard errors, whose sigma leaves both out."""


def most_moving_pair(fit: LinearFit, positions: Ints, rows: Ints) -> Pair | None:
    """Among some rows, the two whose joint deletion moves a coefficient most. Each can hide the other's pull."""
    first, second = np.triu_indices(len(rows), 1)
    q, errors = fit.q[rows], fit.whitened_residuals[rows]
    rest = np.eye(len(rows)) - q @ q.T
    a, b, between = rest[first, first], rest[second, second], rest[first, second]
    determinant = a * b - between**2
    # Without such a pair, some coefficient has no estimate.
    determinant[determinant < 1e-8] = np.nan
    of_first = (b * errors[first] - between * errors[second]) / determinant
    of_second = (a * errors[second] - between * errors[first]) / determinant
    pulls = fit.r_inverse[positions] @ q.T
    changes = pulls[:, first] * of_first + pulls[:, second] * of_second
    rss = np.maximum(fit.rss - errors[first] * of_first - errors[second] * of_second, fit.rounding_rss)
    shifts = np.abs(changes) / fit.unscaled_errors[positions, None] * np.sqrt((fit.df_residual - 2) / rss)
    if np.isnan(shifts).all():
        return None
    slope, pair = divmod(int(np.nanargmax(shifts)), len(first))
    return Pair(rows[[first[pair], second[pair]]], slope, float(changes[slope, pair]), float(shifts[slope, pair]))
