"""Tests and measures of normality. Each takes its values sorted."""

from functools import lru_cache
from math import asin, exp, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.outcome import Outcome

SHAPIRO_WILK_ROWS = range(3, 5001)
ANDERSON_DARLING_ROWS = 8


def varies(ordered: Floats) -> bool:
    return len(ordered) > 1 and bool(ordered[-1] - ordered[0] > 1e-10 * abs(ordered[0]))


def _polynomial(x: float, *coefficients: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))


@lru_cache(maxsize=32)
def _shapiro_wilk_weights(n: int) -> Floats:
    if n == 3:
        return np.array([-1, 0, 1]) * sqrt(0.5)
    scores = ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    scores /= np.linalg.norm(scores)
    u = 1 / sqrt(n)
    ends = np.array(
        [
            _polynomial(u, scores[-1], 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
            _polynomial(u, scores[-2], 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
        ][: 2 if n > 5 else 1]
    )
    middle = scores[len(ends) : -len(ends)]
    return np.concatenate([-ends, middle * sqrt((1 - 2 * ends @ ends) / (middle @ middle)), ends[::-1]])


def shapiro_wilk(ordered: Floats, independent_share: float = 1.0) -> Outcome:
    """Shapiro and Wilk's W, by Royston's (1992) approximations, which hold from 3 to 5,000 values.

    The p-value discounts the departure by `independent_share`, for values that partly repeat each other.
    """
    n = len(ordered)
    centred = ordered - ordered.sum() / n
    w = min(float((_shapiro_wilk_weights(n) @ centred) ** 2 / (centred @ centred)), 1.0)
    departure = max((1 - w) * independent_share, 1e-300)
    if n == 3:
        return Outcome(w, p_value=max(0.0, 6 / pi * (asin(sqrt(1 - departure)) - pi / 3)))
    if n <= 11:
        y = -log(max(0.459 * n - 2.273 - log(departure), 1e-300))
        mean = _polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
        spread = exp(_polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        y = log(departure)
        mean = _polynomial(log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
        spread = exp(_polynomial(log(n), -0.4803, -0.082676, 0.0030302))
    return Outcome(w, p_value=float(ndtr((mean - y) / spread)))


def anderson_darling(ordered: Floats) -> Outcome:
    """A² against a normal with estimated mean and variance, with the p-value of D'Agostino and Stephens (1986).

    Their formula ends at an A² of 10, so no p-value is below 3.7e-24.
    """
    n, mean, spread = len(ordered), ordered.mean(), ordered.std(ddof=1)
    statistic = 0.0
    for rows in row_blocks(n, 1):
        z = (ordered[rows] - mean) / spread
        below = (2 * np.arange(rows.start, rows.start + len(z)) + 1) / n
        near = log_ndtr(-np.abs(z))
        far = np.log(1 - np.exp(near))
        share = np.where(z < 0, below, 2 - below)
        statistic -= float((1 + share * near + (2 - share) * far).sum())
    a = min(statistic * (1 + 0.75 / n + 2.25 / n**2), 10)
    if a < 0.2:
        p = 1 - exp(_polynomial(a, -13.436, 101.14, -223.73))
    elif a < 0.34:
        p = 1 - exp(_polynomial(a, -8.318, 42.796, -59.938))
    elif a < 0.6:
        p = exp(_polynomial(a, 0.9177, -4.279, -1.38))
    else:
        p = exp(_polynomial(a, 1.2937, -5.709, 0.0186))
    return Outcome(statistic, p_value=p)


class Tails(NamedTuple):
    """How far out the outermost 1% of each side begins, in standard deviations as the quartiles estimate them."""

    lower: float
    upper: float
    normal: float

    @property
    def gap(self) -> float:
        """The larger distance of a Q-Q plot from its quartile line at these two points."""
        return max(abs(self.lower - self.normal), abs(self.upper - self.normal))


def tails(ordered: Floats) -> Tails:
    n = len(ordered)
    outer, quartile = n // 100, n // 4
    normal, normal_quartile = (-float(ndtri((rank + 0.625) / (n + 0.25))) for rank in (outer, quartile))
    low, high = float(ordered[quartile]), float(ordered[-1 - quartile])
    spread = (high - low) / (2 * normal_quartile)
    if spread <= 1e-8 * (ordered[-1] - ordered[0]):
        spread = float(ordered.std())
    centre = (low + high) / 2
    return Tails((centre - float(ordered[outer])) / spread, (float(ordered[-1 - outer]) - centre) / spread, normal)
