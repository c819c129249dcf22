"""Decides which rows a model uses, and gives the values of its variables on those rows."""

from dataclasses import dataclass

import numpy as np

from lmdiag_steps.data.columns import Column, Dataset, Factor, Numbers
from lmdiag_steps.data.expressions import Scope
from lmdiag_steps.data.values import Mask, Value, missing, take, without_unused_levels
from lmdiag_steps.errors import Key, Mistake
from lmdiag_steps.language.nodes import Name, Node, brief, names_in
from lmdiag_steps.stats.blocks import Ints

# Beyond this many values, evaluating a variable again costs less than the memory to keep it.
_KEPT_VALUES = 4_000_000


@dataclass(frozen=True)
class _Flaw:
    key: Key
    node: Node
    rows: Ints


class ModelFrame:
    """Variables are first `require`d, and then the rows are settled. A row keeps the first reason to drop it."""

    def __init__(self, dataset: Dataset) -> None:
        self.scope = Scope.of(dataset)
        self.rows: Ints = np.empty(0, np.intp)
        self._reasons: dict[str, int] = {}
        self._codes = np.full(dataset.n_rows, -1, np.int32)
        self._flaws: list[_Flaw] = []
        self._kept: dict[Node, Value] = {}
        self._on_rows: dict[Node, Column] = {}

    @property
    def used(self) -> Mask:
        return self._codes < 0

    @property
    def dropped_because(self) -> Factor:
        return Factor(self._codes, tuple(self._reasons))

    def drop(self, rows: Mask, reason: str) -> None:
        if rows.any() and (rows := rows & self.used).any():
            self._codes[rows] = self._reasons.setdefault(reason, len(self._reasons))

    def sources(self, node: Node) -> tuple[str, ...]:
        return tuple(name for name in names_in(node) if name in self.scope.names)

    def value(self, node: Node) -> Value:
        """On every row of the dataset."""
        if (value := self._kept.get(node)) is None:
            value = self.scope.variable(node)
            if (len(self._kept) + 1) * self.scope.n_rows <= _KEPT_VALUES:
                self._kept[node] = value
        return value

    def require(self, node: Node, key: Key) -> Value:
        """Drop the rows where a variable is missing, and note those where it is infinite or undefined."""
        value = self.value(node)
        if isinstance(value.column, Numbers) and np.isfinite(value.column.values).all():
            return value
        if (absent := value.absent).any():
            for source in () if isinstance(node, Name) else self.sources(node):
                self.drop(absent & missing(self.scope.column(source)), f"missing {source}")
            self.drop(absent, f"missing {node.name if isinstance(node, Name) else brief(node)}")
        if (flawed := value.flawed).any():
            self._flaws.append(_Flaw(key, node, np.flatnonzero(flawed)))
        return value

    def settle_rows(self) -> list[Mistake]:
        """Returns what is wrong with the rows that remain."""
        used, found = self.used, []
        self.rows = np.flatnonzero(used)
        if not self.rows.size:
            counts = np.bincount(self._codes, minlength=len(self._reasons))
            causes = "; ".join(f"{counts[code]:,} {reason}" for reason, code in self._reasons.items())
            return [Mistake(f"No row can be used: {causes or 'the dataset has none'}.", ("formula",))]
        for flaw in self._flaws:
            rows = np.zeros_like(used)
            rows[flaw.rows] = used[flaw.rows]
            if rows.any():
                found.append(Mistake(self.scope.flaw_in_words(flaw.node, rows), flaw.key))
        self._flaws.clear()
        return found

    def column(self, node: Node) -> Column:
        """On the used rows; for a basis, its argument."""
        if (column := self._on_rows.get(node)) is None:
            column = self.restrict(self.value(node).column)
            if node in self._kept:
                self._on_rows[node] = column
        return column

    def restrict(self, column: Column) -> Column:
        """Levels that no used row has are dropped. A condition keeps both, as in R."""
        column = column if len(self.rows) == self.scope.n_rows else take(column, self.rows)
        return without_unused_levels(column) if isinstance(column, Factor) and not column.logical else column
