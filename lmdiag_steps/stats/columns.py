"""Predictors in forms that are free of their units."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints

_SKEWED = 1.0
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def standardize(variables: Floats) -> Floats:
    """Give each row of `variables` mean 0 and variance 1, in place, and return its old mean in the new units.

    A row that is constant but for rounding becomes 0.
    """
    n = variables.shape[1]
    means = variables.sum(axis=1) / n
    variables -= means[:, None]
    spreads = np.sqrt(np.vecdot(variables, variables) / n)
    spreads[spreads <= 1e-13 * np.abs(means)] = np.inf
    variables *= 1 / spreads[:, None]
    return means / spreads


def standardized(values: Floats) -> tuple[Floats, float]:
    """`standardize` for a copy of one variable."""
    variables = np.array(values, float, ndmin=2)
    centre = standardize(variables)[0]
    return variables[0], float(centre)


def skewness_of(variables: Floats) -> Floats:
    """Of each row of standardized `variables`."""
    return np.vecdot(variables * variables, variables) / variables.shape[1]


def is_skewed(skewness: Floats) -> NDArray[np.bool_]:
    return np.abs(skewness) > _SKEWED


def unskewed(variable: Floats, skewness: float) -> Floats:
    """A standardized variable in the same order, with its long end drawn in by a logarithm."""
    side = np.sign(skewness)
    upright = variable * side
    return side * np.log(upright - (upright.min() - 0.05))


def equal_rows(columns: Iterable[Floats], n: int) -> Ints | None:
    """Number the distinct rows from 0, or None if no row repeats. Values match to 11 digits of their column's range."""
    keys = np.zeros(n, np.uint64)
    for count, column in enumerate(columns, 1):
        shifted = column - column.min()
        keys += np.rint(shifted * (2.0**37 / (shifted.max() or 1))).astype(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
        # Measured predictors tell all rows apart within a few columns.
        if count in (2, 4, 8) and np.diff(np.sort(keys)).all():
            return None
    distinct, groups = np.unique(keys, return_inverse=True)
    return groups if len(distinct) < n else None
