"""The distribution of each variable, and samples of known shapes to compare residuals with."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.distribution import Boxes, QuantilePlot

_SIZE = 360, 210
_SMALL = 260, 190


def variables(panels: Iterable[Panel], part: str) -> bytes:
    """Three panels for each variable."""
    hint = "Look for skew, gaps and impossible values. A linear model needs none of its variables to be normal."
    return figure(f"Each variable{part}", hint, panels, columns=3)


def box(name: str, axis: Axis, boxes: Boxes) -> Panel:
    panel = Panel(Axis.categories([""]), axis, name, size=(170, _SIZE[1]))
    panel.boxes(boxes)
    return panel


def quantiles(
    axis: Axis, plot: QuantilePlot, title: str = "", size: tuple[int, int] = _SIZE, colour: Colour = style.DATA
) -> Panel:
    panel = Panel(Axis(plot.theoretical, "Normal quantile"), axis, title, size=size)
    panel.abline(plot.intercept, plot.slope)
    panel.points(plot.theoretical, plot.sample, colour)
    return panel


def histogram(axis: Axis, edges: Floats, heights: Floats, grid: Floats, density: Floats) -> Panel:
    y = Axis((), "Density", limits=(0, 1.05 * max(heights.max(), density.max())))
    panel = Panel(Axis(edges, axis.label, dates=axis.dates), y, size=_SIZE)
    filled = heights > 0
    panel.bars(edges[:-1][filled], 0, edges[1:][filled], heights[filled], style.DATA, 0.25, style.DATA)
    panel.line(grid, density)
    if axis.has_far_values:
        panel.legend("far values lie beyond the axis", mark="none")
    return panel


def level_counts(factors: Iterable[tuple[str, Axis, Ints]], part: str) -> bytes:
    def panel_of(name: str, axis: Axis, counts: Ints) -> Panel:
        panel = Panel(axis, Axis((), "Rows", limits=(0, 1.05 * counts.max()), whole=True), name, size=_SIZE)
        at = np.arange(len(counts))
        panel.bars(at - 0.35, 0, at + 0.35, counts, style.DATA, 0.25, style.DATA)
        return panel

    hint = "Look for levels with few rows: their estimates rest on those alone."
    return figure(f"Rows at each level{part}", hint, (panel_of(*factor) for factor in factors))


def _sample(plot: QuantilePlot, title: str, label: str = "", colour: Colour = style.DATA) -> Panel:
    return quantiles(Axis(plot.sample, label), plot, title, _SMALL, colour)


def among_normal_samples(residuals: QuantilePlot, simulated: Sequence[QuantilePlot], n: int) -> bytes:
    y = Axis(np.concatenate([plot.sample[[0, -1]] for plot in (residuals, *simulated)]))
    panels = [quantiles(y, plot, "Simulated", _SMALL) for plot in simulated]
    panels.insert(len(panels) // 2, quantiles(y, residuals, "Standardized residuals", _SMALL, style.FLAGGED))
    hint = "Ideal: the residuals bend away from their line no more than the simulated samples do."
    return figure(f"The residuals among normal samples of {n:,}", hint, panels)


class Shape(NamedTuple):
    name: str
    density: Floats
    samples: Sequence[QuantilePlot]


def reference_shapes(grid: Floats, normal: Floats, shapes: Sequence[Shape], n: int) -> bytes:
    """A column for each shape: its density on the `grid`, and its samples."""
    panels = []
    for shape in shapes:
        panels.append(Panel(Axis(grid), Axis((), "Density", limits=(0, 0.7)), shape.name, size=_SMALL))
        panels[-1].line(grid, normal, style.INK, style.THIN_LINE, dashed=True)
        panels[-1].line(grid, shape.density)
        panels[-1].legend("normal", style.INK, "dashed")
    panels += [_sample(plot, "", "Sample") for row in zip(*(s.samples for s in shapes), strict=True) for plot in row]
    hint = "For reference only: simulated samples show how each departure from normality bends a Q-Q plot."
    return figure(f"Samples of {n:,} that are not normal", hint, panels, columns=len(shapes))
