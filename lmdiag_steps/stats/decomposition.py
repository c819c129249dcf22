"""The one QR decomposition of a fit: its rank, its triangle and its refined coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack

from lmdiag_steps.stats import compensated
from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks

ALIAS_TOLERANCE = 1e-11  # on unit-norm columns; R's 1e-7 drops real terms of NIST's Filip
ILL_CONDITIONED = 1e3
_CHEAP_TO_REFINE = 2_000  # values in the design
_TOO_DEAR_TO_POLISH = 2e7  # n times k squared


@dataclass(frozen=True)
class Solution:
    kept: Ints
    """The design columns that are not aliased. Everything else here is about these alone."""
    triangle: Floats
    """R, of the whitened design."""
    coefficients: Floats
    refined: bool
    """Whether residuals need extra precision, because rounding in `x @ coefficients` would show."""


def invert_triangle(triangle: Floats) -> Floats:
    return lapack.dtrtri(triangle)[0] if len(triangle) else triangle


def condition(triangle: Floats) -> float:
    """An estimate of the condition number with the columns scaled to unit length, so free of their units."""
    if not len(triangle):
        return 1.0
    unit = triangle / np.hypot.reduce(triangle, axis=0)
    return float(np.linalg.norm(invert_triangle(unit)))


def decompose(x: Floats, y: Floats, weights: Floats | None = None) -> Solution:
    """Solve weighted least squares. Of columns that are aliased, the later one is dropped."""
    n, p = x.shape
    full = np.empty((0, p + 1))
    for rows in row_blocks(n, p + 1):
        stacked = np.empty((len(full) + len(y[rows]), p + 1), order="F")
        stacked[: len(full)], block = full, stacked[len(full) :]
        block[:, :p], block[:, p] = x[rows], y[rows]
        if weights is not None:
            block *= np.sqrt(weights[rows])[:, None]
        full = triangle_of(stacked)
    kept, full = drop_aliased(full)
    k = len(kept)
    triangle = np.ascontiguousarray(full[:k, :k])
    coefficients = invert_triangle(triangle) @ full[:k, k]
    nearly_exact = np.hypot.reduce(full[k:, k], initial=0) < 1e-5 * np.hypot.reduce(full[:, k])
    difficulty = condition(triangle)
    refined = bool(k and (n * k <= _CHEAP_TO_REFINE or nearly_exact or difficulty > ILL_CONDITIONED))
    if refined:
        if difficulty > ILL_CONDITIONED and n * k * k <= _TOO_DEAR_TO_POLISH:
            triangle = _polish(x[:, kept], weights, triangle)
        coefficients = _refine(x, y, weights, kept, triangle, coefficients)
    return Solution(kept, triangle, coefficients, refined)


def triangle_of(matrix: Floats) -> Floats:
    factored = lapack.dgeqrf(matrix, lwork=64 * matrix.shape[1], overwrite_a=True)[0]
    return np.triu(factored[: matrix.shape[1]])


def drop_aliased(full: Floats) -> tuple[Ints, Floats]:
    """From the triangle of a design with its response last: the independent columns, and their triangle."""
    p = full.shape[1] - 1
    lengths = np.hypot.reduce(full[:, :p], axis=0)
    if len(full) >= p and (np.abs(np.diagonal(full)[:p]) > ALIAS_TOLERANCE * lengths).all():
        return np.arange(p), full
    # A small diagonal spoils the ones after it, so test each column against the kept ones alone.
    basis = np.empty((len(full), len(full)))
    kept: list[int] = []
    for j in np.flatnonzero(lengths):
        earlier, rest = basis[: len(kept)], full[:, j] / lengths[j]
        for _ in range(2):
            rest = rest - (earlier @ rest) @ earlier
        if len(kept) < len(full) and (length := np.linalg.norm(rest)) > ALIAS_TOLERANCE:
            basis[len(kept)] = rest / length
            kept.append(int(j))
    return np.array(kept, np.intp), triangle_of(np.asfortranarray(full[:, [*kept, p]]))


def _polish(x: Floats, weights: Floats | None, triangle: Floats) -> Floats:
    """Win back the digits that ill-conditioning takes from the triangle, and so from the standard errors."""
    inverse = invert_triangle(triangle)
    q = np.column_stack([compensated.residuals(x, np.zeros(len(x)), column)[0] for column in inverse.T])
    gram = q.T @ (q if weights is None else q * weights[:, None])
    return invert_triangle(inverse @ invert_triangle(cholesky(gram)))


def _refine(x: Floats, y: Floats, weights: Floats | None, kept: Ints, triangle: Floats, start: Floats) -> Floats:
    """Newton steps on the normal equations, whose residual is computed in twice the precision."""
    inverse, coefficients = invert_triangle(triangle), start
    for _ in range(6):
        parts = []
        for rows in row_blocks(len(x), len(kept)):
            block = x[rows][:, kept]
            high, low = compensated.residuals(block, y[rows], coefficients)
            if weights is not None:
                high, error = compensated.two_product(high, weights[rows])
                low = low * weights[rows] + error
            product, error = compensated.two_product(block, high[:, None])
            parts.append(compensated.total(product, error + block * low[:, None]))
        gradient = compensated.total(*np.moveaxis(np.array(parts), 1, 0))[0]
        step = inverse @ (gradient @ inverse)
        coefficients = coefficients + step
        if (np.abs(step) <= 1e-9 * np.abs(coefficients)).all():
            break
    return coefficients
