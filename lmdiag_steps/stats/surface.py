"""A smooth of the response over two predictors, and the region in which the data support it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.distribution import quantiles
from lmdiag_steps.stats.sampling import sorted_sample

_EXACT_UP_TO = 2_500  # rows
_SLICES = 28
_BLOCK_VALUES = 1 << 15
_ALIASED = 1e-10  # of a squared length


class SurfaceLoess:
    """R's `loess(z ~ x * y, degree = 2, surface = "direct")` (Cleveland and Devlin 1988, JASA 83, 596-610).

    Distances are in each predictor's 10% trimmed standard deviation. Above 2,500 rows, neighbours share a small cell.
    A term that the nearest rows cannot support is dropped. R takes a pseudo-inverse, which agrees at those rows.
    """

    def __init__(self, x: Floats, y: Floats, z: Floats, span: float) -> None:
        self._scale = np.array([_trimmed_deviation(x), _trimmed_deviation(y)])
        self._wanted = max(int(len(z) * span + 1e-5), 1)
        self._counts = np.ones(len(z))
        if len(z) > _EXACT_UP_TO:
            cells = _slice_of(x) * (2 * _SLICES + 2) + _slice_of(y)
            counts = np.bincount(cells)
            self._counts = counts[counts > 0].astype(float)
            x, y, z = (np.bincount(cells, values)[counts > 0] / self._counts for values in (x, y, z))
        self._places, self._z = np.array([x, y]) / self._scale[:, None], z

    def at(self, x: Floats, y: Floats) -> Floats:
        places, step = np.array([x.ravel(), y.ravel()]).T / self._scale, max(_BLOCK_VALUES // len(self._z), 1)
        fits = [self._fit(some) for some in np.split(places, range(step, len(places), step))]
        return np.concatenate(fits).reshape(x.shape)

    def _fit(self, places: Floats) -> Floats:
        u, v = self._places[:, None, :] - places.T[:, :, None]
        distance = np.sqrt(u * u + v * v)
        order = np.argsort(distance, axis=1)
        last = (self._counts[order].cumsum(axis=1) < self._wanted).sum(axis=1, keepdims=True)
        reach = np.take_along_axis(distance, np.take_along_axis(order, last, axis=1), axis=1)
        # The margin gives rows that all tie at the window's edge a weight.
        reach = reach * (1 + 1e-10) + 1e-100
        share = np.minimum(distance / reach, 1)
        kernel = 1 - share * share * share
        u, v = (u / reach).clip(-1, 1), (v / reach).clip(-1, 1)
        terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=1)
        weighted = terms * (kernel * kernel * kernel * self._counts)[:, None, :]
        return _intercepts(weighted @ terms.mT, weighted @ self._z)


def _intercepts(gram: Floats, right: Floats) -> Floats:
    """Of a stack of normal equations, by Gauss-Jordan elimination that passes over terms aliased with earlier ones."""
    system = np.concatenate([gram, right[:, :, None]], axis=2)
    for term in range(gram.shape[1]):
        pivot = system[:, term, term]
        row = system[:, term] / np.where(pivot > _ALIASED * gram[:, term, term], pivot, np.inf)[:, None]
        system -= system[:, :, term, None] * row[:, None]
        system[:, term] = row
    return system[:, 0, -1]


def _trimmed_deviation(values: Floats) -> float:
    trim = -(-len(values) // 10)
    middle = np.sort(values)[trim : len(values) - trim]
    return float(middle.std(ddof=1) if middle[-1] > middle[0] else values.std(ddof=1))


def _slice_of(values: Floats) -> Ints:
    """Slices are narrow both in rows and in width, so neither a crowd nor a long tail makes them coarse."""
    sample = sorted_sample(values)
    low, high = quantiles(sample, [0.001, 0.999])
    even = np.linspace(low, high, _SLICES)
    return np.searchsorted(np.union1d(even, quantiles(sample, np.linspace(0, 1, _SLICES).tolist())), values)


@dataclass(frozen=True)
class Hull:
    """The convex hull of some points. It is worked out in a unit square, so that the units do not matter."""

    unit_corners: Floats
    """Anticlockwise, one a row."""
    origin: Floats
    extent: Floats

    @property
    def corners(self) -> Floats:
        return self.unit_corners * self.extent + self.origin

    def contains(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        u, v = (x - self.origin[0]) / self.extent[0], (y - self.origin[1]) / self.extent[1]
        inside = np.ones(np.broadcast_shapes(u.shape, v.shape), bool)
        for (u0, v0), (du, dv) in zip(self.unit_corners, self._sides, strict=True):
            inside &= du * (v - v0) - dv * (u - u0) >= -1e-9 * np.hypot(du, dv)
        return inside

    def nearest_on_edge(self, x: Floats, y: Floats, scale: Floats) -> Floats:
        """The x and y of the nearest places, with distances in units of `scale`."""
        starts, sides = self.corners / scale, self._sides * self.extent / scale
        offsets = np.column_stack([x, y])[:, None] / scale - starts
        along = (np.vecdot(offsets, sides) / np.vecdot(sides, sides)).clip(0, 1)[:, :, None] * sides
        side = np.linalg.norm(offsets - along, axis=2).argmin(axis=1)
        return ((starts[side] + along[np.arange(len(x)), side]) * scale).T

    @property
    def _sides(self) -> Floats:
        return np.roll(self.unit_corners, -1, axis=0) - self.unit_corners


def convex_hull(x: Floats, y: Floats) -> Hull | None:
    """None where the points lie on a line. Both x and y must vary."""
    from scipy.spatial import ConvexHull, QhullError

    origin, extent = np.array([x.min(), y.min()]), np.array([np.ptp(x), np.ptp(y)])
    points = (np.column_stack([x, y]) - origin) / extent
    try:
        return Hull(points[ConvexHull(points).vertices], origin, extent)
    except QhullError:
        return None


def overlapping_intervals(ordered: Floats, number: int, overlap: float) -> Floats:
    """R's `co.intervals`: the ends of intervals with about equal counts, one a row. The values must vary."""
    count = len(ordered) / (number * (1 - overlap) + overlap)
    starts = np.arange(number) * (1 - overlap) * count
    low, high = (ordered[np.round(starts + place).astype(int).clip(1, len(ordered)) - 1] for place in (1, count))
    distinct = np.concatenate([[True], (np.diff(low) > 0) | (np.diff(high) > 0)])
    gaps = np.diff(ordered)
    margin = gaps[gaps > 0].min() / 2
    return np.column_stack([low - margin, high + margin])[distinct]
