"""The groups that a column splits a dataset into."""

import numpy as np

from lmdiag_steps.data.columns import Dataset, Factor
from lmdiag_steps.errors import Mistake

_MOST_GROUPS = 500


def levels_in_use(dataset: Dataset, name: str) -> list[str]:
    column = dataset.column(name)
    if column.doubt:
        raise Mistake(column.doubt)
    values = np.unique(column.codes[column.codes >= 0] if isinstance(column, Factor) else column.values)
    values = values[~np.isnan(values)]
    if not 0 < len(values) <= _MOST_GROUPS:
        raise Mistake(
            f"'{name}' has {len(values):,} values, and `by` takes 1 to {_MOST_GROUPS}. Derive groups with cut()."
        )
    if isinstance(column, Factor):
        return [column.levels[code] for code in values]
    if column.is_date:
        return [str(np.datetime64(int(days), "D")) for days in values]
    return [np.format_float_positional(value, trim="-") for value in values]
