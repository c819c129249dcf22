"""Contour plots of a coefficient under omitted confounders of every strength."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.confounding import Exposure, Strength

_SHARES = (0.25, 0.5, 1, 1.5, 2)  # of the estimate, that the contours take away
_CROWDED = 0.7  # robustness value; beyond it, the contours past 0 lie too close for labels
_SIZE = (400, 340)


class Contours(NamedTuple):
    name: str
    exposure: Exposure
    benchmark: str | None
    bounds: Mapping[int, Strength]
    """By multiple of the benchmark."""


def contour_plot(coefficients: Sequence[Contours]) -> bytes:
    legend = [
        key.entry("The estimate becomes 0", style.FLAGGED, "line"),
        key.entry("Other adjusted estimates", style.GREY, "dashed"),
        key.entry("Robustness value", style.FLAGGED),
    ]
    hint = "Ideal: confounders as strong as the benchmark lie well below the solid line, where the estimate becomes 0."
    return figure("Omitted confounders", hint, map(_panel, coefficients), legend=legend)


def _panel(one: Contours) -> Panel:
    exposure, value = one.exposure, one.exposure.robustness_value()
    with_focus, with_response = np.reshape(list(one.bounds.values()), (-1, 2)).T
    right, top = (min(max(2 * value, 1.2 * r2.max(initial=0), 1e-4), 1) for r2 in (with_focus, with_response))
    panel = Panel(
        Axis(label=f"Confounder's partial R² with {one.name}", limits=(-0.02 * right, right)),
        Axis(label="Partial R² with the response", limits=(-0.02 * top, top)),
        f"{one.name}: estimate {text.number(exposure.estimate)}",
        size=_SIZE,
    )
    across = right * np.linspace(0.002, 1, 160) ** 2
    places, names = [], []
    for share in (share for share in _SHARES if share <= 1 or value < _CROWDED):
        up = exposure.contour(share, across)
        if share == 1:
            panel.line(across, up, style.FLAGGED)
            continue
        panel.line(across, up, style.GREY, style.THIN_LINE, dashed=True)
        at = int(np.abs(up / top - across / right).argmin())
        places.append((across[at], up[at]))
        names.append(text.number(exposure.estimate * (1 - share)))
    panel.points(value, value, style.FLAGGED, radius=4.4, opacity=1)
    if one.bounds:
        panel.legend(f"A confounder 1, 2 or 3 times as strong as {one.benchmark}", style.DATA, "diamond")
        panel.points(with_focus, with_response, style.DATA, radius=4.4, opacity=1, shape="diamond")
        adjusted = [f"{n}×: {text.number(exposure.adjusted(bound).estimate)}" for n, bound in one.bounds.items()]
        panel.labels(with_focus, with_response, adjusted, style.DATA)
    panel.labels([x for x, _ in places], [y for _, y in places], names, style.MUTED)
    return panel
