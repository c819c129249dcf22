"""Small datasets in memory, for tests of expressions and designs."""

import csv
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from lmdiag_steps.data.columns import Factor, Numbers
from lmdiag_steps.data.expressions import Scope
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.syntax import parse_expression

R_FOLDER = Path(__file__).parent / "model_matrices"


@dataclass
class Table:
    columns: dict
    n_rows: int
    id: str | None = None
    labels: dict = field(default_factory=dict)

    @property
    def names(self):
        return list(self.columns)

    def column(self, name):
        if name not in self.columns:
            raise Mistake(f"There is no column '{name}'.{suggestion(name, self.columns)}")
        return self.columns[name]

    def label(self, name):
        return self.labels.get(name, name)


def evaluate(text, data):
    return Scope.of(data).single(parse_expression(text)).column


def factor(values, levels=None, **options):
    levels = levels or sorted(set(values) - {None}, key=str.lower)
    return Factor(np.array([-1 if x is None else levels.index(x) for x in values], np.int32), levels, **options)


def table(**given):
    """Lists of numbers or of text, with None for missing; or ready columns."""
    columns = {}
    for name, values in given.items():
        if not isinstance(values, Numbers | Factor):
            values = factor(values) if any(isinstance(x, str) for x in values) else Numbers(np.array(values, float))
        columns[name] = values
        entries = values.values if isinstance(values, Numbers) else values.codes
        entries.flags.writeable = False
    return Table(columns, len(entries))


@cache
def simulated():
    with (R_FOLDER / "data.csv").open(encoding="utf-8", newline="") as file:
        text = {name: [None if x == "NA" else x for x in cells] for name, *cells in zip(*csv.reader(file), strict=True)}
    typed = {name: factor(text[name], ordered=name == "o", logical=name == "flag") for name in [*"abho", "flag"]}
    typed["day"] = Numbers(np.array(text["day"], "datetime64[D]").astype(float), is_date=True)
    return table(**{name: typed.get(name) or [x and float(x) for x in cells] for name, cells in text.items()})
