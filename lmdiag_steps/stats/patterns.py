"""Statistics that are drawn, or that choose what to draw; none is judged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.loess import Curve

_SLICES = 8


def adjusted_column(fit: LinearFit, position: int) -> Floats:
    """The x of an added-variable plot: what the other columns of the whitened design leave unexplained of one.

    Its y is the whitened residuals plus the coefficient times this (Mosteller and Tukey, 1977).
    """
    error = fit.unscaled_errors[position]
    return fit.q @ (fit.r_inverse[position] / error / error)


def autocorrelations(values: Floats, clusters: Ints | None = None) -> tuple[Floats, Floats]:
    """R's `acf` from lag 1, with its number of lags; and the number of values that each rests on."""
    centred = values - values.mean()
    lags = range(1, min(int(10 * np.log10(len(values))), len(values) - 1) + 1)
    if clusters is None:
        products = np.array([centred[lag:] @ centred[:-lag] for lag in lags])
        return products / (centred @ centred or np.nan), np.full(len(lags), float(len(values)))
    lags = lags[: max(np.bincount(clusters).max() - 1, 1)]
    found = np.array([paired_correlation(centred, clusters[lag:] == clusters[:-lag]) for lag in lags]).reshape(-1, 2)
    return found[:, 0], found[:, 1]


def paired_correlation(values: Floats, linked: NDArray[np.bool_]) -> tuple[float, int]:
    """Of the `linked` values with those a fixed lag later, and their number. `acf` would shrink it in short series."""
    earlier, later = values[: len(linked)][linked], values[-len(linked) :][linked]
    return float(earlier @ later / (np.sqrt((earlier @ earlier) * (later @ later)) or np.nan)), len(earlier)


class GroupMeans(NamedTuple):
    groups: Ints
    """Those that have a finite value."""
    counts: Ints
    means: Floats
    variance: float
    """Of all the values."""


def group_means(values: Floats, codes: Ints) -> GroupMeans:
    known = np.isfinite(values)
    if not known.all():
        values, codes = values[known], codes[known]
    counts = np.bincount(codes)
    groups = np.flatnonzero(counts)
    means = np.bincount(codes, values)[groups] / counts[groups]
    return GroupMeans(groups, counts[groups], means, float(values.var()) if len(values) else np.nan)


def straight_line(x: Floats, y: Floats, ends: tuple[float, float]) -> Curve | None:
    """By least squares, through the finite values."""
    x, y = x[known := np.isfinite(y)], y[known]
    if len(x) < 2 or not np.ptp(x):
        return None
    centred, at = x - x.mean(), np.array(ends)
    return Curve(at, y.mean() + (at - x.mean()) * (centred @ y) / (centred @ centred))


def pattern_strength(x: Floats, y: Floats, is_factor: bool) -> float:
    """How much the mean of y differs between the levels or slices of x, as a rough z score."""
    codes = x.astype(np.intp) if is_factor else np.searchsorted(np.sort(x)[:: len(x) // _SLICES + 1], x)
    _, counts, means, variance = group_means(y, codes)
    df = len(counts) - 1
    if df < 1 or not variance > 0:
        return 0.0
    between = counts @ (means - counts @ means / counts.sum()) ** 2 / variance
    return float((between - df) / np.sqrt(2 * df))
