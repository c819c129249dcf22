"""The classical tests that the whitened errors have one variance."""

import numpy as np

from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.columns import standardized
from lmdiag_steps.stats.decomposition import triangle_of
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome, chi_squared


def _centred_squares(fit: LinearFit) -> Floats:
    return fit.whitened_residuals**2 * (fit.n / fit.rss) - 1


def _n_r_squared(squares: Floats, explained: float | Floats, df: int) -> Outcome | None:
    total = squares @ squares / len(squares)
    return chi_squared(explained / total, df) if df and total > 1e-20 else None


def breusch_pagan(fit: LinearFit) -> Outcome | None:
    """Koenker's (1981) n R² of the squared residuals on the unweighted design and an intercept.

    It needs no normal errors, but it ignores that residuals differ in variance and are correlated, so it rejects too
    often when leverages are high.
    """
    squares = _centred_squares(fit)
    if fit.weights is None and fit.has_intercept:
        inner = squares @ fit.q
        return _n_r_squared(squares, inner @ inner, fit.k - 1)
    k, triangle = fit.k, np.empty((0, fit.k + 2))
    for rows in row_blocks(fit.n, k + 2):
        stacked = np.empty((len(triangle) + len(squares[rows]), k + 2), order="F")
        stacked[: len(triangle)], block = triangle, stacked[len(triangle) :]
        block[:, :k], block[:, k], block[:, k + 1] = fit.q[rows], 1, squares[rows]
        if fit.root_weights is not None:
            block[:, :k] /= fit.root_weights[rows, None]
        triangle = triangle_of(stacked)
    rank = k if fit.has_intercept or abs(triangle[k, k]) < 1e-7 * np.sqrt(fit.n) else k + 1
    return _n_r_squared(squares, triangle[:rank, -1] @ triangle[:rank, -1], rank - 1)


def ncv_score(fit: LinearFit) -> Outcome | None:
    """Cook and Weisberg's (1983) score test against a variance that follows the fitted values. It assumes normality."""
    fitted, _ = standardized(fit.fitted)
    return chi_squared((fitted @ _centred_squares(fit)) ** 2 / (2 * fit.n), 1) if fitted.any() else None


def white(fit: LinearFit) -> Outcome | None:
    """The short form of White's (1980) test: n R² of the squared residuals on the fitted values and their square."""
    fitted, _ = standardized(fit.fitted)
    if not fitted.any():
        return None
    squares, bowl = _centred_squares(fit), fitted**2 - 1
    bowl -= fitted * (fitted @ bowl / fit.n)
    explained, length = (fitted @ squares) ** 2 / fit.n, bowl @ bowl
    if length < 1e-14 * fit.n:
        return _n_r_squared(squares, explained, 1)
    return _n_r_squared(squares, explained + (bowl @ squares) ** 2 / length, 2)
