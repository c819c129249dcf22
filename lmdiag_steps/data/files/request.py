"""What is known of a column besides its cells."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.data.files.source import tidy_text
from lmdiag_steps.study.dataset import DatasetSpec


def missing_codes(spec: DatasetSpec, name: str) -> list[str]:
    return [tidy_text(code) for code in (spec.na.get(name, []) if isinstance(spec.na, dict) else spec.na)]


@dataclass(frozen=True)
class Request:
    name: str
    spec: DatasetSpec
    place: Callable[[int], str]
    decimal: str = "."
    value_labels: Mapping[float | str, str] = field(default_factory=dict)

    @property
    def na(self) -> list[str]:
        return missing_codes(self.spec, self.name)

    @property
    def levels(self) -> list[str] | None:
        return self.spec.ordered.get(self.name, self.spec.factors.get(self.name))

    @property
    def is_id(self) -> bool:
        return self.spec.id == self.name

    def finding(self, rows: NDArray[np.bool_], value: str) -> str:
        """The start of a message about the first of `rows`."""
        shown = value if len(value) <= 60 else value[:57] + "..."
        return f"{self.spec.path}, {self.place(int(rows.argmax()))}: column '{self.name}' has '{shown}'"

    def setting(self, key: str, values: list[str] | str) -> str:
        """What to write in the study file."""
        value = _scalar(values) if isinstance(values, str) else f"[{', '.join(map(_scalar, values))}]"
        return f"`{key}: {{{_scalar(self.name)}: {value}}}`"


def _scalar(text: str) -> str:
    plain = text.isidentifier() or text.lstrip("-").isdigit()
    return text if plain else "'" + text.replace("'", "''") + "'"
