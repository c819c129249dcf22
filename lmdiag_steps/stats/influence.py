"""How far a fit moves when one row is left out, in closed form (Belsley, Kuh and Welsch, 1980).

Every measure is undefined, so NaN, for a row with leverage 1.
"""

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
