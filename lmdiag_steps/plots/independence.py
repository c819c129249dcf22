"""Residuals in order, against the one before, and their autocorrelations."""

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, scatter
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats

_JOINED_UP_TO = 200  # cases


def independence(in_order: Cloud, lagged: Cloud, slope: float, correlations: Floats, margins: Floats) -> bytes:
    """`correlations` are from lag 1, and `margins` are what chance allows them."""
    sequence = scatter(in_order, "Residuals in order")
    if len(in_order.x.values) <= _JOINED_UP_TO:
        sequence.line(in_order.x.values, in_order.y.values, style.DATA, 0.8)

    lags = np.arange(1, len(correlations) + 1)
    x = Axis(lags, "Lag", include=[0], whole=True)
    margin = margins.max(initial=0)
    bars = Panel(x, Axis(correlations, "Autocorrelation", include=[-0.1, 0.1, -margin, margin]), "Autocorrelations")
    steps = np.flatnonzero(np.diff(margins, prepend=0))  # neighbouring bars would show a seam
    edges = np.concatenate([[x.low], lags[steps[1:]] - 0.5, [x.high]])
    bars.bars(edges[:-1], -margins[steps], edges[1:], margins[steps], style.SMOOTH, style.BAND_OPACITY)
    bars.hline(0, dashed=False)
    bars.segments(lags, 0, lags, correlations, width=3)
    bars.legend("95% range under independence", style.SMOOTH, "band")

    hint = "Ideal: no runs or waves, a round cloud with a level line, and about 19 bars in 20 inside the band."
    panels = [sequence, scatter(lagged, "Each against the one before", slope=slope), bars]
    return figure("Independence of the residuals", hint, panels)
