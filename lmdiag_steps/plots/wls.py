"""The declared fit beside the reweighted one. Pairs come in that order."""

from collections.abc import Iterable, Sequence

import numpy as np

from lmdiag_steps.plots import key, style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Canvas
from lmdiag_steps.plots.charts import draw_curves, qq_plot
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import QuantilePlot
from lmdiag_steps.stats.loess import Curve

FITS = ("declared", "reweighted")
_COLOURS = (style.BLUE, style.VERMILION)


def _legend() -> list[Canvas]:
    return [key.entry(f"{name} fit", colour, "line") for name, colour in zip(FITS, _COLOURS, strict=True)]


def spread_curves(pairs: Iterable[tuple[str, Axis, Sequence[Curve | None]]], label: str, page: str) -> bytes:
    """A title, an x axis and the two fits' curves for each panel. Over a factor, a curve is its levels' means."""

    def panel_of(title: str, x: Axis, curves: Sequence[Curve | None]) -> Panel:
        drawn = [(curve, colour) for curve, colour in zip(curves, _COLOURS, strict=True) if curve]
        if not drawn:
            return Panel.note("There are too few rows, or distinct values, to smooth.", title)
        y = Axis(np.concatenate([curve.drawn for curve, _ in drawn]), label, include=[0.5, 1.15])
        panel = Panel(x, y, title)
        if not x.is_categorical:
            draw_curves(panel, drawn)
            return panel
        for (curve, colour), shift in zip(drawn, (-0.08, 0.08), strict=True):
            at, margin = curve.x + shift, 0 if curve.margin is None else curve.margin
            panel.segments(at, curve.fit - margin, at, curve.fit + margin, colour)
            panel.points(at, curve.fit, colour)
        return panel

    hint = "Ideal: the reweighted fit's smooths are more level. Bands and bars are pointwise 95% intervals."
    panels = (panel_of(*pair) for pair in pairs)
    return figure(f"Spread before and after reweighting{page}", hint, panels, legend=_legend())


def quantile_plots(pair: Sequence[QuantilePlot | None]) -> bytes:
    y = Axis([end for plot in pair if plot for end in plot.sample[[0, -1]]], "Standardized residual")
    panels = [qq_plot(plot, y, f"{name.capitalize()} fit") for plot, name in zip(pair, FITS, strict=True)]
    return figure("Normal Q-Q before and after reweighting", "Ideal: reweighting leaves the tails no heavier.", panels)


def coefficients(intervals: Iterable[tuple[str, Floats]], page: str) -> bytes:
    """Each coefficient's name, and its estimate, lower and upper limit as rows with a column for each fit."""
    y = Axis.categories(FITS)

    def panel_of(name: str, values: Floats) -> Panel:
        panel = Panel(Axis(values), y, name, size=(style.PANEL[0] * 3 // 4, 56))
        panel.vline(0)
        for at, ((estimate, low, high), colour) in enumerate(zip(values.T, _COLOURS, strict=True)):
            panel.segments(low, at, high, at, colour, style.LINE)
            panel.points(estimate, at, colour, radius=4.5, opacity=1)
        return panel

    hint = "Ideal: the estimates agree. A large shift points to a wrong form, not just to unequal spread."
    legend = [key.entry("estimate and classical 95% interval, each in its own units", mark="none")]
    panels = (panel_of(*interval) for interval in intervals)
    return figure(f"Coefficients before and after reweighting{page}", hint, panels, legend=legend)
