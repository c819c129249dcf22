"""Where the residuals' spread changes, and by how much, in ways that long tails and far predictors cannot sway.

These are Glejser's (1969) and Levene's (1960) tests on capped absolute standardized residuals. A row counts for one
less its leverage, so the two mirrored residuals of a pair count once.

With skewed errors, the error in the coefficients moves the sizes too, and both tests reject far too often. So the sizes
are taken less their first-order dependence on the residuals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import Near, Predictor

_CAP = 3.2  # mean absolute residuals; 2.55 standard deviations of a normal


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
    """The capped values, allowing for skew, centred and with unit variance, times their weight."""
    total: float
    """Of the weights."""
    least_weight: float

    def trend(self, near: Near, floor: float = 0.0) -> float:
        """A statistic that is chi-squared on 1 df if the spread is even. One below `floor` may be given as 0."""
        square = float(near.values.dot(self.scores)) ** 2
        if square < floor * near.variation * self.least_weight:
            return 0.0
        length = float(near.squares.dot(self.weights)) - float(near.values.dot(self.weights)) ** 2 / self.total
        return square / (length if length > 1e-8 else inf)

    def between(self, groups: Ints) -> tuple[float, int]:
        """A chi-squared statistic for differences between groups, and its df."""
        totals = np.bincount(groups, self.weights)
        used = totals > 0
        return float((np.bincount(groups, self.scores)[used] ** 2 / totals[used]).sum()), int(used.sum()) - 1

    def by_group(self, groups: Ints) -> Floats:
        """The spread of each row's group, drawn towards the common one by two rows' worth."""
        return ((np.bincount(groups, self.weights * self.values) + 2) / (np.bincount(groups, self.weights) + 2))[groups]

    def contrast(self, predictor: Predictor) -> Contrast:
        first, last = map(self._mean, predictor.fifths)
        if isnan(first + last) or first == last:
            return Contrast(1.0, True)
        return Contrast(max(first, last) / max(min(first, last), 1e-6 * max(first, last)), last > first)

    def _mean(self, rows: Ints) -> float:
        weights = self.weights[rows]
        return float(weights.dot(self.values[rows])) / (float(weights.sum()) or nan)

    def combined(self, predictors: Sequence[Callable[[], Predictor]]) -> Predictor:
        """The mix of several predictors that best follows the spread. At most two are made at a time."""
        products, targets = np.empty((len(predictors), len(predictors))), np.empty(len(predictors))
        for i, make in enumerate(predictors):
            weighted = make().values * self.weights
            targets[i] = weighted.dot(self.values) - weighted.sum()
            products[i, i:] = products[i:, i] = [weighted.dot(other().values) for other in predictors[i:]]
            del weighted
        mix = np.zeros(len(self.values))
        for make, amount in zip(predictors, np.linalg.lstsq(products, targets, rcond=1e-8)[0], strict=True):
            mix += make().values * amount
        return Predictor(mix)

    def along(self, predictor: Predictor) -> Floats:
        """Each row's spread: a broken line through the means of slices of a predictor, continued where it rises."""
        index, (order, starts, knots) = predictor.values, predictor.slices
        weights = self.weights[order]
        totals = np.add.reduceat(weights, starts)
        spreads = (np.add.reduceat(weights * self.values[order], starts) + 0.5) / (totals + 0.5)
        if len(knots) == 1:
            return np.full(len(index), spreads[0])
        ends, inner = np.array([index.min(), index.max()]), min(len(knots) - 1, 2)
        outer, other = [0, -1], [inner, -1 - inner]
        slopes = np.maximum(spreads[outer] - spreads[other], 0) / (knots[outer] - knots[other])
        low, high = spreads[outer] + slopes * (ends - knots[outer])
        corners = np.concatenate([ends[:1], knots, ends[1:]]), np.concatenate([[low], spreads, [high]])
        if len(order) < len(index):
            return np.interp(index, *corners)
        spread = np.empty(len(index))
        spread[order] = np.interp(index[order], *corners)  # several times quicker in ascending order
        return spread


def residual_sizes(residuals: Floats, one_minus_hat: Floats) -> Sizes | None:
    """From standardized residuals. None if they are all of one size."""
    weights, values = one_minus_hat, np.abs(residuals)
    if isnan(weighted := float(weights.dot(values))):
        weights, values = np.fmax(weights, 0), np.fmax(values, 0, out=values)
        weighted, residuals = float(weights.dot(values)), np.nan_to_num(residuals)
    if not weighted:
        return None
    total = float(weights.sum())
    values *= total / weighted
    slope = float(weights.dot(np.copysign(values < _CAP, residuals))) / total
    capped = np.minimum(values, _CAP)
    if slope**2 * total > 1:  # with less imbalance of signs, the allowance is mostly noise
        capped -= residuals * (slope * total / weighted)
    del residuals
    capped -= weights.dot(capped) / total
    scores = capped * weights
    variance = scores.dot(capped) / total
    if variance <= 1e-16:
        return None
    scores /= sqrt(variance)
    return Sizes(values, weights, scores, total, float(weights.min()))
