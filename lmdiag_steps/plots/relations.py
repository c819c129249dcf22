"""The variables against each other, the fitted curves over them, and the hat matrix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Shape
from lmdiag_steps.plots.charts import Cloud, draw_curves, scatter, smooth_entry
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.loess import Curve

_SHAPES: tuple[Shape, ...] = ("disc", "up", "square", "diamond")
_PRINTED_UP_TO = 16  # rows of a hat matrix

Pair = tuple[int, int]


def pairs(
    axes: Sequence[Axis], curves: Mapping[Pair, Curve | None], correlations: Mapping[Pair, float], part: str
) -> bytes:
    """Curves and correlations are keyed by the positions of x and y, the earlier first."""
    count = len(axes) - 1
    side = min(style.PAIRS_SIDE // count, 400)
    radius, opacity = style.point_look(len(axes[0].values) * (1 + (side < 250)))

    def panel_of(across: int, down: int) -> Panel:
        x, y = axes[across], axes[down]
        panel = Panel(x, y, size=(side, side * 4 // 5), hide="x" * (down < count) + "y" * (across > 0))
        panel.points(x.values, y.values, radius=radius, opacity=opacity)
        if curve := curves.get((across, down)):
            panel.line(curve.x, curve.drawn)
        if not np.isnan(correlation := correlations.get((across, down), np.nan)):
            panel.legend(f"r = {correlation:z.2f}".replace("-", "−"), mark="none")
        panel.frame.pinned = 0  # said once, in the figure's legend
        return panel

    panels = (panel_of(a, d) if a < d else None for d in range(1, count + 1) for a in range(count))
    legend = [smooth_entry()] * any(curves.values())
    if any(axis.has_far_values for axis in axes):
        legend.append(key.entry("far values, drawn at the edge", style.PINNED, "right"))
    hint = "The last row is the response. Look for curves there, and for predictors that move together above it."
    return figure(f"Pairs{part}", hint, panels, columns=count, legend=legend, gap=8)


def by_factor(clouds: Iterable[Cloud], part: str) -> bytes:
    hint = "Not adjusted for other terms. Compare the levels' medians, and their spreads."
    return figure(f"The response by factor{part}", hint, (scatter(cloud, level=None) for cloud in clouds))


class Groups(NamedTuple):
    title: str
    x: Axis
    y: Axis
    factor: Axis
    rows: Ints
    """Those to draw."""
    curves: Sequence[Curve | None]
    """One for each level."""


def by_group(panels: Iterable[Groups], columns: int, drawn: int, n: int) -> bytes:
    radius, opacity = style.point_look(drawn)

    def panel_of(groups: Groups) -> Panel:
        panel = Panel(groups.x, groups.y, groups.title)
        levels = (groups.factor.fixed_ticks or {}).items()
        for (level, name), colour, shape in zip(levels, style.SERIES, cycle(_SHAPES), strict=False):
            rows = groups.rows[groups.factor.values[groups.rows] == level]
            x, y = groups.x.values[rows], groups.y.values[rows]
            panel.points(x, y, colour, radius=radius, opacity=opacity, shape=shape)
            panel.legend(name, colour, shape)
        draw_curves(panel, [(c, colour) for c, colour in zip(groups.curves, style.SERIES, strict=False) if c])
        return panel

    hint = "Smooths that are not parallel suggest an interaction."
    hint += f" The points are {drawn:,} random rows; the smooths use all {n:,}." * (drawn < n)
    return figure("The response within groups", hint, map(panel_of, panels), columns=columns)


def effects(clouds: Iterable[tuple[Cloud, bool]], held: str, part: str) -> bytes:
    """Each cloud has the fitted curve, and comes with whether that exists only at separate values."""

    def panel_of(cloud: Cloud, is_discrete: bool) -> Panel:
        curve = cloud.curve
        assert curve is not None and curve.margin is not None
        low, high = curve.fit - curve.margin, curve.fit + curve.margin
        (first, last), ends = cloud.y.extent, np.concatenate([low, curve.fit, high])
        # The curve may widen the axis, but must not squash the data.
        ends = ends[np.isfinite(ends)].clip(first - (last - first) / 2, last + (last - first) / 2)
        panel = Panel(cloud.x, Axis(np.concatenate([[first, last], ends]), cloud.y.label), cloud.title)
        panel.points(cloud.x.values, cloud.y.values, style.GREY if is_discrete else style.DATA)
        if is_discrete:
            panel.segments(curve.x, low, curve.x, high, style.SMOOTH, style.LINE)
            panel.points(curve.x, curve.fit, style.SMOOTH, radius=4.4, opacity=1, shape="diamond")
        else:
            draw_curves(panel, [(curve, style.SMOOTH)])
        return panel

    hint = "Ideal: the curve runs through the middle of the points."
    if held:
        hint = f"A curve holds the other predictors fixed ({held}). The points are the raw data, so may stray."
    legend = [key.entry("fitted mean", style.SMOOTH, "line"), key.entry("classical 95% interval", style.SMOOTH, "band")]
    return figure(f"The fit over the data{part}", hint, (panel_of(*cloud) for cloud in clouds), legend=legend)


class Coplot(NamedTuple):
    x: Axis
    y: Axis
    given: Axis
    intervals: Floats
    slices: Iterable[tuple[Floats, Floats, Curve | None]]
    """The x, y and smooth of the rows in each interval."""


def range_ends(low: float, high: float, digits: int = 3) -> tuple[str, str]:
    """With more digits for a range that is narrow beside its distance from 0, as one of years or latitudes is."""
    if high > low:
        digits = min(max(digits, int(np.log10(max(-low, high) / (high - low))) + 3), 15)
    return text.number(low, digits), text.number(high, digits)


def coplot(plot: Coplot) -> bytes:
    width = 260

    def panels() -> Iterator[Panel]:
        for low, high in plot.intervals:
            title = "" if plot.given.dates else " to ".join(range_ends(low, high, 4))
            strip = Panel(plot.given, Axis(limits=(0, 1), ticks={}), title, size=(width, 16))
            strip.bars(low, 0, high, 1, style.GREEN, 0.5)
            yield strip
        for i, (x, y, curve) in enumerate(plot.slices):
            panel = Panel(plot.x, plot.y, size=(width, 270), hide="y" * bool(i))
            panel.points(x, y)
            if curve:
                panel.line(curve.x, curve.drawn)
            yield panel

    title = f"{plot.y.label} against {plot.x.label}, given {plot.given.label}"
    hint = "Each panel has the rows in the green interval. A slope or shape that changes suggests an interaction."
    return figure(title, hint, panels(), columns=len(plot.intervals), gap=14)


def hat_matrix(hat: Floats, names: Sequence[str]) -> bytes:
    n, limit = len(hat), float(np.abs(hat).max()) or 1
    side = max(n * (44 if n <= _PRINTED_UP_TO else 16), 300)
    x, y = Axis.categories(names, "Observed response of case"), Axis.categories(names, "Fitted value of case")
    panel = Panel(x, y, size=(side, side))
    panel.image(hat, (-limit, limit), style.DIVERGING, label="Weight")
    for (row, column), value in np.ndenumerate(hat) if n <= _PRINTED_UP_TO else ():
        panel.text(column, row, f"{value:z.2f}".replace("-", "−"))
    hint = "The weight of each response in each fitted value. Ideal: nothing on the diagonal, the leverages, is near 1."
    return figure("The hat matrix", hint, [panel])
