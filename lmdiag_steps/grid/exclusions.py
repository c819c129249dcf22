"""Whether dropping flagged rows takes away the very group that a focus is about.

Each row of a small group has high leverage, so the rules of thumb can flag them all.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.data.columns import Column, Factor
from lmdiag_steps.data.values import Mask
from lmdiag_steps.grid.meaning import level_in
from lmdiag_steps.grid.selection import Selection
from lmdiag_steps.stats.terms import Term


class Dropped(NamedTuple):
    rows: int
    cautions: dict[str, str]
    """By coefficient, as from `lost_groups`."""


def lost_groups(exclusion: str, flagged: Mask, selection: Selection, focus: Sequence[Term]) -> dict[str, str]:
    """By the name of a coefficient that rests on it, the words for a group of which most rows are flagged."""
    found: dict[str, str] = {}
    parts = {part for term in focus for part in term.parts}
    for part in sorted(parts & selection.design.variables.keys()):
        names = [selection.names[column] for term in selection.terms if part in term.parts for column in term.columns]
        for level, lost, size in _mostly_flagged(selection.design.variable(part), flagged):
            words = f"Excluding {exclusion} drops {lost:,} of the {size:,} rows where {part} is {level}."
            # A level without a coefficient of its own, such as the reference, bears on them all.
            own = [name for name in names if level_in(name, selection.design.variables[part]) == level]
            found |= dict.fromkeys(own or names, words)
    return found


def _mostly_flagged(column: Column, flagged: Mask) -> Iterator[tuple[str, int, int]]:
    """The name, flagged rows and size of each such level of a factor, or value of a column that has two."""
    if isinstance(column, Factor):
        codes, levels = column.codes, column.levels
    elif np.isin(column.values, ends := (column.values.min(), column.values.max())).all():
        codes, levels = (column.values > ends[0]).astype(np.int32), [f"{end:g}" for end in ends]
    else:
        return
    sizes, lost = (np.bincount(some, minlength=len(levels)) for some in (codes, codes[flagged]))
    for code in np.flatnonzero(2 * lost > sizes).tolist():
        yield levels[code], int(lost[code]), int(sizes[code])
