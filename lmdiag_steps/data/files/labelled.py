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
    columns = [_column(data.pop(name)) for name in names]
    return Source(
        names,
        len(columns[0]) if columns else 0,
        columns.__getitem__,
        labels=dict(enumerate(about.column_labels)),
        value_labels={i: about.variable_value_labels.get(name, {}) for i, name in enumerate(names)},
    )


def _column(cells: list[Any]) -> pa.Array:
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, str):
        return to_arrow(cells, pa.string())
    if isinstance(first, date):
        return to_arrow([cell and cell.isoformat() for cell in cells], pa.string())
    if isinstance(first, time):
        cells = [cell and 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6 for cell in cells]
    return to_arrow(np.array(cells, np.float64))
