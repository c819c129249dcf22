"""Covariances of the coefficients that hold under unequal variance, clustering or serial correlation.

Each is built in the basis Q, where the sandwich's bread is the identity and ill-conditioning costs nothing. A
coefficient that rests on a row with leverage 1 gets NaN, since that row's residual says nothing of its variance.
"""

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit


def hc3_covariance(fit: LinearFit) -> Floats:
    """MacKinnon and White (1985)."""
    inflated = fit.whitened_residuals / np.where(fit.hat == 1, np.inf, fit.one_minus_hat)
    meat = np.zeros((fit.k, fit.k))
    for rows in row_blocks(fit.n, fit.k):
        scores = fit.q[rows] * inflated[rows, None]
        meat += scores.T @ scores
    covariance = _sandwich(fit, meat)
    pull = np.abs(fit.r_inverse @ fit.q[fit.hat == 1].T).max(axis=1, initial=0)
    undefined = pull > 1e-8 * fit.unscaled_errors
    covariance[undefined] = covariance[:, undefined] = np.nan
    return covariance


def cluster_covariance(fit: LinearFit, clusters: Ints) -> Floats:
    """Liang and Zeger (1986), with the HC1 scaling of Stata and R's `vcovCL`."""
    count = np.count_nonzero(np.bincount(clusters))
    if count < 2 or not fit.df_residual or not fit.k:
        return np.full((fit.k, fit.k), np.nan)
    sums = np.array([np.bincount(clusters, column * fit.whitened_residuals) for column in fit.q.T])
    return _sandwich(fit, sums @ sums.T * (count / (count - 1) * (fit.n - 1) / fit.df_residual))


def newey_west_lag(n: int) -> int:
    """Newey and West's (1994) rule. R's data-driven choice would depend on the columns' units."""
    return int(4 * (n / 100) ** (2 / 9))


def hac_covariance(fit: LinearFit, order: Ints | None = None, clusters: Ints | None = None) -> Floats:
    """Newey and West (1987): Bartlett weights, no prewhitening. With clusters, lags stay within a cluster."""
    order = np.arange(fit.n) if order is None else order
    if clusters is not None:
        order = order[np.argsort(clusters[order], kind="stable")]
    lags = newey_west_lag(fit.n)
    half = np.zeros((fit.k, fit.k))
    for block in row_blocks(fit.n, fit.k):
        lead = min(lags, block.start)
        rows = order[block.start - lead : block.stop]
        scores = fit.q[rows] * fit.whitened_residuals[rows, None]
        earlier = scores / 2
        for lag in range(1, lags + 1):
            related = 1 if clusters is None else (clusters[rows[lag:]] == clusters[rows[:-lag]])[:, None]
            earlier[lag:] += scores[:-lag] * (related * (1 - lag / (lags + 1)))
        half += scores[lead:].T @ earlier[lead:]
    return _sandwich(fit, half + half.T)


def _sandwich(fit: LinearFit, meat: Floats) -> Floats:
    return fit.r_inverse @ meat @ fit.r_inverse.T if fit.df_residual else np.full_like(meat, np.nan)
