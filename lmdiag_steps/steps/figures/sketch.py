"""What the figures of one fit share: axes, the names of extreme cases, smooths, pages and the `curves` table."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import box_statistics
from lmdiag_steps.stats.loess import Curve
from lmdiag_steps.stats.patterns import pattern_strength
from lmdiag_steps.stats.sampling import largest, sampled_rows
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.figures.predictors import Predictor, Predictors, fitted_predictor
from lmdiag_steps.steps.output import Output, texts

Item = TypeVar("Item")

SPREAD = "√|standardized residual|"
Z_95 = 1.959964


class Sketch:
    def __init__(self, context: Context, out: Output) -> None:
        self.subject, self.fit = context.subject, context.subject.fit
        self.predictors = Predictors(context.design, context.label)
        self.label = context.label
        self.response = self.label(context.design.response)
        self.weighted = self.fit.weights is not None
        self._design, self._out = context.design, out
        self._curves: list[tuple[tuple[str, str, str], Curve]] = []

    @cached_property
    def fitted(self) -> Predictor:
        return fitted_predictor(self.fit.fitted, self.response, self.fit.y)

    @cached_property
    def row(self) -> Axis:
        return Axis(self._design.rows + 1.0, "Row", whole=True)

    @cached_property
    def observed(self) -> Axis:
        return Axis(self._design.y, self.response, pin=True)

    @cached_property
    def raw(self) -> Axis:
        label = "Weighted residual" if self.weighted else f"Residual: {self.response}"
        return Axis(self.fit.whitened_residuals, label, include=[0])

    @cached_property
    def standardized(self) -> Axis:
        return Axis(self.fit.standardized, "Standardized residual", include=[0])

    @cached_property
    def spread(self) -> Axis:
        return Axis(spread_of(self.fit.standardized), SPREAD, include=[0])

    @cached_property
    def outlying(self) -> dict[int, str]:
        return self.named(np.abs(self.fit.standardized))

    def named(self, extremeness: Floats) -> dict[int, str]:
        """None where all are alike, as the leverages of a balanced design are."""
        cases, least = largest(extremeness, style.CASE_LABELS), np.fmin.reduce(extremeness, initial=np.inf)
        return {case: self.subject.case_name(case) for case in cases[extremeness[cases] > least * (1 + 1e-9)].tolist()}

    @cached_property
    def exact(self) -> dict[int, str]:
        """The first cases with leverage 1."""
        cases = np.flatnonzero(self.fit.hat == 1)[: style.CASE_LABELS].tolist()
        return {case: self.subject.case_name(case) for case in cases}

    @property
    def exact_note(self) -> str:
        more = np.count_nonzero(self.fit.hat == 1) - len(self.exact)
        names = ", ".join(self.exact.values()) + (f" and {more:,} more" if more else "")
        return f" Leverage 1 leaves most measures undefined, and so not drawn, for case {names}." if self.exact else ""

    def by_row(
        self, values: Floats, label: str, centre: float = 0, include: Sequence[float] = (), title: str = ""
    ) -> Cloud:
        """The cases furthest from `centre` are named."""
        distance = np.abs(values - centre if centre else values)
        return Cloud(self.row, Axis(values, label, include=[centre, *include]), self.named(distance), title=title)

    def smoothed(self, name: str, x: Predictor, y: Axis, named: dict[int, str], band: bool = False) -> Cloud:
        """With a LOESS curve, stored under the figure's `name`; or with boxes, over a factor."""
        if x.codes is not None:
            boxes = box_statistics(y.values, x.codes, x.levels) if x.levels <= style.MOST_BOXES else None
            return Cloud(x.axis, y, named, boxes=boxes, title=x.name)
        return Cloud(x.axis, y, named, self.curve(name, x, y.values, y.label, band), title=x.name)

    def curve(self, name: str, x: Predictor, y: Floats, label: str, band: bool) -> Curve | None:
        if curve := x.smoother.curve(y, band):
            self._curves.append(((name, x.name, label), curve))
        return curve

    def pattern_in(self, y: NDArray) -> Callable[[Predictor], float]:
        rows = sampled_rows(len(y))
        return lambda x: pattern_strength(x.axis.values[rows], y[rows].astype(float), x.codes is not None)

    def variables(self, y: NDArray, room: int = style.PANELS_A_PAGE) -> list[str]:
        """The formula's predictors; if they exceed the `room`, those along which `y` varies most come first."""
        strength = self.pattern_in(y)
        focus = {name for term in self.subject.focus for name in self.predictors.names_in(term)}
        return ranked(self.predictors.names, focus.__contains__, lambda name: strength(self.predictors[name]), room)

    @cached_property
    def coefficient_names(self) -> list[str]:
        return [self.subject.names[column] for column in self.fit.kept]

    @cached_property
    def focus_positions(self) -> list[int]:
        return self.fit.positions(tuple(column for term in self.subject.focus for column in term.columns)).tolist()

    def save(self, name: str, png: bytes) -> None:
        self._out.figure(name, png)

    def pages(
        self,
        name: str,
        items: Sequence[Item],
        draw: Callable[[Sequence[Item], str], bytes],
        room: int = style.PANELS_A_PAGE,
    ) -> None:
        """Save `name`, `name_2` and so on. `draw` gets a page's items, and words for the end of its title."""
        shown = min(len(items), room * style.PAGES)
        for page, start in enumerate(range(0, shown, room), 1):
            stop = min(start + room, shown)
            words = f" ({start + 1} to {stop} of {len(items):,}; focus and worst first)" if len(items) > room else ""
            self.save(name if page == 1 else f"{name}_{page}", draw(items[start:stop], words))

    def nothing_to_draw(self, name: str, title: str) -> bool:
        """Whether the residuals are only rounding error; then the figure says so."""
        if self.fit.is_perfect:
            message = "The model fits perfectly. Its residuals are only rounding error, so there is nothing to draw."
            self.save(name, figure(title, "", [Panel.note(message, size=(style.LONE_PANEL[0], 90))]))
        return self.fit.is_perfect

    def save_curves(self) -> None:
        lengths = [len(curve.x) for _, curve in self._curves]

        def joined(parts: Iterable[Floats | None]) -> Floats:
            filled = (np.full(n, np.nan) if part is None else part for part, n in zip(parts, lengths, strict=True))
            return np.concatenate([np.empty(0), *filled])

        curves = [curve for _, curve in self._curves]
        fit, margin = joined(curve.fit for curve in curves), joined(curve.margin for curve in curves)
        names = {
            column: texts(words[j] for words, curve in self._curves for _ in curve.x)
            for j, column in enumerate(("figure", "against", "of"))
        }
        values = {"x": joined(curve.x for curve in curves), "fit": fit}
        errors = {"std_error": joined(c.std_error for c in curves), "conf_low": fit - margin, "conf_high": fit + margin}
        self._out.table("curves", names | values | errors)


def spread_of(standardized: Floats) -> Floats:
    size = np.abs(standardized)
    return np.sqrt(size, out=size)


def ranked(
    items: Sequence[Item],
    in_focus: Callable[[Item], bool],
    badness: Callable[[Item], float],
    room: int = style.PANELS_A_PAGE,
) -> list[Item]:
    """In their own order if all fit in the `room`; else the focus first, then the worst."""
    if len(items) <= room:
        return list(items)
    return sorted(items, key=lambda item: (not in_focus(item), -np.nan_to_num(badness(item))))
