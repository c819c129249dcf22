"""How much each whole cluster moves the fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats

_WIDTH = 260


class Change(NamedTuple):
    coefficient: str
    values: Floats
    estimate: float
    std_error: float


def clusters(label: str, names: Sequence[str], count: int, cooks_d: Floats, changes: Sequence[Change]) -> bytes:
    """A line for each named cluster: the most influential of `count`."""
    y, at = Axis.categories(names, f"{label} (rows)"), np.arange(len(names))

    def panel_of(values: Floats, title: str, x_label: str, hide: str) -> Panel:
        size = _WIDTH, style.list_height(len(names))
        panel = Panel(Axis(values, x_label, include=[0]), y, title, size=size, hide=hide)
        panel.vline(0, style.INK, dashed=False)
        panel.segments(0, at, values, at, style.GREY)
        panel.points(values, at, radius=3.8, opacity=1)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            panel.text((panel.x.low + panel.x.high) / 2, row, "no estimate", style.MUTED)
        return panel

    panels = [panel_of(cooks_d, "The whole fit", "Cook's distance", "")]
    for change in changes:
        panels.append(panel_of(change.values, change.coefficient, "Change in the coefficient", "y"))
        words = f"estimate {text.number(change.estimate)}"
        words += f", clustered error {text.number(change.std_error)}" * bool(change.std_error > 0)
        panels[-1].legend(words, mark="none")
    some = f" (the {len(names)} most influential of {count:,})" * (count > len(names))
    hint = "Ideal: no cluster stands far apart from the rest, and every change is small beside the standard error."
    return figure(f"When one cluster is left out{some}", hint, panels, columns=len(panels))
