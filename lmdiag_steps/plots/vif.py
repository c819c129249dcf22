"""A bar for each term's variance inflation."""

from collections.abc import Sequence

import numpy as np

from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats

_LINEAR_UP_TO = 8  # thresholds; beyond it the scale is logarithmic


def inflation(names: Sequence[str], values: Floats, threshold: float, page: str) -> bytes:
    """`values` are on the scale of a plain VIF; NaN for a term that has none."""
    top = float(np.max(values, where=np.isfinite(values), initial=threshold))
    label = "Variance inflation (adjusted GVIF, squared)"
    if top > _LINEAR_UP_TO * threshold:
        lengths, limit, end = np.log10(values), np.log10(threshold), 1.15 * np.log10(top)
        x = Axis((), label, limits=(0, end), ticks={power: text.number(10.0**power) for power in range(int(end) + 1)})
    else:
        lengths, limit, x = values, threshold, Axis((), label, limits=(0, 1.15 * top))
    panel = Panel(x, Axis.categories(names), size=(style.LONE_PANEL[0], style.list_height(len(names))))
    at = np.arange(len(names))
    for rows, colour in ((values <= threshold, style.DATA), (values > threshold, style.FLAGGED)):
        panel.bars(0, at[rows] - 0.3, lengths[rows], at[rows] + 0.3, colour)
    panel.vline(limit, style.INK)
    panel.labels(np.nan_to_num(lengths), at, ["undefined" if np.isnan(v) else text.number(v) for v in values])
    panel.legend(f"threshold {text.number(threshold)}", style.INK, "dashed")
    hint = "Ideal: every bar ends before the threshold. 1 means no overlap at all."
    return figure(f"Collinearity{page}", hint, [panel])
