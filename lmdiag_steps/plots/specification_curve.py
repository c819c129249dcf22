"""The specification curve (Simonsohn, Simmons and Nelson, 2020): sorted estimates, with their choices beneath."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Shape
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats, Ints

Mask = NDArray[np.bool_]

_WIDTH = 780
_CURVE_HEIGHT = 280
_ROW_HEIGHT = 17
_MOST_SINGLY = 200
_MOST_BINS = 130
_SMALLEST_BIN = 5
_STATUS_COLOURS = {"fail": style.VERMILION, "warn": style.ORANGE, "pass": style.BLUE}
_STATUS_WORDS = {"fail": "fails a check", "warn": "has a warning", "pass": "passes its checks"}


class Estimates(NamedTuple):
    estimate: Floats
    low: Floats
    high: Floats
    status: np.ndarray
    significant: Mask
    untested: Mask
    """Where the p-value is not to be trusted, so that the estimate counts as neither significant nor not."""
    reference: int
    reference_name: str


class Option(NamedTuple):
    """A row beneath the curve. Neighbours of one `choice` share a stripe."""

    choice: str
    name: str
    taken: Mask


def specification_curve(title: str, label: str, shown: Estimates, options: Sequence[Option]) -> bytes:
    order, count = np.argsort(shown.estimate, kind="stable"), len(shown.estimate)
    singly = count <= _MOST_SINGLY
    x = Axis(label="Rank of the specification, from the lowest estimate", limits=(0.5, count + 0.5), whole=True)
    ends = np.concatenate([shown.low, shown.high])
    ends = ends[np.isfinite(ends)]
    # A few very wide intervals must not flatten the curve.
    reach = ends if singly or not len(ends) else np.quantile(ends, [0.002, 0.998])
    y = Axis(np.concatenate([shown.estimate, reach]), label, include=[0])
    curve = Panel(x, y, size=(_WIDTH, _CURVE_HEIGHT), hide="x")
    curve.hline(0, style.INK, dashed=False)
    (_points if singly else _band)(curve, shown, order)
    curve.hline(shown.estimate[shown.reference])
    place = 1 + np.flatnonzero(order == shown.reference)
    curve.points(place, shown.estimate[shown.reference], style.INK, radius=6, opacity=1, shape="ring")
    curve.legend(shown.reference_name, style.INK, "ring")

    outcomes, colours = [Option("", "significant", shown.significant & ~shown.untested)], [style.INK]
    if shown.untested.any():
        outcomes, colours = [*outcomes, Option("", "p-value not counted", shown.untested)], [*colours, style.GREY]
    for status in ("warn", "fail"):
        outcomes.append(Option("", _STATUS_WORDS[status], shown.status == status))
        colours.append(_STATUS_COLOURS[status])
    panels = [curve, _strips(x, outcomes, colours, order, hide="x" if options else "")]
    if options:
        panels.append(_strips(x, options, [style.DATA] * len(options), order))
    hint = "Ideal: a flat curve on one side of zero. A choice whose marks gather at one end moves the estimate."
    if not singly:
        hint += " Each bar's height is the share of the specifications there that it applies to."
    return figure(title, hint, panels, columns=1, gap=8)


def _radius(count: int) -> float:
    return 4 if count <= 60 else 2.6 if count <= 130 else 2


def _points(panel: Panel, shown: Estimates, order: Ints) -> None:
    places, status = np.arange(1, len(order) + 1), shown.status[order]
    radius, width = _radius(len(order)), style.LINE if len(order) <= 60 else style.THIN_LINE
    looks: list[tuple[Mask, str, Colour, Shape]] = [
        (status == "pass", _STATUS_WORDS["pass"], _STATUS_COLOURS["pass"], "disc"),
        (status == "warn", _STATUS_WORDS["warn"], _STATUS_COLOURS["warn"], "up"),
        (status == "fail", _STATUS_WORDS["fail"], _STATUS_COLOURS["fail"], "square"),
        (~np.isin(status, list(_STATUS_WORDS)), "cannot be judged", style.GREY, "diamond"),
    ]
    for chosen, words, colour, shape in looks:
        if chosen.any():
            at, rows = places[chosen], order[chosen]
            panel.segments(at, shown.low[rows], at, shown.high[rows], colour, width)
            panel.points(at, shown.estimate[rows], colour, radius=radius, opacity=1, shape=shape)
            panel.legend(words, colour, shape)


def _edges(count: int) -> Ints:
    return np.linspace(0, count, min(count // _SMALLEST_BIN, _MOST_BINS) + 1).round().astype(np.intp)


def _band(panel: Panel, shown: Estimates, order: Ints) -> None:
    edges = _edges(len(order))
    typical = np.full((len(edges) - 1, 2), np.nan)
    for position, (start, stop) in enumerate(pairwise(edges)):
        ends = np.column_stack([shown.low[order[start:stop]], shown.high[order[start:stop]]])
        if len(known := ends[np.isfinite(ends).all(axis=1)]):
            typical[position] = np.median(known, axis=0)
    low, high = np.repeat(typical, 2, axis=0).T
    panel.band(np.repeat(edges + 0.5, 2)[1:-1], low, high, style.DATA, 0.25)
    ranks = np.unique(np.linspace(0, len(order) - 1, 2 * _WIDTH).round().astype(np.intp))
    panel.line(ranks + 1, shown.estimate[order[ranks]], style.DATA)
    panel.legend("estimate", style.DATA, "line")
    panel.legend("95% interval, the median among neighbours", style.DATA, "band")


def _strips(x: Axis, options: Sequence[Option], colours: Sequence[Colour], order: Ints, hide: str = "") -> Panel:
    y = Axis.categories([option.name for option in options])
    panel = Panel(x, y, size=(_WIDTH, _ROW_HEIGHT * len(options) + 4), hide=hide)
    stripes = list(dict.fromkeys(option.choice for option in options))
    for row, (option, colour) in enumerate(zip(options, colours, strict=True)):
        if stripes.index(option.choice) % 2:
            panel.bars(x.low, row - 0.5, x.high, row + 0.5, style.GRID)
        taken = option.taken[order]
        if len(order) <= _MOST_SINGLY:
            panel.points(np.flatnonzero(taken) + 1, row, colour, radius=_radius(len(order)), opacity=1, shape="square")
        else:
            edges = _edges(len(order))
            shares = np.add.reduceat(taken, edges[:-1], dtype=float) / np.diff(edges)
            some = np.flatnonzero(shares)
            panel.bars(edges[some] + 0.5, row + 0.36, edges[some + 1] + 0.5, row + 0.36 - 0.76 * shares[some], colour)
    return panel


def choice_bars(title: str, label: str, bars: Sequence[tuple[str, Sequence[str], Sequence[float]]]) -> bytes:
    """A panel for each of `bars`: its title, the choices, and how far each moves the estimate."""
    is_wide = any(text.width(heading, bold=True) > style.PANEL[0] for heading, _, _ in bars)
    width = _WIDTH if is_wide else style.PANEL[0]

    def panel(heading: str, names: Sequence[str], lengths: Sequence[float]) -> Panel:
        x = Axis(label=label, limits=(0, 1.05 * max(lengths) or 1))
        drawn = Panel(x, Axis.categories(names), heading, size=(width, 22 * max(len(names), 2) + 6))
        rows = np.arange(len(names))
        drawn.bars(0, rows - 0.32, lengths, rows + 0.32)
        return drawn

    hint = "Ideal: short bars. Each compares specifications that agree in every other choice."
    return figure(title, hint, (panel(*one) for one in bars), columns=1 if is_wide else 2)
