"""Products of two terms that the model lacks. A term's columns are rebuilt from the fit's Q, a block at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit, fit_linear
from lmdiag_steps.stats.outcome import Outcome, f_test

_ALIASED = 1e-10  # of a length, and of a squared one


def term_basis(fit: LinearFit, columns: tuple[int, ...], column: Callable[[int], Floats]) -> Floats:
    """Rows that turn Q into a term's columns, centred and orthonormal, so that no unit or reference level matters.

    `column` gives the values of those that are aliased with other terms. A row for which they leave no room is zero.
    """
    loadings = np.empty((len(columns), fit.k))
    for loading, j in zip(loadings, columns, strict=True):
        loading[:] = fit.r[:, at[0]] if len(at := fit.positions((j,))) else fit.whiten(column(j)) @ fit.q
        loading /= np.linalg.norm(loading) or 1
    loadings[:, : int(fit.has_intercept)] = 0
    _, lengths, directions = np.linalg.svd(loadings, full_matrices=False)
    loadings[:] = 0
    loadings[: len(lengths)] = directions * (lengths > _ALIASED)[:, None]
    return loadings


def term_values(fit: LinearFit, basis: Floats, rows: Ints | slice = slice(None)) -> Floats:
    """On the original scale, with a row for each row of the `basis`."""
    values = basis @ fit.q[rows].T
    return values if fit.root_weights is None else values / fit.root_weights[rows]


def products(first: Floats, second: Floats) -> Floats:
    """Each row of one term's values times each row of another's."""
    return (first[:, None] * second).reshape(-1, first.shape[1])


class Interaction(NamedTuple):
    outcome: Outcome
    share: float
    """Of the residual variance, the part that it removes."""
    bases: tuple[Floats, Floats]
    coefficients: Floats

    def variable(self, fit: LinearFit) -> Floats:
        """The one combination of the products that fits best."""
        blocks = row_blocks(fit.n, fit.k + len(self.coefficients))
        return np.concatenate([self.coefficients @ _products_at(fit, self.bases, rows) for rows in blocks])


def _products_at(fit: LinearFit, bases: tuple[Floats, Floats], rows: slice) -> Floats:
    return products(*(term_values(fit, basis, rows) for basis in bases))


def interaction(fit: LinearFit, bases: tuple[Floats, Floats]) -> Interaction | None:
    """The F test that the products of two terms, given by their `term_basis`, add nothing.

    It assumes equal variances. A product that is aliased costs no degree of freedom; None if all are.
    """
    width = len(bases[0]) * len(bases[1])
    squares, inner, scores = np.zeros((width, width)), np.zeros((fit.k, width)), np.zeros(width)
    for rows in row_blocks(fit.n, fit.k + width):
        whitened = _products_at(fit, bases, rows) * (fit.hat[rows] < 1)
        if fit.root_weights is not None:
            whitened *= fit.root_weights[rows]
        squares += whitened @ whitened.T
        inner += (whitened @ fit.q[rows]).T
        scores += whitened @ fit.whitened_residuals[rows]
    lengths, directions = np.linalg.eigh(squares - inner.T @ fit.coordinates(inner))
    # Products that are zero throughout hold only rounding, so also compare with the length of unrelated terms' product.
    usual = 1 / (fit.n if fit.weights is None else fit.weights.sum())
    new = lengths > _ALIASED * max(squares.trace(), usual)
    if not 0 < (df := int(new.sum())) < fit.df_residual:
        return None
    coefficients = directions[:, new] @ (scores @ directions[:, new] / lengths[new])
    explained = min(float(coefficients @ scores), fit.rss)
    share = 1 - (1 - explained / fit.rss) * fit.df_residual / (fit.df_residual - df)
    outcome = f_test(explained, df, fit.rss - explained, fit.df_residual - df)
    return Interaction(outcome, max(share, 0.0), bases, coefficients)


def thinned(fit: LinearFit, rows: Ints) -> LinearFit:
    """The residuals of some rows, fitted anew to the design. It serves to rank variables, not to test.

    Those rows of Q are orthonormal only on average, which would let an aliased variable seem strong.
    """
    columns = np.asfortranarray(fit.q[rows])
    if fit.root_weights is not None:
        columns /= fit.root_weights[rows, None]
    weights = None if fit.weights is None else fit.weights[rows]
    return fit_linear(columns, fit.residuals[rows], weights, has_intercept=fit.has_intercept)
