"""All that a model's page shows, as plain rows and bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmdiag_steps.report.methods import Sample
from lmdiag_steps.report.sections import Row
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts.diagnostic import Diagnostics


class Measure(NamedTuple):
    value: float | None
    beyond: bool
    """Whether it is past its cut-off."""
    about: str = ""


class Case(NamedTuple):
    row: int
    name: str
    values: Sequence[str]
    measures: Mapping[str, Measure]
    """By heading."""


class Cases(NamedTuple):
    """The most extreme of the flagged rows."""

    id: str | None
    columns: Sequence[str]
    shown: Sequence[Case]
    flagged: int


@dataclass(frozen=True)
class ModelResults:
    name: str
    spec: ModelSpec
    diagnostics: Diagnostics
    sample: Sample
    focus: Sequence[str]
    """Names of coefficients."""
    checks: Mapping[str, Sequence[Row]]
    """By fit."""
    estimates: Sequence[Row]
    """The declared fit's coefficients, with the errors of its `inference`."""
    tables: Mapping[str, Sequence[Row]]
    """By path under the model's folder, such as `base/vif/terms`."""
    figures: Mapping[str, Mapping[str, bytes]]
    """By folder, then by name."""
    cases: Cases
    case_names: Mapping[int, str]
    """Of the rows that the fragility table shows."""
    unused_row_names: bool
    version: str

    def rows(self, table: str) -> Sequence[Row]:
        return self.tables.get(table, ())
