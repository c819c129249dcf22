"""Predictors in forms that are free of their units."""

from collections.abc import Iterable
from functools import cached_property, partial
from math import copysign, inf, sqrt

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.sampling import sorted_sample

_SKEWED, _VERY_SKEWED = 1.0, 2.5
_FAR = 2.0  # standard deviations
_TIED = 1e-10  # standard deviations; equal fitted values differ by a rounding error that follows their residuals
_ENOUGH_ROWS = 200_000  # to follow a trend along a predictor
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def standardized(values: Floats, out: Floats | None = None) -> tuple[Floats, float]:
    """With mean 0 and variance 1, and the old mean in the new units. What is constant but for rounding becomes 0."""
    mean = float(values.sum()) / len(values)
    centred = np.subtract(values, mean, out=out)
    spread = sqrt(centred.dot(centred) / len(values))
    if spread <= 1e-13 * abs(mean):
        spread = inf
    centred *= 1 / spread
    return centred, mean / spread


def has_two_values(values: Floats) -> bool:
    # A glance at the first rows settles it for most columns.
    if len(set(values[:16].tolist())) > 2:
        return False
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())


class Near:
    """A predictor with its far values drawn in."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self.variation = float(values.dot(values)) - float(values.sum()) ** 2 / len(values)

    @cached_property
    def squares(self) -> Floats:
        return np.square(self.values)


class Predictor:
    """A standardized variable. Its forms do not depend on the fit, so fits to the same rows can share them."""

    def __init__(self, values: Floats, is_centred: bool = True) -> None:
        """`is_centred` if the model absorbs a shift of the variable, so that powers can be taken about its mean."""
        self.values, self.centre = standardized(values)
        self._shift = 0.0 if is_centred else self.centre

    @cached_property
    def _skewness(self) -> float:
        return float(np.square(self.values).dot(self.values)) / len(self.values)

    @property
    def is_skewed(self) -> bool:
        return abs(self._skewness) > _SKEWED

    def _logarithm(self, out: Floats) -> Floats:
        """Of the distance from just beyond the short end, which draws the long end in."""
        np.multiply(self.values, copysign(1, self._skewness), out=out)
        out -= out.min()
        beyond = 0.05
        if abs(self._skewness) > _VERY_SKEWED:  # then most values may lie within a hair of the short end
            sample = sorted_sample(out)
            beyond = min(beyond, float(np.median(sample[sample > 0])) / 4) if sample[-1] > 0 else beyond
        out += beyond
        return np.log(out, out=out)

    @cached_property
    def bends(self) -> Floats:
        """Two ways to bend, one in each row. Both open upward.

        The first is the square. The second is the cube or, since the powers of a skewed variable speak only of its few
        far values, a logarithm.
        """
        is_skewed, shapes = self.is_skewed, np.empty((2, len(self.values)))
        square, other = shapes
        np.square(np.add(self.values, self._shift, out=square) if self._shift else self.values, out=square)
        if is_skewed:
            np.negative(self._logarithm(other), out=other)
        else:
            np.multiply(square, self.values, out=other)
        return shapes

    @cached_property
    def near(self) -> Near:
        """A skewed variable may come out in reverse order."""
        if not self.is_skewed:
            return Near(self.values.clip(-_FAR, _FAR))
        logs = self._logarithm(np.empty(len(self.values)))
        return Near(standardized(logs, logs)[0].clip(-_FAR, _FAR, out=logs))

    @cached_property
    def distance(self) -> "Predictor":
        """From the mean."""
        distance = Predictor(np.abs(self.values))
        distance._skewness = 0.0  # it is skewed by construction, and not by a few far values
        return distance

    @cached_property
    def fifths(self) -> tuple[Ints, Ints]:
        """The rows in the bottom fifth and in the top fifth, with their ties."""
        fifth = (len(self.values) - 1) // 5
        low, high = np.sort(self.values)[[fifth, -1 - fifth]]
        bottom, top = self.values <= low + _TIED, self.values >= high - _TIED
        if high - low <= _TIED:
            # One value fills the middle, so set it against the larger of the sides.
            bottom, top = (bottom, ~bottom) if bottom.sum() < top.sum() else (~top, top)
        return bottom.nonzero()[0], top.nonzero()[0]

    @cached_property
    def slices(self) -> tuple[Ints, Ints, Floats]:
        """The rows in ascending order (a sample, if there are very many), where each slice starts, and its mean."""
        if len(self.values) > _ENOUGH_ROWS:
            sample = np.random.default_rng(0).integers(len(self.values), size=_ENOUGH_ROWS)
            order = sample[np.argsort(self.values[sample])]
        else:
            order = np.argsort(self.values)
        n, count, ordered = len(order), min(max(len(order) // 40, 3), 12), self.values[order]
        cuts = ordered[np.arange(count) * n // count]
        starts = np.searchsorted(ordered, cuts - _TIED)
        if len(set(starts.tolist())) < count:
            # A value that fills a slice gets one to itself.
            starts = np.union1d(starts, np.searchsorted(ordered, cuts[1:][np.diff(cuts) <= _TIED] + _TIED, "right"))
            starts = starts[starts < n]
        return order, starts, np.add.reduceat(ordered, starts) / np.diff(starts, append=n)


def equal_rows(columns: Iterable[Floats], n: int) -> Ints | None:
    """Number the distinct rows from 0, or None if no row repeats. Values match to 11 digits of their column's range."""
    keys = np.zeros(n, np.uint64)
    for count, _ in enumerate(map(partial(_mix_into, keys), columns), 1):
        # Measured predictors tell all rows apart within a few columns.
        if count in (2, 4, 8) and _changes(np.sort(keys)).all():
            return None
    order = keys.argsort()
    changes = _changes(keys[order])
    if changes.all():
        return None
    groups, ranks = keys.view(np.intp), changes.astype(np.intp)
    groups[order[0]], groups[order[1:]] = 0, ranks.cumsum(out=ranks)
    return groups


def _mix_into(keys: NDArray[np.uint64], column: Floats) -> None:
    low = column.min()
    scale = 2.0**37 / ((column.max() - low) or 1)
    for rows in row_blocks(len(keys), 4):
        mixed = (keys[rows] + np.rint((column[rows] - low) * scale).astype(np.uint64)) * _MIXER
        keys[rows] = mixed ^ (mixed >> np.uint64(29))


def _changes(ordered: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return ordered[1:] != ordered[:-1]
