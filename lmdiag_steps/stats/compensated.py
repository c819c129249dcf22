"""Sums of products to twice the working precision, from plain doubles.

Knuth's and Dekker's error-free transformations give each operation's rounding error as a second double, so nothing
depends on the platform's long double.
"""

import numpy as np

from lmdiag_steps.stats.blocks import Floats

_SPLITTER = 2.0**27 + 1


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Floats) -> tuple[Floats, Floats]:
    spread = _SPLITTER * a
    high = spread - (spread - a)
    return high, a - high


def two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def total(high: Floats, low: Floats) -> tuple[Floats, Floats]:
    """Sum `high + low` over the first axis, by pairs."""
    errors = low.sum(axis=0)
    while (length := len(high)) > 1:
        half = length // 2
        paired, error = two_sum(high[:half], high[half : 2 * half])
        errors = errors + error.sum(axis=0)
        high = np.concatenate([paired, high[-1:]]) if length % 2 else paired
    return two_sum(high[0], errors)


def residuals(x: Floats, y: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
    """`y - x @ coefficients`, as a leading part and its remainder."""
    fitted, fitted_low = total(*two_product(x.T, coefficients[:, None]))
    high, low = two_sum(y, -fitted)
    return two_sum(high, low - fitted_low)
