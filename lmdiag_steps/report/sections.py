"""The plain parts that pages are made of. Their text is always shown as text, never as markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Row = Mapping[str, Any]
"""One row of a results table, by column. Null is None."""


class Styled(NamedTuple):
    """A cell that is more than its text. `report.cells` makes the usual ones."""

    text: str
    style: str = ""
    """Classes of the style sheet."""
    href: str = ""
    detail: str = ""
    """A second, smaller line."""


Cell = str | int | float | Styled | None
"""Floats are rounded for reading; None and NaN show as a dash."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    folded: bool = False
    stacks: bool = False
    """Whether its rows are read one by one, so that a phone can show each as a block."""


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    figures: Sequence[str] = ()
    """PNG files, by their paths in the results folder."""
