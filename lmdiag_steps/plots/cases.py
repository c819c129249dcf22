"""Single cases that stand out: outliers, leverage, and where flagged cases lie among the variables."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, half_normal_plot, index_plot, scatter
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats, Ints


def outliers(by_fitted: Cloud, by_row: Cloud, limit: float, family_limit: float, alpha: float) -> bytes:
    """`limit` is the t quantile that flags a case, and `family_limit` its Bonferroni counterpart."""
    panels = [
        scatter(by_fitted, "Against fitted", limits=(-limit, limit)),
        scatter(by_row, "Against row", limits=(-limit, limit), spikes=True),
    ]
    legend = [key.entry(f"t limits ±{text.number(limit)}", style.FLAGGED, "dashed")]
    for panel in panels:
        panel.hline(family_limit, style.INK)
        panel.hline(-family_limit, style.INK)
    reached = by_row.y.covers(family_limit) or by_row.y.covers(-family_limit)
    words = f"Bonferroni limits ±{text.number(family_limit)}{'' if reached else ' (off the scale)'}"
    legend.append(key.entry(words, style.INK, "dashed"))
    hint = f"Good: about {100 * alpha:g}% of cases beyond the t limits, and none beyond the Bonferroni limits."
    return figure("Outliers", hint, panels, legend=() if by_row.is_empty else legend)


def leverage(by_row: Cloud, quantiles: tuple[Floats, Floats], limit: float) -> bytes:
    panels = [index_plot(by_row, "By row", limits=[limit]), half_normal_plot(quantiles, by_row, "Half-normal")]
    return figure("Leverage", "Good: no case far above the others, and no jump at the end of the curve.", panels)


def pairs(
    variables: Sequence[Axis], flagged: NDArray[np.bool_], worst: Ints, named: Mapping[int, str], kind: str
) -> bytes:
    """Every pair of variables. Where flagged cases are so many as to be a density, the `worst` are drawn singly."""
    cases, labelled = np.flatnonzero(flagged), list(named)
    marked = [axis.values[cases] for axis in variables]
    side = min(style.PAIRS_SIDE // (len(variables) - 1), 340)
    size = side, side * 4 // 5
    radius, opacity = style.point_look(len(flagged) * (1 + (side < 250)))

    def panel_of(across: int, down: int) -> Panel:
        x, y = variables[across], variables[down]
        panel = Panel(x, y, size=size, hide="x" * (down < len(variables) - 1) + "y" * (across > 0))
        panel.points(x.values, y.values, style.GREY, radius=radius, opacity=opacity)
        pinned.append(panel.frame.pinned)
        panel.points(marked[across], marked[down], style.FLAGGED, radius=radius, opacity=0.8)
        if len(cases) > style.DENSITY_FROM:
            panel.points(x.values[worst], y.values[worst], style.INK, radius=2.2)
        panel.labels(x.values[labelled], y.values[labelled], list(named.values()))
        panel.frame.pinned = 0
        return panel

    pinned: list[int] = []
    count = len(variables)
    panels = [panel_of(a, d) if a < d else None for d in range(1, count) for a in range(count - 1)]
    legend = [key.entry(f"{kind} ({len(cases):,})", style.FLAGGED), key.entry("other cases", style.GREY)]
    if len(cases) > style.DENSITY_FROM:
        legend.append(key.entry(f"the {len(worst)} most extreme", style.INK))
    if any(pinned):
        legend.append(key.entry("far values, drawn at the edge", style.GREY, "right"))
    hint = "Good: flagged cases form no group of their own, and none has an impossible value."
    return figure(f"Where the {kind} lie", hint, panels, columns=count - 1, legend=legend, gap=8)
