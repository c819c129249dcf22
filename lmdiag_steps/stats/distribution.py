"""The shape of a sample, for display: Q-Q and half-normal quantiles, histogram, density and box plots.

Functions that take `ordered` want finite values in rising order, as `in_order` gives them, so one sort serves all.
"""

from dataclasses import dataclass

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints

_TAIL = 1_000  # order statistics kept at each end of a long sample, and between the ends
_MOST_BARS = 60
_MOST_PLACES = 50 * _MOST_BARS  # with 50 values to a bar, one more or less does not show


def in_order(values: Floats) -> Floats:
    ordered = np.sort(values)
    return ordered[np.searchsorted(ordered, -np.inf, "right") : np.searchsorted(ordered, np.inf)]


def quantiles(ordered: Floats, probabilities: list[float]) -> Floats:
    """R's default quantiles (type 7)."""
    position = np.multiply(probabilities, len(ordered) - 1)
    below, above = ordered[np.floor(position).astype(int)], ordered[np.ceil(position).astype(int)]
    return below + position % 1 * (above - below)


def _normal_quantiles(probabilities: Floats) -> Floats:
    from scipy.special import ndtri  # the drawing layer needs only this module's types

    return ndtri(probabilities)


def _shown_ranks(n: int) -> Ints:
    """From 0. The middle of a long sample is a solid line, which a share of its points draws just as well."""
    if n <= 5 * _TAIL:
        return np.arange(n)
    half = np.unique(np.concatenate([np.arange(_TAIL), np.geomspace(_TAIL, n // 2 - 1, _TAIL).astype(np.intp)]))
    return np.concatenate([half, n - 1 - half[::-1]])


@dataclass(frozen=True)
class QuantilePlot:
    theoretical: Floats
    sample: Floats
    intercept: float
    slope: float
    """Of the line through the quartiles."""
    margin: Floats
    """Half the height of the pointwise 95% envelope around that line."""


def normal_quantiles(ordered: Floats) -> QuantilePlot:
    """R's `qqnorm` and `qqline`, with the envelope of `car::qqPlot` (Fox, Applied Regression Analysis, section 3.1.3).

    The envelope is pointwise: one point in twenty of a normal sample may lie outside it.
    """
    n, ranks = len(ordered), _shown_ranks(len(ordered))
    shift = 3 / 8 if n <= 10 else 1 / 2
    p = (ranks + 1 - shift) / (n + 1 - 2 * shift)
    z, (z_quartile, z_limit) = _normal_quantiles(p), _normal_quantiles(np.array([0.75, 0.975]))
    lower, upper = quantiles(ordered, [0.25, 0.75])
    slope = (upper - lower) / (2 * z_quartile)
    error = slope * np.sqrt(2 * np.pi * p * (1 - p) / n) * np.exp(z**2 / 2)
    return QuantilePlot(z, ordered[ranks], (lower + upper) / 2, slope, z_limit * error)


def half_normal_quantiles(ordered: Floats) -> tuple[Floats, Floats]:
    """The theoretical and sample quantiles of `faraway::halfnorm`, for values that are not negative."""
    n, ranks = len(ordered), _shown_ranks(len(ordered))
    return _normal_quantiles((n + ranks + 1) / (2 * n + 1)), ordered[ranks]


def histogram(ordered: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    """Edges and densities that cover two limits, with Freedman and Diaconis's width but at least Sturges's bars.

    Evenly spaced values, such as ages, get the same number to each bar. Otherwise the bars would show false peaks.
    """
    n, (lower, upper) = len(ordered), quantiles(ordered, [0.25, 0.75])
    within = ordered[np.searchsorted(ordered, low) : np.searchsorted(ordered, high, "right")]
    by_spread = (high - low) * n ** (1 / 3) / (2 * (upper - lower)) if upper > lower else 0
    bars = int(np.ceil(min(max(by_spread, np.log2(n) + 1), _MOST_BARS)))
    if high <= low:
        edges = low + np.linspace(-0.5, 0.5, 10) * max(1, 1e-9 * abs(low))
    elif spacing := _spacing(within):
        places = round((within[-1] - within[0]) / spacing) + 1
        each = -(-places // bars)
        edges = within[0] + spacing * (np.arange(0, places + each, each) - 0.5)
    else:
        edges = np.linspace(low, high, bars + 1)
    below = np.searchsorted(within, edges, "right")
    below[0] = 0
    return edges, np.diff(below) / (n * (edges[-1] - edges[0]) / (len(edges) - 1))


def _spacing(ordered: Floats) -> float:
    """The step of which every gap between values is a multiple. 0 if there is none, or it is too fine to show."""
    rises = ordered[1:] > ordered[:-1]
    if not 0 < np.count_nonzero(rises) <= _MOST_PLACES:
        return 0
    gaps = ordered[1:][rises] - ordered[:-1][rises]
    if gaps.sum() > _MOST_PLACES * gaps.min():
        return 0
    steps = gaps / gaps.min()
    return float(gaps.sum() / steps.round().sum()) if np.abs(steps - steps.round()).max() < 1e-6 else 0


def kernel_density(ordered: Floats, at: Floats) -> Floats:
    """R's `density`: a Gaussian kernel with Silverman's bandwidth (`bw.nrd0`), on bins a tenth of it wide."""
    n, (lower, upper) = len(ordered), quantiles(ordered, [0.25, 0.75])
    deviation = float(ordered.std(ddof=1)) if ordered[-1] > ordered[0] else 0  # of a constant, it is rounding
    bandwidth = 0.9 * (min(deviation, (upper - lower) / 1.34) or deviation or abs(ordered[0]) or 1) * n**-0.2
    # Each place gets its own bins, so that far values cannot make them coarse.
    edges = np.searchsorted(ordered, at[:, None] + bandwidth * np.linspace(-4.5, 4.5, 91))
    middles = ordered.take((edges[:, 1:] + edges[:, :-1]) // 2, mode="clip")
    kernel = np.exp(-(((middles - at[:, None]) / bandwidth).clip(-5, 5) ** 2) / 2)
    return np.vecdot(np.diff(edges, axis=1), kernel) / (n * bandwidth * np.sqrt(2 * np.pi))


def normal_density(values: Floats, at: Floats) -> Floats:
    """With the mean and standard deviation of the values; NaN if they do not vary."""
    deviation = values.std() if np.ptp(values) else np.nan
    return np.exp(-(((at - values.mean()) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))


@dataclass(frozen=True)
class Boxes:
    """Tukey's box plots, as R's `boxplot.stats` gives them: one value a group, NaN for an empty one."""

    count: Ints
    low: Floats
    lower_hinge: Floats
    median: Floats
    upper_hinge: Floats
    high: Floats
    outside_group: Ints
    outside_value: Floats
    """The values beyond the whiskers."""


def box_statistics(values: Floats, codes: Ints | None = None, groups: int = 1) -> Boxes:
    """`codes` number each value's group from 0."""
    if codes is None:
        samples = [values]
    else:
        # numpy sorts narrow integers in linear time.
        order = np.argsort(codes.astype(np.min_scalar_type(groups)), kind="stable")
        samples = np.split(values[order], np.bincount(codes, minlength=groups).cumsum()[:-1])
    counts, five, outside = np.zeros(groups, np.intp), np.full((5, groups), np.nan), []
    for group, ordered in enumerate(map(in_order, samples)):
        n = counts[group] = len(ordered)
        first = last = 0
        if n:
            depth = (n + 3) // 2 / 2 - 1
            ranks = np.array([depth, (n - 1) / 2, n - 1 - depth])
            lower, median, upper = (ordered[np.floor(ranks).astype(int)] + ordered[np.ceil(ranks).astype(int)]) / 2
            first = int(np.searchsorted(ordered, lower - 1.5 * (upper - lower)))
            last = int(np.searchsorted(ordered, upper + 1.5 * (upper - lower), "right"))
            five[:, group] = ordered[first], lower, median, upper, ordered[last - 1]
        outside.append(np.concatenate([ordered[:first], ordered[last:]]))
    outside_group = np.repeat(np.arange(groups), [len(part) for part in outside])
    return Boxes(counts, five[0], five[1], five[2], five[3], five[4], outside_group, np.concatenate(outside))
