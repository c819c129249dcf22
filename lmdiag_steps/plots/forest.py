"""Forest plots: estimates with their intervals, one above the other."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import key, style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Shape
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats

_ROW_HEIGHT = 22
_TALLEST = 2_800
_WIDTH = 300


class Look(NamedTuple):
    """How one kind of row is drawn. It enters the legend if it has a label and some row uses it."""

    label: str = ""
    colour: Colour = style.DATA
    shape: Shape = "disc"


PLAIN = Look()


class Forest(NamedTuple):
    """One panel, whose estimates share a scale. NaN leaves out an estimate or its interval."""

    title: str
    names: Sequence[str]
    estimate: Floats
    low: Floats
    high: Floats
    looks: Sequence[Look] = ()
    """One for each row, or none."""
    reference: float = nan
    """A value to compare with, drawn as a dashed line."""
    label: str = "Estimate and 95% interval"


def forest(title: str, hint: str, forests: Sequence[Forest]) -> bytes:
    """A PNG with a panel for each forest. Panels with the same names show them once a row."""
    columns = 2 if len(forests) == 4 else style.COLUMNS
    width = _WIDTH if len(forests) > 1 else style.PANEL[0]
    panels = (
        _panel(one, width, named=i % columns == 0 or list(one.names) != list(forests[i - 1].names))
        for i, one in enumerate(forests)
    )
    used = dict.fromkeys(look for one in forests for look in one.looks if look.label)
    return figure(title, hint, panels, columns=columns, legend=[key.entry(*look) for look in used])


def _panel(one: Forest, width: int, named: bool) -> Panel:
    count = len(one.names)
    height = min(max(count, 2) * _ROW_HEIGHT + 6, _TALLEST)
    x = Axis(np.concatenate([one.estimate, one.low, one.high]), one.label, include=[0, one.reference])
    panel = Panel(x, Axis.categories(one.names), one.title, size=(width, height), hide="" if named else "y")
    panel.vline(0, style.INK, dashed=False)
    panel.vline(one.reference)
    roomy = height > 10 * count
    looks = one.looks or [PLAIN] * count
    for look in dict.fromkeys(looks):
        rows = np.flatnonzero([other == look for other in looks])
        panel.segments(one.low[rows], rows, one.high[rows], rows, look.colour, style.LINE if roomy else style.THIN_LINE)
        panel.points(one.estimate[rows], rows, look.colour, radius=4.4 if roomy else 2, opacity=1, shape=look.shape)
    for row in np.flatnonzero(np.isnan(one.estimate)).tolist() if roomy else ():
        panel.text((x.low + x.high) / 2, row, "no estimate", style.MUTED)
    return panel
