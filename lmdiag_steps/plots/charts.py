"""The kinds of panel that the figures of a fit share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Canvas
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import Boxes, QuantilePlot
from lmdiag_steps.stats.loess import Curve

UNDEFINED = "These values are undefined for this fit: it has too few rows, or no error."
_SPIKES_UP_TO = 150  # cases


@dataclass(frozen=True)
class Cloud:
    """The values of one axis against those of another, with what was computed from them."""

    x: Axis
    y: Axis
    named: Mapping[int, str] = field(default_factory=dict)
    """The cases to label, by position, the most extreme first."""
    curve: Curve | None = None
    boxes: Boxes | None = None
    """Drawn in place of the points, where x is a factor."""
    title: str = ""

    @property
    def is_empty(self) -> bool:
        return math.isnan(self.x.extent[0]) or math.isnan(self.y.extent[0])


def smooth_entry() -> Canvas:
    return key.entry("LOESS", style.SMOOTH, "line")


def scatter(
    cloud: Cloud,
    title: str = "",
    *,
    level: float | None = 0,
    slope: float | None = None,
    limits: Sequence[float] = (),
    spikes: bool = False,
) -> Panel:
    """With a dashed line at `level`, or a line of some `slope` through it. Cases beyond `limits` are marked."""
    if cloud.is_empty:
        return Panel.note(UNDEFINED, title or cloud.title)
    panel = Panel(cloud.x, cloud.y, title or cloud.title)
    if spikes and level is not None and len(cloud.x.values) <= _SPIKES_UP_TO:
        panel.segments(cloud.x.values, level, cloud.x.values, cloud.y.values, style.GREY, 1)
    if cloud.boxes:
        panel.boxes(cloud.boxes)
    else:
        _points(panel, cloud, limits)
    if level is not None and slope is not None:
        panel.abline(level, slope)
    elif level is not None:
        panel.hline(level)
    for limit in limits:
        panel.hline(limit, style.FLAGGED)
    if cloud.curve:
        draw_curves(panel, [(cloud.curve, style.SMOOTH)])
    cases = list(cloud.named)
    panel.cases(cloud.x.values[cases], cloud.y.values[cases], list(cloud.named.values()))
    return panel


def _points(panel: Panel, cloud: Cloud, limits: Sequence[float]) -> None:
    x, y = cloud.x.values, cloud.y.values
    # In a density, the lines alone show which side a case is on.
    if not limits or len(y) > style.DENSITY_FROM:
        panel.points(x, y)
        return
    beyond = (y > max(limits)) | (y < min(limits) if len(limits) > 1 else False)
    radius, opacity = style.point_look(len(y))
    panel.points(x[~beyond], y[~beyond], radius=radius, opacity=opacity)
    panel.points(x[beyond], y[beyond], style.FLAGGED, radius=radius, opacity=0.85)


def draw_curves(panel: Panel, curves: Sequence[tuple[Curve, Colour]]) -> None:
    for curve, colour in curves:
        if curve.margin is not None:
            panel.band(curve.x, curve.drawn - curve.margin, curve.drawn + curve.margin, colour)
    for curve, colour in curves:
        panel.line(curve.x, curve.drawn, colour)


def index_plot(cloud: Cloud, title: str = "", *, level: float = 0, limits: Sequence[float] = ()) -> Panel:
    """A measure for each case, which hangs from `level` on a spike where cases are few."""
    panel = scatter(cloud, title, level=level, limits=limits, spikes=True)
    if limits and not cloud.is_empty:
        shown = text.number(limits[-1] - level)
        shown = shown if len(limits) == 1 else f"{text.number(level)} ± {shown}" if level else f"±{shown}"
        reached = any(cloud.y.covers(limit) for limit in limits)
        panel.legend(f"flagged beyond {shown}{'' if reached else ' (off the scale)'}", style.FLAGGED, "dashed")
    return panel


def _name_ranked(panel: Panel, theoretical: Floats, sample: Floats, named: Sequence[tuple[float, str]]) -> None:
    """Label cases by their value. Tied ones take neighbouring ranks, from the outside in."""
    ranks: dict[int, str] = {}
    for value, name in named:
        tied = np.flatnonzero(sample == value).tolist()
        free = [rank for rank in (tied[::-1] if value > 0 else tied) if rank not in ranks]
        if free:
            ranks[free[0]] = name
    panel.cases(theoretical[list(ranks)], sample[list(ranks)], list(ranks.values()))


def qq_plot(
    quantiles: QuantilePlot | None, y: Axis, title: str, named: Sequence[tuple[float, str]] = (), envelope: bool = True
) -> Panel:
    if quantiles is None:
        return Panel.note(UNDEFINED, title)
    z = quantiles.theoretical
    panel = Panel(Axis(z, "Normal quantile"), y, title)
    if envelope:
        # The envelope is smooth, so some of its points draw it.
        some = np.unique(np.searchsorted(z, np.linspace(z[0], z[-1], 60)).clip(max=len(z) - 1))
        line, margin = quantiles.intercept + quantiles.slope * z[some], quantiles.margin[some]
        panel.band(z[some], line - margin, line + margin)
        panel.legend("quartile line", style.SMOOTH, "line")
        panel.legend("pointwise 95% envelope", style.SMOOTH, "band")
    panel.abline(quantiles.intercept, quantiles.slope, style.SMOOTH)
    panel.points(z, quantiles.sample)
    _name_ranked(panel, z, quantiles.sample, named)
    return panel


def half_normal_plot(quantiles: tuple[Floats, Floats], cloud: Cloud, title: str) -> Panel:
    """`cloud` is the index plot of the same values."""
    z, sample = quantiles
    if not len(z):
        return Panel.note(UNDEFINED, title)
    panel = Panel(Axis(z, "Half-normal quantile", include=[0]), cloud.y, title)
    panel.points(z, sample)
    _name_ranked(panel, z, sample, valued_names(cloud.y, cloud.named))
    return panel


def valued_names(axis: Axis, named: Mapping[int, str]) -> list[tuple[float, str]]:
    return [(float(axis.values[case]), name) for case, name in named.items()]
