"""The variables that residuals are drawn against, each with its axis and its smoother."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmdiag_steps.data.columns import Factor
from lmdiag_steps.data.design import Design
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.loess import Loess
from lmdiag_steps.stats.terms import Term

_JITTER = 0.6  # of the distance between levels


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    axis: Axis
    codes: Ints | None = None
    """Of a factor."""

    @cached_property
    def smoother(self) -> Loess:
        return Loess(self.axis.values, self.axis.extent)

    @property
    def levels(self) -> int:
        return len(self.axis.fixed_ticks or ())

    def among_levels(self, positions: Floats | Ints) -> Axis:
        """A factor's axis, with other cases on it."""
        return Axis.categories(list((self.axis.fixed_ticks or {}).values()), self.axis.label, positions)

    def jittered(self) -> Axis:
        """A factor's cases spread out around their level, so that they do not hide each other."""
        if self.codes is None:
            return self.axis
        spread = _JITTER * (np.random.default_rng(zlib.crc32(self.name.encode())).random(len(self.codes)) - 0.5)
        return self.among_levels(self.codes + spread)


class Predictors:
    """Each is made when asked for and not kept, since a large model has no room for them all."""

    def __init__(self, design: Design, label: Callable[[str], str]) -> None:
        self._design, self._label, self.names = design, label, design.predictors

    def __getitem__(self, name: str) -> Predictor:
        column, label = self._design.variable(name), self._label(name)
        if isinstance(column, Factor):
            return Predictor(name, Axis.categories(column.levels, label, column.codes), column.codes.astype(np.intp))
        return Predictor(name, Axis(column.values, label, pin=True, dates=column.is_date))

    def names_in(self, term: Term) -> list[str]:
        """The predictors that stand for a term's variables: themselves, or the arguments of a basis."""
        return [name for part in term.parts for name in self._design.predictors_in(part)]

    def of_term(self, term: Term) -> Predictor | None:
        """None for an interaction or a surface, which has no single variable."""
        return self[names[0]] if len(names := self.names_in(term)) == 1 else None


def fitted_predictor(fitted: Floats, response: str, y: Floats) -> Predictor:
    # A model with only an intercept has one fitted value, but for rounding error.
    if np.ptp(fitted) <= 1e-13 * np.ptp(y):
        fitted = np.full(len(y), fitted[0] if abs(fitted[0]) > 1e-13 * np.ptp(y) else 0)
    return Predictor("fitted", Axis(fitted, f"Fitted: {response}", pin=True))
