"""Fits of many subsets of one design's columns, from a single QR decomposition.

With [X y] = QR, any columns of X beside y are Q times the same columns of R. So decomposing that small matrix, and one
product with Q, gives a subset's whole fit (Golub and Van Loan, Matrix Computations, on updating a QR decomposition).
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, qr

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.decomposition import drop_aliased, invert_triangle
from lmdiag_steps.stats.linear_fit import LinearFit, fit_linear

# Past these, unrefined coefficients could be wrong in their tenth digit.
_WORST_CONDITION = 1e6
_NEARLY_EXACT = 1e-5


@lru_cache(32)
def _upper(size: int) -> NDArray[np.bool_]:
    return np.tri(size, dtype=bool).T


class ColumnBank:
    def __init__(self, x: Floats, y: Floats, weights: Floats | None, offset: Floats | None) -> None:
        """`y` is already less its offset. The columns of `x` may be aliased with each other."""
        self.x, self._y, self._weights, self._offset = x, y, weights, offset
        whitened = np.empty((len(y), x.shape[1] + 1), order="F")
        whitened[:, :-1], whitened[:, -1] = x, y
        if weights is not None:
            whitened *= np.sqrt(weights)[:, None]
        self._q, self._r = qr(whitened, overwrite_a=True, mode="economic", check_finite=False)
        self._lengths = np.hypot.reduce(self._r, axis=0)

    def fit(self, columns: list[int], has_intercept: bool) -> LinearFit:
        """What `fit_linear` gives for these columns in this order."""
        if len(columns) < len(self._r):
            chosen = np.array([*columns, -1])
            factored, reflectors = lapack.dgeqrf(self._r[:, chosen], 64 * len(chosen))[:2]
            kept, full = drop_aliased(factored[: len(chosen)] * _upper(len(chosen)))
            if (k := len(kept)) < len(columns):
                chosen = chosen[[*kept, -1]]
                factored, reflectors = lapack.dgeqrf(self._r[:, chosen], 64 * len(chosen))[:2]
                full = factored[: k + 1] * _upper(k + 1)
            triangle, lengths = np.ascontiguousarray(full[:k, :k]), self._lengths[chosen]
            inverse = invert_triangle(triangle)
            is_easy = np.abs(inverse * lengths[:k, None]).max(initial=0) < _WORST_CONDITION
            if k and is_easy and abs(full[k, k]) > _NEARLY_EXACT * lengths[k]:
                basis = (lapack.dorgqr(factored, reflectors, 64 * len(chosen))[0].T @ self._q.T).T
                coefficients, residuals = inverse @ full[:k, k], basis[:, k] * full[k, k]
                shared = self._weights, self._offset, has_intercept
                return LinearFit(basis[:, :k], triangle, kept, coefficients, self._y, residuals, *shared)
        return fit_linear(np.asfortranarray(self.x[:, columns]), self._y, self._weights, self._offset, has_intercept)
