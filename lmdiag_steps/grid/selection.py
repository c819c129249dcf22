"""A design without some of its variables, which is far quicker to make than a design of its own."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from lmdiag_steps.data.design import Design
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.terms import Term


class Source:
    """A design to select from."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.moved = lru_cache(None)(self._moved)

    def _moved(self, index: int, start: int) -> Term:
        term = self.design.terms[index]
        return Term(term.name, tuple(range(start, start + len(term.columns))), term.kind, term.parts, term.sources)


class Selection:
    def __init__(self, source: Source, left_out: Collection[str] = ()) -> None:
        """The variables that are left out must share no term with the others, and change neither rows nor coding."""
        self.design = source.design
        self.columns = [0] * self.design.has_intercept
        """Positions in the whole design."""
        self.terms: list[Term] = []
        for index, term in enumerate(self.design.terms):
            if term.parts[0] not in left_out:
                self.terms.append(source.moved(index, len(self.columns)))
                self.columns += term.columns
        self.names = [self.design.names[column] for column in self.columns]

    def column(self, position: int) -> Floats:
        return self.design.column(self.columns[position])

    def matrix(self) -> Floats:
        if len(self.columns) == len(self.design.names):
            return self.design.matrix()
        matrix = np.empty((len(self.design.rows), len(self.columns)), order="F")
        for position in range(len(self.columns)):
            matrix[:, position] = self.column(position)
        return matrix


class SharedColumns:
    """Each distinct column of some selections on the same rows, once."""

    def __init__(self) -> None:
        self._positions: dict[tuple[str, ...], range] = {}
        self._makers: list[tuple[Selection, int]] = []

    @property
    def width(self) -> int:
        return len(self._makers) + 1

    def add(self, selection: Selection) -> list[int]:
        """Where the selection's columns stand. The intercept is first."""
        positions = [0] * selection.design.has_intercept
        for term in selection.terms:
            # A factor's coding depends on the other terms, and shows in the names of its columns.
            key = term.name, *selection.names[term.columns[0] : term.columns[-1] + 1]
            if key not in self._positions:
                self._positions[key] = range(self.width, self.width + len(term.columns))
                self._makers += [(selection, column) for column in term.columns]
            positions += self._positions[key]
        return positions

    def matrix(self, n_rows: int) -> Floats:
        matrix = np.ones((n_rows, self.width), order="F")
        for position, (selection, column) in enumerate(self._makers, 1):
            matrix[:, position] = selection.column(column)
        return matrix
