"""Covariances of the coefficients that hold under unequal variance, clustering or serial correlation.

Each is built in the basis Q, where ill-conditioning costs nothing. For a fit with rows set aside, each is that of a new
fit to the other rows.
"""

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import ReducedFit

FEW_CLUSTERS = 30
"""Below this, cluster-robust errors tend to be too small."""
FAR_TOO_FEW_CLUSTERS = 10
"""Below this, they excuse no finding."""


def bread(fit: LinearFit) -> Floats:
    """Times a row of Q, it gives that row's weight in each coefficient."""
    if isinstance(fit, ReducedFit):
        return fit.r_inverse + fit.r_inverse @ fit.spill.T @ fit.spill
    return fit.r_inverse


def remaining(fit: LinearFit, values: Ints) -> Ints:
    """The values of the rows that are not set aside."""
    return np.delete(values, fit.left_out) if isinstance(fit, ReducedFit) else values


def resting_on(fit: LinearFit, directions: Floats) -> Ints:
    """The coefficients that move with any of these unit vectors in the basis Q."""
    return np.flatnonzero(np.abs(bread(fit) @ directions.T).max(axis=1, initial=0) > 1e-8 * fit.unscaled_errors)


def hc3_covariance(fit: LinearFit) -> Floats:
    """MacKinnon and White (1985).

    A coefficient that rests on a row with leverage 1 gets NaN, since that row's residual says nothing of its variance.
    """
    alone = np.flatnonzero(fit.hat == 1)
    inflated = fit.whitened_residuals / fit.one_minus_hat
    inflated[alone] = 0
    meat = np.zeros((fit.k, fit.k))
    for rows in row_blocks(fit.n, fit.k):
        scores = fit.q[rows] * inflated[rows, None]
        meat += scores.T @ scores
    covariance = _sandwich(fit, meat)
    undefined = resting_on(fit, fit.q[_without_left_out(fit, alone)])
    covariance[undefined] = covariance[:, undefined] = np.nan
    return covariance


def cluster_count(fit: LinearFit, clusters: Ints) -> int:
    return int(np.count_nonzero(np.bincount(remaining(fit, clusters))))


def cluster_covariance(fit: LinearFit, clusters: Ints) -> Floats:
    """Liang and Zeger (1986), with the HC1 scaling of Stata and R's `vcovCL`."""
    count, n = cluster_count(fit, clusters), len(remaining(fit, clusters))
    if count < 2 or not fit.df_residual or not fit.k:
        return np.full((fit.k, fit.k), np.nan)
    sums = np.array([np.bincount(clusters, column * fit.whitened_residuals) for column in fit.q.T])
    return _sandwich(fit, sums @ sums.T * (count / (count - 1) * (n - 1) / fit.df_residual))


def newey_west_lag(n: int) -> int:
    """Newey and West's (1994) rule. R's data-driven choice would depend on the columns' units."""
    return int(4 * (n / 100) ** (2 / 9))


def hac_covariance(fit: LinearFit, order: Ints | None = None, clusters: Ints | None = None) -> Floats:
    """Newey and West (1987): Bartlett weights, no prewhitening. With clusters, lags stay within a cluster."""
    order = _without_left_out(fit, np.arange(fit.n) if order is None else order)
    if clusters is not None:
        order = order[np.argsort(clusters[order], kind="stable")]
    lags = newey_west_lag(len(order))
    half = np.zeros((fit.k, fit.k))
    for block in row_blocks(len(order), fit.k):
        lead = min(lags, block.start)
        rows = order[block.start - lead : block.stop]
        scores, place = fit.q[rows] * fit.whitened_residuals[rows, None], np.arange(len(rows))
        first = np.maximum(place - lags, 0 if clusters is None else np.searchsorted(clusters[rows], clusters[rows]))
        # Weights that fall in a straight line are a sum of running sums, whose cost does not grow with the lag.
        once = np.cumulative_sum(scores, axis=0, include_initial=True)
        twice = np.cumulative_sum(once, axis=0, include_initial=True)
        beyond = twice[1:-1] - twice[first] + (lags - place + first)[:, None] * once[first]
        earlier = once[1:] - beyond / (lags + 1) - scores / 2
        half += scores[lead:].T @ earlier[lead:]
    return _sandwich(fit, half + half.T)


def _without_left_out(fit: LinearFit, rows: Ints) -> Ints:
    return rows[~np.isin(rows, fit.left_out, kind="table")] if isinstance(fit, ReducedFit) else rows


def _sandwich(fit: LinearFit, meat: Floats) -> Floats:
    outer = bread(fit)
    return outer @ meat @ outer.T if fit.df_residual else np.full_like(meat, np.nan)
