"""Where the residuals' spread changes, and by how much, in ways that long tails and far predictors cannot sway.

These are Glejser's (1969) and Levene's (1960) tests on capped absolute standardized residuals. A row counts for one
less its leverage, so the two mirrored residuals of a pair count once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import is_skewed, standardize, standardized, unskewed

_CAP = 3.2  # mean absolute residuals; 2.55 standard deviations of a normal
_ENOUGH_ROWS = 200_000  # for a line of 12 pieces
_FAR = 2.0  # standard deviations of a predictor


class Contrast(NamedTuple):
    """The spread in the top fifth of an index against that in the bottom fifth."""

    ratio: float
    """At least 1."""
    grows: bool


@dataclass(frozen=True, eq=False)
class Sizes:
    values: Floats
    """Absolute standardized residuals, in units of their mean."""
    weights: Floats
    scores: Floats
    """The capped values, centred and with unit variance, times their weight."""

    def trends(self, variables: Floats, skewness: Floats) -> Floats:
        """A statistic for each row of standardized `variables`, chi-squared on 1 df if the spread is even."""
        near = variables.clip(-_FAR, _FAR)
        for j in np.flatnonzero(is_skewed(skewness)):
            near[j] = standardized(unskewed(variables[j], skewness[j]))[0].clip(-_FAR, _FAR)
        products, sums = near @ self.scores, near @ self.weights
        lengths = np.square(near, out=near) @ self.weights - sums**2 / self.weights.sum()
        return products**2 / np.where(lengths > 1e-8, lengths, np.inf)

    def between(self, groups: Ints) -> tuple[float, int]:
        """A chi-squared statistic for differences between groups, and its df."""
        totals = np.bincount(groups, self.weights)
        used = totals > 0
        return float((np.bincount(groups, self.scores)[used] ** 2 / totals[used]).sum()), int(used.sum()) - 1

    def by_group(self, groups: Ints) -> Floats:
        """The spread of each row's group, drawn towards the common one by two rows' worth."""
        return ((np.bincount(groups, self.weights * self.values) + 2) / (np.bincount(groups, self.weights) + 2))[groups]

    def contrast(self, index: Floats) -> Contrast:
        fifth = (len(index) - 1) // 5
        low, high = np.sort(index)[[fifth, -1 - fifth]]
        bottom, top = index <= low, index >= high
        if low == high:
            # One value fills the middle, so set it against the larger of the sides.
            bottom, top = (bottom, ~bottom) if bottom.sum() < top.sum() else (~top, top)
        first, last = self._mean(bottom), self._mean(top)
        if np.isnan(first + last) or first == last:
            return Contrast(1.0, True)
        return Contrast(max(first, last) / max(min(first, last), 1e-6 * max(first, last)), last > first)

    def _mean(self, chosen: NDArray[np.bool_]) -> float:
        weights = self.weights * chosen
        return float(weights @ self.values) / (float(weights.sum()) or np.nan)

    def combined(self, indexes: list[Floats]) -> Floats:
        """The mix of several indexes that best follows the spread."""
        stacked = np.array(indexes)
        standardize(stacked)
        weighted = stacked * self.weights
        return np.linalg.lstsq(weighted @ stacked.T, weighted @ (self.values - 1), rcond=1e-8)[0] @ stacked

    def along(self, index: Floats) -> Floats:
        """Each row's spread: a broken line through the means of slices of the index, continued where it rises."""
        if len(index) > _ENOUGH_ROWS:
            sample = np.random.default_rng(0).integers(len(index), size=_ENOUGH_ROWS)
            order = sample[np.argsort(index[sample])]
        else:
            order = np.argsort(index)
        n, slices = len(order), min(max(len(order) // 40, 3), 12)
        ordered, weights = index[order], self.weights[order]
        cuts = ordered[np.arange(slices) * n // slices]
        starts = np.searchsorted(ordered, cuts)
        if len(set(starts.tolist())) < slices:
            # A value that fills a slice gets one to itself.
            starts = np.union1d(starts, np.searchsorted(ordered, cuts[1:][np.diff(cuts) == 0], "right"))
            starts = starts[starts < n]
        totals = np.add.reduceat(weights, starts)
        knots = np.add.reduceat(ordered, starts) / np.diff(starts, append=n)
        spreads = (np.add.reduceat(weights * self.values[order], starts) + 0.5) / (totals + 0.5)
        if len(knots) == 1:
            return np.full(len(index), spreads[0])
        ends, inner = np.array([index.min(), index.max()]), min(len(knots) - 1, 2)
        outer, other = [0, -1], [inner, -1 - inner]
        slopes = np.maximum(spreads[outer] - spreads[other], 0) / (knots[outer] - knots[other])
        low, high = spreads[outer] + slopes * (ends - knots[outer])
        return np.interp(index, [ends[0], *knots, ends[1]], [low, *spreads, high])


def residual_sizes(residuals: Floats, one_minus_hat: Floats) -> Sizes | None:
    """From standardized residuals. None if they are all of one size."""
    weights, values = one_minus_hat, np.abs(residuals)
    if np.isnan(values).any():
        weights, values = np.fmax(weights, 0), np.fmax(values, 0)
    total = weights.sum()
    if not values.any():
        return None
    values *= total / (weights @ values)
    scores = np.minimum(values, _CAP)
    scores -= weights @ scores / total
    variance = (weights * scores) @ scores / total
    if variance <= 1e-16:
        return None
    scores *= weights
    scores /= np.sqrt(variance)
    return Sizes(values, weights, scores)
