"""A fit with some rows set aside, which shares the full fit's Q."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LEVERAGE_ONE, LinearFit


@dataclass(frozen=True, eq=False)
class ReducedFit(LinearFit):
    """As if each row set aside had a dummy of its own: its residual is 0 and its leverage 1.

    `q` and `r` are still the full fit's, so `unscaled_errors` and DFBETAS do not hold for it. Take its standard
    errors from `stats.inference`.
    """

    left_out: Ints = field(kw_only=True)
    spill: Floats = field(kw_only=True)
    """The inverse of Q'Q over the remaining rows is `I + spill.T @ spill`."""

    @property
    def df_residual(self) -> int:
        lost_columns = min(len(self.left_out), self.k) - len(self.spill)
        return self.n - len(self.left_out) - self.k + lost_columns

    def coordinates(self, inner: Floats) -> Floats:
        return _solve(self.spill, inner)

    def residualize(self, whitened: Floats) -> Floats:
        rest = whitened.copy()
        rest[self.left_out] = 0
        rest -= self.q @ self.coordinates(self.q.T @ rest)
        rest[self.left_out] = 0
        return rest

    def explained(self, whitened: Floats) -> Floats:
        outside = whitened[self.left_out]
        inner = self.q.T @ whitened - self.q[self.left_out].T @ outside
        return np.vecdot(inner.T, self.coordinates(inner).T) + np.vecdot(outside.T, outside.T)

    @cached_property
    def hat(self) -> Floats:
        hat = np.einsum("ij,ij->i", self.q, self.q)
        for rows in row_blocks(self.n, self.k):
            hat[rows] += np.square(self.spill @ self.q[rows].T).sum(axis=0)
        hat[self.left_out] = 1
        hat[hat > 1 - LEVERAGE_ONE] = 1
        return hat


def _solve(spill: Floats, inner: Floats) -> Floats:
    return inner + spill.T @ (spill @ inner)


def set_aside(fit: LinearFit, rows: Ints) -> ReducedFit:
    """The response of the rows set aside becomes what the other rows predict for them."""
    patterns, lengths, directions = np.linalg.svd(fit.q[rows], full_matrices=False)
    remains = lengths**2 < 1 - LEVERAGE_ONE
    spill = directions[remains] * (lengths[remains] / np.sqrt(1 - lengths[remains] ** 2))[:, None]
    # Starting from the response keeps the rounding of a huge error out of the other residuals.
    residuals = np.array(fit.whiten(fit.y))
    residuals[rows] = 0
    coordinates = np.zeros(fit.k)
    for _ in range(2):
        step = _solve(spill, fit.q.T @ residuals)
        coordinates += step
        residuals -= fit.q @ step
        residuals[rows] = 0
    # The other rows say nothing of a level that lost all its rows, so it keeps its own mean.
    errors = fit.whiten(fit.y)[rows] - fit.q[rows] @ coordinates
    coordinates += errors @ patterns[:, ~remains] @ directions[~remains]
    y = fit.y.copy()
    y[rows] = fit.q[rows] @ coordinates / (1 if fit.root_weights is None else fit.root_weights[rows])
    coefficients = fit.r_inverse @ coordinates
    return ReducedFit(
        fit.q, fit.r, fit.kept, coefficients, y, residuals, fit.weights, fit.offset, fit.has_intercept,
        left_out=rows, spill=spill,
    )  # fmt: skip
