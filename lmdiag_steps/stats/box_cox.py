"""The profile likelihood of a power of the response."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linear_fit import LinearFit

_STEP, _FINE_STEP, _STEPS = 0.1, 0.005, 20  # steps each way from the centre
_BLOCK_ROWS = 4096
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
    coarse = _Nodes(fit, logs, 0, _STEP)
    powers = np.arange(-200, 201) / 100
    sums = coarse.interpolate(powers)
    near, fine = powers[[sums.argmin()]], None
    # A nearly exact fit has a peak too sharp for the first nodes.
    if fit.n * abs(np.log(coarse.interpolate(near, 6) / sums.min()))[0] > 0.01:
        fine = _Nodes(fit, logs, near[0] + _FINE_STEP / 2, _FINE_STEP)
    for width in (0.0, 1e-2, 2e-4):
        closer = powers[sums.argmin()] + np.linspace(-width, width, 101)
        powers = np.union1d(powers, closer.clip(-2, 2).round(8))
        sums = coarse.interpolate(powers)
        if fine:
            covered = np.abs(powers - near) < _STEP
            sums[covered] = fine.interpolate(powers[covered])
    heights = -fit.n / 2 * np.log(sums)
    top = int(heights.argmax())
    limit = heights[top] - _DROP
    inside = np.flatnonzero(heights >= limit)
    low, high = (
        float(np.interp(limit, heights[[outer, inner]], powers[[outer, inner]]))
        for inner, outer in ((inside[0], max(inside[0] - 1, 0)), (inside[-1], min(inside[-1] + 1, len(powers) - 1)))
    )
    statistic = 2 * float(heights[top] - heights[np.searchsorted(powers, 1)])
    return BoxCox(powers, heights, float(powers[top]), (low, high), statistic)


class _Nodes:
    """The residual sum of squares of (y^p - 1) / p at evenly spaced powers, from one pass over Q."""

    def __init__(self, fit: LinearFit, logs: Floats, centre: float, step: float) -> None:
        self.centre, self.step = centre, step
        powers = centre + np.arange(-_STEPS, _STEPS + 1) * step
        totals, inner = np.zeros(len(powers)), np.zeros((len(powers), fit.k))
        for start in range(0, fit.n, _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            root = 1.0 if fit.root_weights is None else fit.root_weights[rows]
            block = np.empty((len(powers), len(logs[rows])))
            block[_STEPS] = np.expm1(centre * logs[rows]) * root
            for sign in (-1, 1):
                growth = np.expm1(sign * step * logs[rows])
                factor, gain = growth + 1, growth * root
                for j in range(_STEPS + sign, _STEPS + (_STEPS + 1) * sign, sign):
                    np.multiply(block[j - sign], factor, out=block[j])
                    block[j] += gain
            if not centre:
                block[_STEPS] = logs[rows] * root
            totals += np.vecdot(block, block)
            inner += block @ fit.q[rows]
        sums = np.maximum(totals - np.vecdot(inner, inner), 1e-15 * totals)
        self.sums = sums / np.where(powers == 0, 1, powers**2)

    def interpolate(self, powers: Floats, count: int = 8) -> Floats:
        """Lagrange's polynomial through the nearest nodes. The sums are smooth even where their log has a spike."""
        place, nodes = (powers - self.centre) / self.step + _STEPS, np.arange(count)
        first = np.clip(np.floor(place).astype(int) - count // 2 + 1, 0, len(self.sums) - count)
        gaps = (place - first)[:, None] - nodes
        gaps[gaps == 0] = 1e-30
        weights = 1 / (gaps * (nodes[:, None] - nodes + np.eye(count)).prod(axis=1))
        weights /= weights.sum(axis=1, keepdims=True)
        near = self.sums[first[:, None] + nodes]
        # A response that spans many orders of magnitude makes the sums so steep that only their logarithm is smooth.
        steep = np.minimum(near[:, 0], near[:, -1]) * 1e3 < np.maximum(near[:, 0], near[:, -1])
        plain = np.maximum(np.vecdot(weights, near), 1e-12 * near.min(axis=1))
        return np.where(steep, np.exp(np.vecdot(weights, np.log(near))), plain)
