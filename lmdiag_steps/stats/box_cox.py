"""The profile likelihood of a power of the response."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linear_fit import LinearFit

_STEP, _STEPS = 0.1, 20  # each way from 0
_POWERS = np.arange(-_STEPS, _STEPS + 1) * _STEP
_BLOCK_ROWS = 8192
_NODES = 8
_DROP = chdtri(1, 0.05) / 2


class BoxCox(NamedTuple):
    powers: Floats
    """From -2 to 2, ascending, and closer together near the best."""
    log_likelihoods: Floats
    best: float
    interval: tuple[float, float]
    """The 95% likelihood interval, cut off at -2 and 2."""
    statistic: float
    """The likelihood ratio statistic against a power of 1."""


def box_cox_profile(fit: LinearFit) -> BoxCox | None:
    """Box and Cox's (1964) profile, or None unless the response is positive and varies, with no offset.

    The power that it favours serves a straight mean, an even spread and normal errors all at once, and one outlier can
    decide it.
    """
    if fit.offset is not None or fit.is_perfect or fit.df_residual < 2 or fit.y.min() <= 0:
        return None
    logs = np.log(fit.y)
    logs -= logs.mean()
    if not 0 < np.abs(logs).max() < 150:
        return None
    sums = _residual_sums(fit, logs)

    def profile(powers: Floats) -> Floats:
        return -fit.n / 2 * np.log(_interpolate(sums, powers))

    powers = np.arange(-200, 201) / 100
    heights = profile(powers)
    for width in (1e-2, 2e-4):
        closer = powers[heights.argmax()] + np.linspace(-width, width, 101)
        powers = np.union1d(powers, closer.clip(-2, 2).round(8))
        heights = profile(powers)
    top = int(heights.argmax())
    limit = heights[top] - _DROP
    inside = np.flatnonzero(heights >= limit)
    low, high = (
        float(np.interp(limit, heights[[outer, inner]], powers[[outer, inner]]))
        for inner, outer in ((inside[0], max(inside[0] - 1, 0)), (inside[-1], min(inside[-1] + 1, len(powers) - 1)))
    )
    statistic = 2 * float(heights[top] - heights[np.searchsorted(powers, 1)])
    return BoxCox(powers, heights, float(powers[top]), (low, high), statistic)


def _residual_sums(fit: LinearFit, logs: Floats) -> Floats:
    """The residual sum of squares of (y^p - 1) / p at each of the powers, in one pass over Q."""
    totals, inner = np.zeros(len(_POWERS)), np.zeros((len(_POWERS), fit.k))
    for start in range(0, fit.n, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = np.empty((len(_POWERS), len(logs[rows])))
        block[_STEPS] = logs[rows] if fit.root_weights is None else logs[rows] * fit.root_weights[rows]
        for sign in (-1, 1):
            first = np.expm1(sign * _STEP * logs[rows])
            factor = first + 1
            block[_STEPS + sign] = first = first if fit.root_weights is None else first * fit.root_weights[rows]
            for j in range(_STEPS + 2 * sign, _STEPS + (_STEPS + 1) * sign, sign):
                np.multiply(block[j - sign], factor, out=block[j])
                block[j] += first
        totals += np.vecdot(block, block)
        inner += block @ fit.q[rows]
    sums = np.maximum(totals - np.vecdot(inner, inner), 1e-15 * totals)
    return sums / np.where(_POWERS == 0, 1, _POWERS**2)


def _interpolate(sums: Floats, powers: Floats) -> Floats:
    """Lagrange's polynomial through the nearest nodes. The sums are smooth even where their logarithm has a spike."""
    place = powers / _STEP + _STEPS
    first = np.clip(np.floor(place).astype(int) - _NODES // 2 + 1, 0, len(sums) - _NODES)
    nodes = np.arange(_NODES)
    gaps = (place - first)[:, None] - nodes
    gaps[gaps == 0] = 1e-30
    weights = 1 / (gaps * (nodes[:, None] - nodes + np.eye(_NODES)).prod(axis=1))
    weights /= weights.sum(axis=1, keepdims=True)
    near = sums[first[:, None] + nodes]
    # A response that spans many orders of magnitude makes the sums so steep that only their logarithm is smooth.
    steep = np.minimum(near[:, 0], near[:, -1]) * 1e3 < np.maximum(near[:, 0], near[:, -1])
    plain = np.maximum(np.vecdot(weights, near), 1e-6 * near.min(axis=1))
    return np.where(steep, np.exp(np.vecdot(weights, np.log(near))), plain)
