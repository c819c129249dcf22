"""How the columns of a design matrix group into the terms of its formula."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Term:
    name: str
    """R's label, such as `log(dose):supp`."""
    columns: tuple[int, ...]
    """Positions in the design matrix, aliased ones included."""
    kind: Literal["numeric", "factor", "basis", "interaction"]
    """`numeric` is one column of numbers; `basis` is `poly()`, `ns()` or `bs()`; logicals are factors."""
    parts: tuple[str, ...]
    """The formula's variables that it multiplies: `("log(dose)", "supp")`."""
    sources: tuple[str, ...]
    """The dataset's columns that it is made from: `("dose", "supp")`."""

    @property
    def is_spline(self) -> bool:
        """Or an interaction with one."""
        return len(self.columns) > 1 and any(part.startswith(("ns(", "bs(")) for part in self.parts)
