"""Lays out the columns of a design as R's model.matrix() does, and fills them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal

import numpy as np

from lmdiag_steps import limits
from lmdiag_steps.data.columns import Column
from lmdiag_steps.data.contrasts import polynomial_contrasts, polynomial_suffixes
from lmdiag_steps.data.values import Basis, entries
from lmdiag_steps.errors import Mistake
from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.terms import Term

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Variable:
    """What the layout needs to know of a formula's variable, without its values."""

    label: str
    sources: tuple[str, ...]
    levels: Sequence[str] = ()
    ordered: bool = False
    basis: Basis | None = None

    @property
    def kind(self) -> Literal["numeric", "factor", "basis"]:
        return "factor" if self.levels else "basis" if self.basis else "numeric"


@dataclass(frozen=True)
class _Part:
    """A variable within one term."""

    variable: Variable
    every_level: bool

    @property
    def width(self) -> int:
        if self.variable.levels:
            return len(self.variable.levels) - (not self.every_level)
        return self.variable.basis.width if self.variable.basis else 1

    @property
    def names(self) -> list[str]:
        variable, suffixes = self.variable, [""]
        if variable.ordered and not self.every_level:
            suffixes = polynomial_suffixes(len(variable.levels))
        elif variable.levels:
            suffixes = list(variable.levels[-self.width :])
        elif variable.basis and self.width > 1:
            suffixes = list(variable.basis.suffixes) or [str(number + 1) for number in range(self.width)]
        return [variable.label + suffix for suffix in suffixes]

    def columns(self, values: np.ndarray, wanted: slice = slice(None)) -> np.ndarray:
        """A row for each wanted design column."""
        variable, n_levels = self.variable, len(self.variable.levels)
        if variable.ordered and not self.every_level:
            return polynomial_contrasts(n_levels).T[wanted][:, values]
        if n_levels:
            return np.arange(n_levels - self.width, n_levels, dtype=np.int32)[wanted, None] == values
        return variable.basis.at(values).T[wanted] if variable.basis else values[None, :]


class Layout:
    def __init__(
        self, terms: Sequence[tuple[str, ...]], variables: Mapping[str, Variable], has_intercept: bool
    ) -> None:
        self.has_intercept, self.variables = has_intercept, variables
        self._parts = _code_factors(terms, variables, has_intercept)
        widths = [prod(part.width for part in parts) for parts in self._parts]
        if (total := sum(widths) + has_intercept) > limits.DESIGN_COLUMNS:
            widest = terms[widths.index(max(widths))]
            raise Mistake(
                f"The design would have {total:,} columns; the limit is {limits.DESIGN_COLUMNS:,}. The widest term "
                f"is {':'.join(widest)}, with {max(widths):,}. A column that only labels rows belongs under id."
            )
        names, described = [INTERCEPT] * has_intercept, []
        for labels, parts, width in zip(terms, self._parts, widths, strict=True):
            columns = tuple(range(len(names), len(names) + width))
            # The first variable's columns change fastest.
            names += [":".join(reversed(each)) for each in product(*(part.names for part in reversed(parts)))]
            sources = tuple(dict.fromkeys(source for part in parts for source in part.variable.sources))
            kind = parts[0].variable.kind
            described.append(
                Term(":".join(labels), columns, kind if len(parts) == 1 else "interaction", labels, sources)
            )
        self.names, self.terms = _distinguished(names), tuple(described)

    def with_intercept(self) -> "Layout":
        return self if self.has_intercept else Layout([term.parts for term in self.terms], self.variables, True)

    def matrix(self, values_of: Callable[[str], Column], n_rows: int) -> Floats:
        matrix = np.empty((n_rows, len(self.names)), order="F")
        matrix[:, : self.has_intercept] = 1
        for term, parts in zip(self.terms, self._parts, strict=True):
            target = matrix.T[term.columns[0] : term.columns[-1] + 1]
            values = [entries(values_of(label)) for label in term.parts]
            with np.errstate(all="ignore"):
                for rows in row_blocks(n_rows, len(target)):
                    block = parts[0].columns(values[0][rows])
                    for part, more in zip(parts[1:], values[1:], strict=True):
                        block = (part.columns(more[rows])[:, None] * block).reshape(-1, block.shape[1])
                    target[:, rows] = block
        return matrix

    def column(self, position: int, values_of: Callable[[str], Column], n_rows: int) -> Floats:
        column = np.ones(n_rows)
        if self.has_intercept and position == 0:
            return column
        index = next(i for i, term in enumerate(self.terms) if term.columns[0] <= position <= term.columns[-1])
        remainder = position - self.terms[index].columns[0]
        for part in self._parts[index]:
            remainder, own = divmod(remainder, part.width)
            values = entries(values_of(part.variable.label))
            for rows in row_blocks(n_rows, part.width if part.variable.basis else 1):
                column[rows] *= part.columns(values[rows], slice(own, own + 1))[0]
        return column


def _code_factors(
    terms: Sequence[tuple[str, ...]], variables: Mapping[str, Variable], has_intercept: bool
) -> list[list[_Part]]:
    """A factor gets contrasts when an earlier term holds the rest of its term, and else a column for every level."""
    holders: dict[str, set[int]] = {label: set() for label in variables}
    coded, constant_is_spanned = [], has_intercept
    for index, term in enumerate(terms):
        parts = []
        for label in term:
            every_level = False
            if variables[label].levels:
                others = [holders[other] for other in term if other != label]
                every_level = not constant_is_spanned or bool(others and not set.intersection(*others))
                constant_is_spanned = True
            parts.append(_Part(variables[label], every_level))
        coded.append(parts)
        for label in term:
            holders[label].add(index)
    return coded


def _distinguished(names: list[str]) -> tuple[str, ...]:
    """Level 1 of x and the column x1 have one name in R. Tables are keyed by name, so the later becomes x1.1."""
    taken, seen, result = set(names), set(), []
    for name in names:
        unique, copy = name, 0
        while unique in seen or (copy and unique in taken):
            copy += 1
            unique = f"{name}.{copy}"
        seen.add(unique)
        result.append(unique)
    return tuple(result)
