"""Local regression on one predictor, in time linear in n.

This is R's `loess(span = 0.75, degree = 2, surface = "direct", statistics = "exact")` (Cleveland and Devlin 1988,
JASA 83, 596-610). Above a few hundred rows, neighbouring x share a narrow bin.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.sampling import finite_range, sorted_sample

_EXACT_UP_TO = 300  # rows
_BINS = 256
_TAIL_BINS_A_DOUBLING = 24
_GRID = 50
_ANCHORS = 40
_WIDEST_GAP = 0.5  # of the curve's range
_WIDEST_BETWEEN_CROWDS, _CROWD = 0.25, 0.15  # the same, where each side has that share of the rows
_LARGEST_ERROR = 2  # in standard deviations of one row


@dataclass(frozen=True)
class Curve:
    x: Floats
    fit: Floats
    """NaN where no row has any weight."""
    std_error: Floats | None = None
    margin: Floats | None = None
    """Half the height of the pointwise 95% band."""
    unsupported: NDArray[np.bool_] | None = None
    """The places where no data holds the curve up."""

    @property
    def drawn(self) -> Floats:
        """The fit, with NaN where it is unsupported."""
        return self.fit if self.unsupported is None else np.where(self.unsupported, np.nan, self.fit)


class Loess:
    """The smoother for one `x`, on a grid between `limits` (its range by default). It serves any number of `y`.

    Where x has few distinct values, the curve is evaluated at those alone, since nothing is known between them.
    """

    def __init__(self, x: Floats, limits: tuple[float, float] | None = None, span: float = 0.75) -> None:
        self._x, self._limits, self._span = x, limits, span
        low, high = finite_range(x)
        self._usable = bool(high - low > 1e-12 * abs(high)) and bool(np.isfinite(x).all())
        if not self._usable:
            return
        self._codes = _ties(x) if len(x) <= _EXACT_UP_TO else _bin(x, low, high)
        self._bins = int(self._codes.max()) + 1
        counts, sums = self._totals(None, x)
        self._filled = np.flatnonzero(counts)
        self._counts = counts[self._filled]
        self._centres = sums[self._filled] / self._counts
        first, last = limits or (low, high)
        if len(self._centres) <= 7:
            slack = 1e-9 * (last - first)
            self._grid = self._centres[(self._centres >= first - slack) & (self._centres <= last + slack)]
        else:
            self._grid = np.linspace(first, last, _GRID)
        self._operator = self._weights(self._grid)[0]
        self._variance = self._operator**2 @ self._counts  # as a multiple of one row's
        self._unsupported = self._in_gaps(first, last) if len(self._centres) > 7 else None

    def curve(self, y: Floats, band: bool = False) -> Curve | None:
        """Rows that are not finite are left out. None where fewer than 7 rows, or one value of x, remain."""
        if len(y) < 7:
            return None
        if not self._usable or not np.isfinite(y).all():
            known = np.isfinite(self._x) & np.isfinite(y)
            return None if known.all() else Loess(self._x[known], self._limits, self._span).curve(y[known], band)
        sums = self._totals(y)[0][self._filled]
        fit = self._operator @ sums
        if not band:
            return Curve(self._grid, fit, unsupported=self._unsupported)
        from scipy.special import stdtrit

        anchors, operator, df_error, df_band = self._error_model
        fitted, mean = np.interp(self._centres, anchors, operator @ sums), sums.sum() / len(y)
        total = sum(float((part := y[rows] - mean) @ part) for rows in row_blocks(len(y), 1))
        within = total - (sums - mean * self._counts) ** 2 @ (1 / self._counts)
        rss = max(within, 0) + self._counts @ (sums / self._counts - fitted) ** 2
        if not df_error > 1e-6:
            return Curve(self._grid, fit, unsupported=self._unsupported)
        error = np.sqrt(rss / df_error * self._variance)
        return Curve(self._grid, fit, error, stdtrit(df_band, 0.975) * error, self._unsupported)

    def _in_gaps(self, first: float, last: float) -> NDArray[np.bool_]:
        """The places in a gap between rows that is very wide, or in which the fit is somewhere mostly noise."""
        edges = np.concatenate([[first], self._centres.clip(first, last), [last]])
        gap = np.searchsorted(self._centres, self._grid)
        below = np.append(0, self._counts.cumsum()) / len(self._x)
        widest = np.where(np.minimum(below, 1 - below) >= _CROWD, _WIDEST_BETWEEN_CROWDS, _WIDEST_GAP)
        is_void = np.diff(edges) > widest * (last - first)
        # The whole gap goes, since what was left of a swing would still point the wrong way.
        is_void[gap[self._variance > _LARGEST_ERROR**2]] = True
        return is_void[gap]

    def _totals(self, *vectors: Floats | None) -> Floats:
        """Each vector's sum in each bin; for None, the count."""
        totals = np.zeros((len(vectors), self._bins))
        for rows in row_blocks(len(self._codes), 2):
            codes = self._codes[rows].astype(np.intp)
            for total, vector in zip(totals, vectors, strict=True):
                total += np.bincount(codes, None if vector is None else vector[rows], self._bins)
        return totals

    @cached_property
    def _error_model(self) -> tuple[Floats, Floats, float, float]:
        """Where and how to get fitted values, the divisor of their residual sum of squares, and its t's df."""
        n, anchors = len(self._x), self._centres
        if n > _EXACT_UP_TO and len(anchors) > _ANCHORS:
            anchors = anchors[np.linspace(0, len(anchors) - 1, _ANCHORS).round().astype(int)]
        operator, own = self._weights(anchors)
        operator, own = np.nan_to_num(operator), np.nan_to_num(own)
        df = n - float(self._counts @ np.interp(self._centres, anchors, 2 * own - operator**2 @ self._counts))
        if n > _EXACT_UP_TO:
            return anchors, operator, df, df
        residual_maker = np.eye(n) - operator[self._codes][:, self._codes]
        return anchors, operator, df, df**2 / max(((residual_maker @ residual_maker.T) ** 2).sum(), 1e-300)

    def _weights(self, at: Floats) -> tuple[Floats, Floats]:
        """The weight of a row of each bin in the fit at each place, and of a row at that very place."""
        u = self._centres - at[:, None]
        u /= self._bandwidths(at)[:, None]
        u.clip(-1, 1, out=u)
        square = u * u
        kernel = 1 - square * np.abs(u)
        kernel *= kernel * kernel
        moments, term = np.empty((5, len(at))), kernel.copy()
        for power in range(5):
            moments[power] = term @ self._counts
            term *= u
        a, b, c = _intercept_weights(moments)
        return kernel * (a[:, None] + b[:, None] * u + c[:, None] * square), a

    def _bandwidths(self, at: Floats) -> Floats:
        """The distance from each place to the furthest of its nearest rows."""
        centres, n = self._centres, len(self._x)
        wanted, ends = min(max(int(n * self._span + 1e-5), 1), n), self._counts.cumsum()
        # The narrowest window starts at some bin and reaches just far enough to hold the rows wanted.
        last = np.searchsorted(ends, ends - self._counts + wanted)
        starts, stops = centres[last < len(centres)], centres[last[last < len(centres)]]
        reach = np.maximum(at[:, None] - starts, stops - at[:, None]).min(axis=1)
        # Where ties fill the window R has no fit; the tied rows' own mean is the limit.
        return np.maximum(reach * np.sqrt(max(self._span, 1)), 1e-9 * np.diff(centres).min(initial=np.ptp(centres)))


def _intercept_weights(moments: Floats) -> Floats:
    """The first row of the inverse moment matrix, of the highest degree up to 2 that the neighbours support."""
    with np.errstate(all="ignore"):
        m1, m2, m3, m4 = moments[1:] / moments[0]
        variance = m2 - m1**2
        slope = (m3 - m1 * m2) / variance
        rest = m4 - m2**2 - slope**2 * variance
        linear = variance > 1e-11 * m2
        quadratic = linear & (rest > 1e-11 * m4)
        c = np.where(quadratic, (slope * m1 - m2) / rest, 0)
        b = np.where(linear, -m1 / variance - np.where(quadratic, c * slope, 0), 0)
        return np.array([1 - b * m1 - c * m2, b, c]) / np.where(moments[0] > 0, moments[0], np.nan)


def _ties(x: Floats) -> Ints:
    """Number the distinct values. Fitted values that differ only by rounding count as one."""
    values, codes = np.unique(x, return_inverse=True)
    return np.concatenate([[0], np.cumsum(np.diff(values) > 1e-13 * (values[-1] - values[0]))])[codes]


def _bin(x: Floats, low: float, high: float) -> NDArray[np.uint16]:
    """Equal bins over the bulk of x, and widening ones over far values, which so cannot make the rest coarse."""
    sample = sorted_sample(x)
    lower, upper = sample[len(sample) // 8], sample[-1 - len(sample) // 8]
    width = upper - lower if upper - lower > 1e-9 * (sample[-1] - sample[0]) else sample[-1] - sample[0] or high - low
    start, stop = max(low, lower - 1.5 * width), min(high, upper + 1.5 * width)
    scale = _BINS / (stop - start)

    def beyond(bins: Floats) -> Floats:
        return _TAIL_BINS_A_DOUBLING * np.log2(1 + bins / _TAIL_BINS_A_DOUBLING / 1.5)

    # The odd fraction keeps round values off the edges, where rounding error would split their ties.
    below = np.ceil(beyond(np.array((start - low) * scale))) + 0.381966
    codes = np.empty(len(x), np.uint16)
    for rows in row_blocks(len(x), 2):
        position = x[rows] - start
        position *= scale
        if len(far := np.flatnonzero((position < 0) | (position > _BINS))):
            edge = position[far].clip(0, _BINS)
            position[far] = edge + np.copysign(beyond(abs(position[far] - edge)), position[far])
        position += below
        codes[rows] = position
    return codes
