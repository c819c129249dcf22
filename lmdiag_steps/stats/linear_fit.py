"""A least-squares fit, and the case statistics that follow from it in closed form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky

from lmdiag_steps.stats import compensated
from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.decomposition import ILL_CONDITIONED, Solution, condition, decompose, invert_triangle

LEVERAGE_ONE = 1e-10
_ROUNDING = 16 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class LinearFit:
    """The whitened design (rows times the root of their weight) is `q @ r`, without its aliased columns.

    Vectors of length k follow `kept`. Undefined values are NaN.
    """

    q: Floats
    r: Floats
    kept: Ints
    coefficients: Floats
    y: Floats
    """The response less its offset, on the original scale."""
    whitened_residuals: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    has_intercept: bool = True

    @property
    def n(self) -> int:
        return self.q.shape[0]

    @property
    def k(self) -> int:
        return self.q.shape[1]

    @property
    def df_residual(self) -> int:
        return self.n - self.k

    @cached_property
    def root_weights(self) -> Floats | None:
        return None if self.weights is None else np.sqrt(self.weights)

    def whiten(self, values: Floats) -> Floats:
        return values if self.root_weights is None else (values.T * self.root_weights).T

    def unwhiten(self, values: Floats) -> Floats:
        return values if self.root_weights is None else (values.T / self.root_weights).T

    def residualize(self, whitened: Floats) -> Floats:
        """What the design leaves unexplained of a whitened vector, or of each column of a matrix."""
        return whitened - self.q @ (self.q.T @ whitened)

    def explained(self, whitened: Floats) -> Floats:
        """The sum of squares that the design explains of each column of a whitened matrix."""
        inner = self.q.T @ whitened
        return np.vecdot(inner.T, inner.T)

    def coordinates(self, inner: Floats) -> Floats:
        """The coefficients on Q of variables whose products with Q are `inner`."""
        return inner

    def positions(self, columns: tuple[int, ...]) -> Ints:
        """Where those of the design's `columns` that are not aliased stand among the k kept ones."""
        return np.array([self._position[c] for c in columns if c in self._position], np.intp)

    @cached_property
    def _position(self) -> dict[int, int]:
        return {column: position for position, column in enumerate(self.kept.tolist())}

    @cached_property
    def residuals(self) -> Floats:
        return self.unwhiten(self.whitened_residuals)

    @cached_property
    def fitted(self) -> Floats:
        """On the original scale, with the offset."""
        fitted = self.y - self.residuals
        return fitted if self.offset is None else fitted + self.offset

    @cached_property
    def rss(self) -> float:
        return float(self.whitened_residuals @ self.whitened_residuals)

    @cached_property
    def sigma(self) -> float:
        if not self.df_residual:
            return np.nan
        # Refinement drives the residuals of an exact fit towards zero without end.
        return float(np.sqrt(self.rss / self.df_residual)) if self.rss > _ROUNDING**2 * self.rounding_rss else 0.0

    @cached_property
    def rounding_rss(self) -> float:
        """The residual sum of squares that rounding of the data alone could give."""
        magnitude = np.linalg.norm(np.abs(self.r) @ np.abs(self.coefficients)) + np.linalg.norm(self.whiten(self.y))
        return float(_ROUNDING * magnitude) ** 2

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are only rounding error, so that nothing can be read from them."""
        return self.df_residual == 0 or self.rss <= self.rounding_rss

    @cached_property
    def r_inverse(self) -> Floats:
        return invert_triangle(self.r)

    @cached_property
    def unscaled_errors(self) -> Floats:
        """The standard errors for a sigma of 1."""
        return np.hypot.reduce(self.r_inverse, axis=1, initial=0)

    @cached_property
    def hat(self) -> Floats:
        """Leverages. One that is 1 but for rounding is exactly 1."""
        hat = np.einsum("ij,ij->i", self.q, self.q)
        hat[hat > 1 - LEVERAGE_ONE] = 1
        return hat

    @cached_property
    def one_minus_hat(self) -> Floats:
        """NaN at leverage 1, which makes every deletion measure of such a row undefined."""
        return np.where(self.hat == 1, np.nan, 1 - self.hat)

    @cached_property
    def standardized(self) -> Floats:
        if self.is_perfect:
            return np.full(self.n, np.nan)
        return self.whitened_residuals / (self.sigma * np.sqrt(self.one_minus_hat))

    @cached_property
    def sigma_without(self) -> Floats:
        """Sigma with each row left out; 0 where the other rows fit perfectly."""
        if self.is_perfect or self.df_residual < 2:
            return np.full(self.n, np.nan)
        remaining = self.rss - self.whitened_residuals**2 / self.one_minus_hat
        # The subtraction cancels for a row that holds nearly all of the error, so sum the others' residuals.
        for row in np.flatnonzero(remaining < 1e-6 * self.rss):
            others = self.residuals_without(int(row))
            remaining[row] = rss if (rss := others @ others) > self.rounding_rss else 0
        return np.sqrt(remaining / (self.df_residual - 1))

    def residuals_without(self, row: int) -> Floats:
        """The whitened residuals of the fit without one row, with 0 in that row's place."""
        moved = self.q @ self.q[row] * (self.whitened_residuals[row] / self.one_minus_hat[row])
        others = self.whitened_residuals + moved
        others[row] = 0
        return others

    @cached_property
    def studentized(self) -> Floats:
        """Infinite for the one row that spoils an otherwise perfect fit."""
        with np.errstate(divide="ignore"):
            return self.standardized * self.sigma / self.sigma_without


def fit_linear(
    x: Floats,
    y: Floats,
    weights: Floats | None = None,
    offset: Floats | None = None,
    has_intercept: bool = True,
    solution: Solution | None = None,
) -> LinearFit:
    """Fit `y`, already less its offset. `x` is overwritten by Q, so that one copy of the design is all it takes.

    A stored `solution` saves the decomposition.
    """
    solution = solution or decompose(x, y, weights)
    kept, k = solution.kept, len(solution.kept)
    inverse, q, residuals = invert_triangle(solution.triangle), x[:, :k], np.empty(len(y))
    for rows in row_blocks(*x.shape):
        block = x[rows] if k == x.shape[1] else x[rows][:, kept]
        if solution.refined:
            residuals[rows] = compensated.residuals(block, y[rows], solution.coefficients)[0]
        else:
            residuals[rows] = y[rows] - block @ solution.coefficients
        q[rows] = (inverse.T @ block.T).T
        if weights is not None:
            root = np.sqrt(weights[rows])
            q[rows] *= root[:, None]
            residuals[rows] *= root
    if condition(solution.triangle) > ILL_CONDITIONED:
        correction = invert_triangle(cholesky(q.T @ q))
        for rows in row_blocks(*q.shape):
            q[rows] = q[rows] @ correction
    # The rounding of the coefficients leaves a trace of the design in the residuals.
    residuals -= q @ (q.T @ residuals)
    return LinearFit(q, solution.triangle, kept, solution.coefficients, y, residuals, weights, offset, has_intercept)
