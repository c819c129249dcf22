"""How far a fit moves when a whole cluster is left out, in closed form (Cook and Weisberg, 1982)."""

from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit

_RIDGE = 1e-11  # lets the solve pass directions that one cluster alone determines, as with its own dummy
_INESTIMABLE = 1e7  # growth of a coefficient's variance


class ClusterDeletion(NamedTuple):
    sizes: Ints
    cooks_d: Floats
    dfbeta: Floats
    """A row for each cluster and a column for each position; NaN where the other clusters cannot estimate it."""


def delete_clusters(fit: LinearFit, clusters: Ints, positions: Ints) -> ClusterDeletion:
    sizes, order = np.bincount(clusters), np.argsort(clusters, kind="stable")
    starts, loadings = sizes.cumsum() - sizes, fit.r_inverse[positions].T
    lengths, dfbeta = np.empty(len(sizes)), np.empty((len(sizes), len(positions)))
    # Clusters of one size are solved together.
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        step = max((1 << 18) // (max(size, len(positions)) * fit.k), 1)
        for batch in np.split(alike, range(step, len(alike), step)):
            solved = _solve(fit, order[starts[batch, None] + np.arange(size)], loadings)
            moved, growth = solved[..., 0], (solved[..., 1:] * loadings).sum(axis=1) / (loadings**2).sum(axis=0)
            lengths[batch] = (moved**2).sum(axis=1)
            dfbeta[batch] = np.where(growth > _INESTIMABLE, np.nan, moved @ loadings)
    return ClusterDeletion(sizes, lengths / (np.nan if fit.is_perfect else fit.k * fit.sigma**2), dfbeta)


def _solve(fit: LinearFit, rows: Ints, loadings: Floats) -> Floats:
    """For each cluster's `rows`, the inverse of I - Q'Q times Q'e and times the loadings, by the smaller system."""
    count, size = rows.shape
    sides = np.zeros((count, fit.k, 1 + loadings.shape[1]))
    sides[..., 1:] = loadings
    if size < fit.k:
        q = fit.q[rows]
        sides[..., :1] = q.mT @ fit.whitened_residuals[rows, None]
        return sides + q.mT @ np.linalg.solve((1 + _RIDGE) * np.eye(size) - q @ q.mT, q @ sides)
    rest = np.tile((1 + _RIDGE) * np.eye(fit.k), (count, 1, 1))
    for block in row_blocks(size, fit.k):
        q = fit.q[rows[:, block]]
        rest -= q.mT @ q
        sides[..., :1] += q.mT @ fit.whitened_residuals[rows[:, block], None]
    return np.asarray(np.linalg.solve(rest, sides), float)
