"""Stata, SPSS and SAS files, with their variable and value labels."""

from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.files.source import Source
from lmdiag_steps.study.dataset import DatasetSpec

_READERS = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por", ".sas7bdat": "sas7bdat", ".xpt": "xport"}


def read_labelled(path: Path, spec: DatasetSpec) -> Source:
    """Values that the file itself declares missing are missing."""
    read = getattr(pyreadstat, f"read_{_READERS[path.suffix.lower()]}")
    options = {"encoding": spec.encoding} if spec.encoding else {}
    data, about = read(str(path), output_format="dict", **options)
    names = about.column_names
    if timed := [name for name in names if isinstance(_first(data[name]), time)]:
        # As a time of day, a duration would lose its whole days.
        ticks, _ = read(str(path), output_format="dict", usecols=timed, disable_datetime_conversion=True, **options)
        a_second = 1000 if path.suffix.lower() == ".dta" else 1
        data |= {name: np.array(ticks[name], np.float64) / a_second for name in timed}
    columns = [_column(data.pop(name)) for name in names]
    return Source(
        names,
        len(columns[0]) if columns else 0,
        columns.__getitem__,
        labels=dict(enumerate(about.column_labels)),
        value_labels={i: about.variable_value_labels.get(name, {}) for i, name in enumerate(names)},
    )


def _first(cells: list[Any]) -> Any:
    return next((cell for cell in cells if cell is not None), None)


def _column(cells: list[Any]) -> pa.Array:
    first = _first(cells)
    if isinstance(first, str):
        return to_arrow(cells, pa.string())
    if isinstance(first, date):
        return to_arrow([cell and cell.isoformat() for cell in cells], pa.string())
    return to_arrow(np.array(cells, np.float64))
