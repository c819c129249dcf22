"""Partial residuals: each term's share of the fit, put back into the residuals (Larsen and McCleary, 1972)."""

from collections.abc import Sequence

import numpy as np

from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.terms import Term


class PartialResiduals:
    """As in R, shares are centred on their unweighted mean, unless the model has no intercept."""

    def __init__(self, fit: LinearFit, terms: Sequence[Term]) -> None:
        self._fit = fit
        self._loadings = np.zeros((len(terms), fit.k))
        for loading, term in zip(self._loadings, terms, strict=True):
            positions = fit.positions(term.columns)
            loading[:] = fit.r[:, positions] @ fit.coefficients[positions]
        self._means = np.zeros(len(terms))
        if fit.has_intercept:
            inverse_roots = fit.unwhiten(np.ones(fit.n))
            sums = sum(inverse_roots[rows] @ fit.q[rows] for rows in row_blocks(fit.n, fit.k))
            self._means = self._loadings @ sums / fit.n

    def shares(self, terms: slice = slice(None), rows: slice = slice(None)) -> Floats:
        """One row for each of the terms, by their position."""
        shares = self._loadings[terms] @ self._fit.q[rows].T
        if self._fit.root_weights is not None:
            shares /= self._fit.root_weights[rows]
        shares -= self._means[terms, None]
        return shares

    def values(self, terms: slice = slice(None), rows: slice = slice(None)) -> Floats:
        return self.shares(terms, rows) + self._fit.residuals[rows]
