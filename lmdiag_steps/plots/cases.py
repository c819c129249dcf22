"""Single cases that stand out: outliers, leverage, and where flagged cases lie among the variables."""

from collections.abc import Mapping, Sequence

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
    hint = f"Ideal: about {100 * alpha:g}% of cases beyond the t limits, and none beyond the Bonferroni limits."
    return figure("Outliers", hint, panels, legend=() if by_row.is_empty else legend)


def leverage(by_row: Cloud, quantiles: tuple[Floats, Floats], limit: float) -> bytes:
    # In a balanced design every leverage may equal the limit but for rounding.
    limit *= 1 + 1e-12
    panels = [index_plot(by_row, "By row", limits=[limit]), half_normal_plot(quantiles, by_row, "Half-normal")]
    return figure("Leverage", "Ideal: no case far above the others, and no jump at the end of the curve.", panels)


def pairs(variables: Sequence[Axis], marked: Ints, flagged: int, named: Mapping[int, str], kind: str) -> bytes:
    """Every pair of variables. The `marked` cases are the most extreme of the `flagged` ones, or all of them."""
    count, labelled = len(variables), list(named)
    side = min(style.PAIRS_SIDE // (count - 1), 340)
    radius, opacity = style.point_look(len(variables[0].values) * (1 + (side < 250)))

    def panel_of(across: int, down: int) -> Panel:
        x, y = variables[across], variables[down]
        panel = Panel(x, y, size=(side, side * 4 // 5), hide="x" * (down < count - 1) + "y" * (across > 0))
        panel.points(x.values, y.values, style.GREY, radius=radius, opacity=opacity)
        panel.points(x.values[marked], y.values[marked], style.FLAGGED, radius=radius, opacity=0.8)
        if down == count - 1:
            panel.cases(x.values[labelled], y.values[labelled], list(named.values()))
        panel.frame.pinned = 0  # said once, in the figure's legend
        return panel

    panels = [panel_of(a, d) if a < d else None for d in range(1, count) for a in range(count - 1)]
    which = f"{kind} ({flagged:,})" if len(marked) == flagged else f"the {len(marked)} most extreme of {flagged:,}"
    legend = [key.entry(which, style.FLAGGED), key.entry("other cases", style.GREY)]
    if any(axis.has_far_values for axis in variables):
        legend.append(key.entry("far values, drawn at the edge", style.GREY, "right"))
    hint = "Ideal: flagged cases form no group of their own, and none has an impossible value."
    return figure(f"Where the {kind} lie", hint, panels, columns=count - 1, legend=legend, gap=8)
