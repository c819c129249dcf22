"""The evaluated arguments of one function call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from lmdiag_steps.data.columns import Column, Factor
from lmdiag_steps.data.values import Basis, Value, numbers_like
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import Call, brief
from lmdiag_steps.stats.blocks import Floats

Learnt = dict[Call, Any]
"""What calls took from the data, such as a mean or knots, so that they treat new values alike."""

T = TypeVar("T")


@dataclass(frozen=True)
class Arguments:
    call: Call
    listed: list[Value]
    named: dict[str, Value]
    learnt: Learnt

    @property
    def x(self) -> Value:
        return self.named["x"]

    def mistake(self, message: str) -> Mistake:
        return Mistake(f"In {brief(self.call)}: {message}")

    def learn(self, from_data: Callable[[], T]) -> T:
        if self.call not in self.learnt:
            self.learnt[self.call] = from_data()
        return self.learnt[self.call]

    def result(self, column: Column, basis: Basis | None = None) -> Value:
        """For a function that makes no value undefined, though it may choose to make some missing."""
        return Value(self.call, column, self.x.constant, self.x.undefined, basis)

    def finite_x(self) -> Floats:
        x = self.x.numbers()
        x = x if (finite := np.isfinite(x)).all() else x[finite]
        if not x.size:
            raise self.mistake(f"{self.x} has no values.")
        return x

    def option(self, name: str) -> Value | None:
        value = self.named.get(name)
        if value is not None and not value.constant:
            raise self.mistake(f"{name} must be written out, not taken from a column.")
        return value

    def is_switch(self, name: str) -> bool:
        value = self.option(name)
        return value is not None and value.size == 1 and isinstance(value.column, Factor) and value.column.logical

    def switch(self, name: str, default: bool) -> bool:
        if (value := self.option(name)) is None:
            return default
        if value.size != 1 or value.is_text or value.truth()[0] < 0:
            raise self.mistake(f"{name} must be TRUE or FALSE.")
        return bool(value.truth()[0])

    def points(self, name: str) -> Floats | None:
        """Numbers on the scale of x, which for dates may be written as text."""
        if (value := self.option(name)) is None:
            return None
        if np.isnan(points := numbers_like(value, self.x)).any():
            raise self.mistake(f"{name} must not hold NA.")
        return points

    def count(self, name: str, default: int, most: int, least: int = 1) -> int:
        if (value := self.option(name)) is None:
            return default
        number = float(value.numbers()[0])
        if value.size != 1 or not least <= number <= most or number % 1:
            raise self.mistake(f"{name} must be a whole number from {least} to {most:,}.")
        return int(number)
