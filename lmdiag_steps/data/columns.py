"""The typed columns that every reader produces and every expression works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Definitions = dict[str, str]
"""The expressions behind a derived column with infinite or undefined entries, by the names of their columns."""


@dataclass(frozen=True)
class Numbers:
    values: NDArray[np.float64]
    """NaN is missing. Never written to: it may be shared, or read-only."""
    is_date: bool = False
    """Days since 1970, as in R; times of day are fractions."""
    doubt: str | None = None
    """Why arithmetic on these values would mislead, and the fix. It is raised only if they are used as numbers."""
    definitions: Definitions | None = None


@dataclass(frozen=True)
class Factor:
    codes: NDArray[np.int32]
    """Positions in `levels`; -1 is missing."""
    levels: Sequence[str]
    ordered: bool = False
    logical: bool = False
    """R's logical: the levels are FALSE and TRUE, and arithmetic sees 0 and 1."""
    doubt: str | None = None
    """Why these levels would mislead, and the fix. It is raised if a model uses them other than as its `id`."""
    definitions: Definitions | None = None


Column = Numbers | Factor


class Dataset(Protocol):
    """A typed table, whose columns may be read only when asked for."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def n_rows(self) -> int: ...

    @property
    def id(self) -> str | None:
        """The name of the column that labels cases."""

    def column(self, name: str) -> Column:
        """Raises a Mistake that suggests the nearest name."""

    def label(self, name: str) -> str:
        """The file's own label, or else the name itself."""
