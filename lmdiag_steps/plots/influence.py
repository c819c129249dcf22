"""How much each case moves the fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, half_normal_plot, index_plot
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats

_USUAL_COLOURS = (style.GREEN, style.PURPLE, style.INK)


def influence(
    cook: Cloud,
    quantiles: tuple[Floats, Floats],
    dffits: Cloud,
    covratio: Cloud,
    limits: Mapping[str, float],
    usual: Mapping[str, float],
    note: str,
) -> bytes:
    """`limits` flag cases, by measure; `usual` are the textbooks' cut-offs for Cook's distance, by name."""
    cook_panel = index_plot(cook, "Cook's distance", limits=[limits["cooks_d"]])
    for (name, limit), colour in zip(usual.items(), _USUAL_COLOURS, strict=True):
        if not cook.is_empty and cook.y.covers(limit) and not np.isclose(limit, limits["cooks_d"], atol=0):
            cook_panel.hline(limit, colour)
            cook_panel.legend(name, colour, "dashed")
    panels = [
        cook_panel,
        half_normal_plot(quantiles, cook, "Cook's distance, half-normal"),
        index_plot(dffits, "DFFITS", limits=[-limits["dffits"], limits["dffits"]]),
        index_plot(covratio, "COVRATIO", level=1, limits=[1 - limits["covratio"], 1 + limits["covratio"]]),
    ]
    hint = "Ideal: no case stands far apart from the rest. Some beyond a cut-off are to be expected."
    return figure("Influence", hint + note, panels)


def dfbetas(clouds: Iterable[Cloud], limit: float, page: str) -> bytes:
    hint = "Ideal: no case moves a coefficient by much of a standard error. Positive: the case raises it."
    panels = (index_plot(cloud, limits=[-limit, limit]) for cloud in clouds)
    return figure(f"DFBETAS{page}", hint, panels)


def focus_changes(changes: Iterable[tuple[Cloud, float, float]], page: str) -> bytes:
    """Each coefficient's changes, with its estimate and standard error."""

    def panel_of(cloud: Cloud, estimate: float, error: float) -> Panel:
        panel = index_plot(cloud)
        panel.legend(f"estimate {text.number(estimate)}, classical standard error {text.number(error)}", mark="none")
        return panel

    hint = "Ideal: every change is small beside the standard error."
    return figure(f"Change when one case is left out{page}", hint, (panel_of(*change) for change in changes))


@dataclass(frozen=True)
class Measure:
    name: str
    values: Floats
    centre: float
    limit: float
    """The distance from `centre` that flags a case."""


def every_measure(names: Sequence[str], measures: Sequence[Measure], n: int) -> bytes:
    """A line for each named case, of `n` in all, and a narrow panel for each measure."""
    y, at = Axis.categories(names), np.arange(len(names))
    size = 104, style.list_height(len(names))

    def panel_of(measure: Measure) -> Panel:
        x = Axis(measure.values, measure.name, include=[measure.centre])
        panel = Panel(x, y, size=size, hide="" if measure is measures[0] else "y")
        panel.vline(measure.centre, style.GREY, dashed=False)
        flagged = abs(measure.values - measure.centre) > measure.limit
        for side in (-1, 1) if (measure.values < measure.centre).any() else (1,):
            panel.vline(measure.centre + side * measure.limit, style.FLAGGED)
        panel.points(measure.values[~flagged], at[~flagged], shape="ring", radius=3.2, opacity=1)
        panel.points(measure.values[flagged], at[flagged], style.FLAGGED, radius=4, opacity=1)
        return panel

    shown = "every case" if len(names) == n else f"the {len(names)} most influential of {n:,} cases"
    hint = "Ideal: no case is flagged all along its line. A coefficient's column shows its DFBETAS."
    legend = [key.entry("flagged", style.FLAGGED), key.entry("not flagged", style.DATA, "ring")]
    panels = map(panel_of, measures)
    return figure(f"Every measure for {shown}", hint, panels, columns=len(measures), legend=legend, gap=14)
