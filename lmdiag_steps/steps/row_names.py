"""What a dataset's rows are called, in sentences and in tables."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.columns import Column, Dataset, Factor, Numbers
from lmdiag_steps.data.values import date_texts
from lmdiag_steps.stats.blocks import Ints, row_blocks

_LARGEST_EXACT = 2.0**53


class RowNames:
    """Apart from the context, so that a subject does not refer back to it and both are freed when the step ends."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def _ids(self) -> Column | None:
        return None if self._dataset.id is None else self._dataset.column(self._dataset.id)

    @cached_property
    def _are_whole(self) -> bool:
        """Of the whole column, since every block of a table must have the same type."""
        assert isinstance(self._ids, Numbers)
        blocks = (self._ids.values[rows] for rows in row_blocks(len(self._ids.values), 1))
        return not any(((np.floor(block) < block) | (np.abs(block) > _LARGEST_EXACT)).any() for block in blocks)

    def of(self, row: int) -> str:
        """The id of one of the dataset's rows (0-based), or else its number."""
        ids = self._ids
        if isinstance(ids, Factor):
            return ids.levels[ids.codes[row]] if ids.codes[row] >= 0 else f"row {row + 1}"
        if ids is None or np.isnan(value := ids.values[row]):
            return str(row + 1) if ids is None else f"row {row + 1}"
        if ids.is_date:
            return date_texts(ids.values[row : row + 1])[0]
        return f"{value:.16g}"

    def keys(self, rows: Ints) -> dict[str, Any]:
        numbers = {"row": rows.astype(np.int64) + 1}
        return numbers if self._ids is None else numbers | {"id": self._cells(self._ids, rows)}

    def _cells(self, ids: Column, rows: Ints) -> pa.Array:
        """Whole numbers stay whole and dates stay dates, so that results join the user's own table."""
        if isinstance(ids, Factor):
            return levels_at(ids, rows)
        values = ids.values[rows]
        if not (self._are_whole or ids.is_date):
            return to_arrow(values)
        counts = np.nan_to_num(values if self._are_whole else np.rint(values * 86400)).astype(np.int64)
        if ids.is_date and self._are_whole:
            return to_arrow(np.ma.masked_array(counts, np.isnan(values), np.int32)).view(pa.date32())
        cells = to_arrow(np.ma.masked_array(counts, np.isnan(values)))
        return cells.view(pa.timestamp("s")) if ids.is_date else cells


def levels_at(factor: Factor, rows: Ints | slice) -> pa.Array:
    present, codes = np.unique(factor.codes[rows], return_inverse=True)
    levels = [factor.levels[code] if code >= 0 else None for code in present.tolist()]
    return to_arrow(levels, pa.string()).take(to_arrow(codes))
