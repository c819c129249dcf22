"""The shape of the residuals."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import qq_plot, valued_names
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import Boxes, QuantilePlot


@dataclass(frozen=True)
class Histogram:
    edges: Floats
    heights: Floats
    grid: Floats
    density: Floats
    normal: Floats
    """The normal density with the same mean and variance."""
    left_out: int
    """How many far values lie beyond the bars."""


def normality(y: Axis, named: Mapping[int, str], quantiles: QuantilePlot, bars: Histogram, box: Boxes) -> bytes:
    names = valued_names(y, named)
    box_panel = Panel(Axis.categories([""]), y, "Box plot", size=(style.PANEL[0] // 2, style.PANEL[1]))
    box_panel.boxes(box)
    box_panel.cases(0, [value for value, _ in names], [name for _, name in names])
    panels = [qq_plot(quantiles, y, "Normal Q-Q", names), _histogram(bars, y.label), box_panel]
    hint = "Ideal: points along the line and mostly inside the envelope; one symmetric bell; a balanced box."
    return figure("Normality of the residuals", hint, panels)


def _histogram(bars: Histogram, label: str) -> Panel:
    top = np.fmax.reduce(np.concatenate([bars.heights, bars.density, bars.normal]))
    panel = Panel(Axis(bars.edges, label), Axis((), "Density", limits=(0, 1.05 * top)), "Histogram")
    filled = bars.heights > 0
    panel.bars(bars.edges[:-1][filled], 0, bars.edges[1:][filled], bars.heights[filled], style.DATA, 0.25, style.DATA)
    panel.line(bars.grid, bars.normal, style.INK, style.THIN_LINE, dashed=True)
    panel.line(bars.grid, bars.density)
    panel.legend("density", style.SMOOTH, "line")
    panel.legend("normal", style.INK, "dashed")
    if bars.left_out:
        panel.legend(f"{bars.left_out:,} beyond the axis", mark="none")
    return panel
