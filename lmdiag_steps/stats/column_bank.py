"""Fits of many subsets of one design's columns, from a single QR decomposition.

With [X y] = QR, any columns of X beside y are Q times the same columns of R. So decomposing that small matrix, and one
product with Q, gives a subset's whole fit (Golub and Van Loan, Matrix Computations, on updating a QR decomposition).
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, qr

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.decomposition import drop_aliased, triangle_of
from lmdiag_steps.stats.linear_fit import LinearFit, fit_linear

# Past these, unrefined coefficients could be wrong in their tenth digit.
_WORST_CONDITION = 1e6
_NEARLY_EXACT = 1e-5


@lru_cache(32)
def _upper(size: int) -> NDArray[np.bool_]:
    return np.tri(size, dtype=bool).T


@dataclass(frozen=True, eq=False)
class BankFit(LinearFit):
    bank: "ColumnBank" = field(kw_only=True)
    columns: list[int] = field(kw_only=True)
    """Where each of the design's columns stands in the bank."""
    condensed: LinearFit = field(kw_only=True)
    """The same fit in the bank's coordinates, with a row for each of these and not for each case."""


class ColumnBank:
    def __init__(self, x: Floats, y: Floats, weights: Floats | None, offset: Floats | None) -> None:
        """`y` is already less its offset. The columns of `x` may be aliased with each other."""
        self.x, self._y, self._weights, self._offset = x, y, weights, offset
        whitened = np.empty((len(y), x.shape[1] + 1), order="F")
        whitened[:, :-1], whitened[:, -1] = x, y
        if weights is not None:
            whitened *= np.sqrt(weights)[:, None]
        self._q, triangle = qr(whitened, overwrite_a=True, mode="economic", check_finite=False)
        # The last coordinate is for what lies outside the span of the columns and the response.
        self._r = np.asfortranarray(np.pad(triangle, ((0, 1), (0, 0))))
        self._lengths = np.hypot.reduce(self._r, axis=0)
        self._condensed: dict[Hashable, Floats] = {}

    def condense(self, keys: Sequence[Hashable], make: Callable[[int], Floats]) -> Floats:
        """Variables (rows) in the bank's coordinates, to add one at a time to a `condensed` fit.

        `make` gives those of a key from its position, and is called once a key.
        """
        found = list(map(self._condensed.get, keys))
        for at in [at for at, rows in enumerate(found) if rows is None]:
            whitened = make(at) if self._weights is None else make(at) * np.sqrt(self._weights)
            inner = whitened @ self._q
            outside = np.linalg.norm(whitened - inner @ self._q.T, axis=1)
            found[at] = self._condensed[keys[at]] = np.column_stack([inner, outside])
        return np.concatenate(cast("list[Floats]", found))

    def fit(self, columns: list[int], has_intercept: bool) -> LinearFit:
        """What `fit_linear` gives for these columns in this order."""
        if 0 < len(columns) < self._q.shape[1]:
            if fit := self._easy_fit(columns, np.arange(len(columns)), has_intercept):
                return fit
            kept = drop_aliased(triangle_of(np.asfortranarray(self._r[:, [*columns, -1]])))[0]
            if 0 < len(kept) < len(columns) and (fit := self._easy_fit(columns, kept, has_intercept)):
                return fit
        return fit_linear(np.asfortranarray(self.x[:, columns]), self._y, self._weights, self._offset, has_intercept)

    def _easy_fit(self, columns: list[int], kept: Ints, has_intercept: bool) -> BankFit | None:
        """None if the kept columns are nearly aliased, or fit nearly exactly."""
        k, chosen = len(kept), np.array([*[columns[j] for j in kept.tolist()], -1])
        factored, reflectors = lapack.dgeqrf(self._r[:, chosen], 64 * len(chosen))[:2]
        triangle, lengths, misfit = factored[:k, :k] * _upper(k), self._lengths[chosen], factored[k, k]
        inverse, is_singular = lapack.dtrtri(triangle)
        if is_singular or abs(misfit) <= _NEARLY_EXACT * lengths[k]:
            return None
        if not np.abs(inverse * lengths[:k, None]).max() < _WORST_CONDITION:
            return None
        solved = np.ascontiguousarray(triangle), kept, inverse.dot(factored[:k, k])
        rotation = lapack.dorgqr(factored, reflectors, 64 * len(chosen))[0]
        rotation[:, k] *= misfit
        basis = (rotation[:-1].T @ self._q.T).T
        condensed = LinearFit(rotation[:, :k], *solved, self._r[:, -1], rotation[:, k])
        return BankFit(
            basis[:, :k], *solved, self._y, basis[:, k], self._weights, self._offset, has_intercept,
            bank=self, columns=columns, condensed=condensed,
        )  # fmt: skip
