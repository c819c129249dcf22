"""Residuals against fitted values, rows and predictors, and R's six `plot.lm` panels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, index_plot, qq_plot, scatter, smooth_entry, valued_names
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.distribution import QuantilePlot

_LONE_CASES = 5
_COOK_CONTOURS = (0.5, 1)


@dataclass(frozen=True)
class Overview:
    raw: Cloud
    standardized: Cloud
    quantiles: QuantilePlot | None
    spread: Cloud
    cook: Cloud
    by_leverage: Cloud
    cook_by_leverage: Cloud
    """Against h / (1 - h)."""
    k: int
    note: str


def overview(parts: Overview) -> bytes:
    named = valued_names(parts.standardized.y, parts.standardized.named)
    panels = [
        scatter(parts.raw, "Residuals against fitted"),
        qq_plot(parts.quantiles, parts.standardized.y, "Normal Q-Q", named, envelope=False),
        scatter(parts.spread, "Scale-location", level=None),
        index_plot(parts.cook, "Cook's distance"),
        _with_cook_contours(parts.by_leverage, parts.k),
        _with_residual_contours(parts.cook_by_leverage, parts.k),
    ]
    hint = "Ideal: level smooths, Q-Q points on the line, and no case far from the rest or beyond a Cook contour."
    return figure("Overview", hint + parts.note, panels, legend=[smooth_entry()])


def _smoothed_in_the_crowd(cloud: Cloud) -> Cloud:
    """Leverages thin out to the right, where a local quadratic swings wildly between lone cases."""
    if cloud.curve is None or cloud.is_empty or len(cloud.x.values) <= _LONE_CASES:
        return cloud
    end = np.nanquantile(cloud.x.values, 1 - _LONE_CASES / len(cloud.x.values))
    return replace(cloud, curve=replace(cloud.curve, fit=np.where(cloud.curve.x <= end, cloud.curve.fit, np.nan)))


def _with_cook_contours(cloud: Cloud, k: int) -> Panel:
    panel = scatter(_smoothed_in_the_crowd(cloud), "Residuals against leverage")
    if cloud.is_empty:
        return panel
    hat = np.linspace(1e-3, 1, 60) * min(cloud.x.high, 0.999)
    reached = False
    for distance in _COOK_CONTOURS:
        for sign in (1, -1):
            residual = sign * np.sqrt(distance * k * (1 - hat) / hat)
            if cloud.y.covers(residual[-1]):
                reached = True
                panel.line(hat, residual, style.INK, style.THIN_LINE, dashed=True)
    panel.legend(f"Cook's distance 0.5 {'(inner) and 1' if reached else 'and 1 (off the scale)'}", style.INK, "dashed")
    return panel


def _with_residual_contours(cloud: Cloud, k: int) -> Panel:
    panel = scatter(cloud, "Cook's distance against leverage", level=None)
    if cloud.is_empty:
        return panel
    with np.errstate(invalid="ignore", divide="ignore"):
        largest = np.sqrt(k * np.fmax.reduce(cloud.y.values / cloud.x.values))
    for residual, name in Axis([0, largest]).ticks(3).items():
        if residual > 0:
            slope = residual**2 / k
            end = min(cloud.x.high, cloud.y.high / slope)
            panel.line([0, end], [0, slope * end], style.MUTED, style.THIN_LINE, dashed=True)
            panel.labels(end, slope * end, [name], style.MUTED)
    panel.legend("equal |standardized residual|", style.MUTED, "dashed")
    return panel


def against_fitted(raw: Cloud, standardized: Cloud, studentized: Cloud, by_row: Cloud) -> bytes:
    panels = [
        scatter(raw, "Raw against fitted"),
        scatter(standardized, "Standardized against fitted"),
        scatter(studentized, "Studentized against fitted"),
        scatter(by_row, "Standardized against row"),
    ]
    hint = "Ideal: an even band around zero, with no curve, funnel or drift."
    return figure("Residuals", hint, panels, legend=[smooth_entry()])


def against_predictors(clouds: Iterable[Cloud], page: str) -> bytes:
    hint = "Ideal: smooths and medians stay near zero. A bend means that the term needs another form."
    return figure(f"Residuals against each predictor{page}", hint, map(scatter, clouds), legend=[smooth_entry()])
