"""`cases` tables: one row for each row of the dataset, null where the model does not use it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Columns, Output
from lmdiag_steps.steps.row_names import levels_at

_BLOCK_VALUES = 1 << 22

CaseValues = Mapping[str, Any] | Callable[[slice], Mapping[str, Any]]
"""Arrays over the fit's rows; or a function that gives them for a slice of those rows, so that a wide table is
never whole in memory."""


def write_cases(context: Context, out: Output, values: CaseValues, reasons: bool = False) -> None:
    out.table_in_blocks("cases", _blocks(context, values, reasons))


def _blocks(context: Context, values: CaseValues, reasons: bool) -> Iterator[Columns]:
    design = context.design
    step = max(_BLOCK_VALUES // (len(design.names) + 8), 4096)
    for start in range(0, design.n_rows, step):
        rows = slice(start, min(start + step, design.n_rows))
        used = slice(*np.searchsorted(design.rows, [rows.start, rows.stop]).tolist())
        block = context.row_keys(np.arange(rows.start, rows.stop))
        found = values(used) if callable(values) else {name: array[used] for name, array in values.items()}
        places = design.rows[used] - start
        block |= {name: _spread(array, places, rows.stop - start) for name, array in found.items()}
        if reasons:
            block["dropped_because"] = levels_at(design.dropped_because, rows)
        yield block


def _spread(values: Any, places: Any, length: int) -> Any:
    if len(values) == length:
        return values
    spread = np.full(length, np.nan) if values.dtype.kind == "f" else np.ma.masked_all(length, values.dtype)
    spread[places] = values
    return spread
