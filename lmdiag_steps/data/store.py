"""The typed copy of a dataset, in Parquet.

The dataset's columns lie end to end, each in row groups of its own, so that it is written and read one column at a
time. Numbers and a factor's codes go in the field `value`, a factor's levels in `level`, and the rest in the footer.
"""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lmdiag_steps.data.arrow import to_arrow, to_floats, to_strings
from lmdiag_steps.data.columns import Column, Dataset, Factor, Numbers
from lmdiag_steps.errors import Mistake, suggestion

_SCHEMA = pa.schema([pa.field("value", pa.float64(), nullable=False), pa.field("level", pa.string())])
_FOOTER_KEY = b"lmdiag"
_GROUP_ROWS = 1 << 19
MEMO_BYTES = 64 << 20


class LazyDataset:
    """Loads a column when it is asked for, and remembers the latest few."""

    def __init__(
        self,
        names: Sequence[str],
        n_rows: int,
        id: str | None,
        labels: Mapping[str, str],
        load: Callable[[str], Column],
        unused_row_names: bool = False,
    ) -> None:
        self.names = names
        self.n_rows = n_rows
        self.id = id
        self.unused_row_names = unused_row_names
        self._labels = labels
        self._load = load
        self._memo: dict[str, Column] = {}
        self._lock = threading.Lock()

    def column(self, name: str) -> Column:
        if name not in self.names:
            raise Mistake(f"There is no column '{name}'.{suggestion(name, self.names)}")
        column = self._memo.get(name) or self._load(name)
        with self._lock:  # a large model's steps share a dataset
            self._memo.pop(name, None)
            self._memo[name] = column
            while len(self._memo) * self.n_rows * 8 > MEMO_BYTES:
                del self._memo[next(iter(self._memo))]
        return column

    def label(self, name: str) -> str:
        return self._labels.get(name, name)


def has_unused_row_names(dataset: Dataset) -> bool:
    """Whether its file names the rows, while cases go by number for want of an `id`."""
    return isinstance(dataset, LazyDataset) and dataset.unused_row_names


def save_dataset(dataset: Dataset, path: Path) -> None:
    columns = {}
    groups = 0
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}
    with path.open("wb") as file, pq.ParquetWriter(file, _SCHEMA, write_batch_size=1 << 16, **options) as writer:
        for name in dataset.names:
            column = dataset.column(name)
            entry: dict[str, Any] = {"first": groups, "doubt": column.doubt, "definitions": column.definitions}
            values = column.values if isinstance(column, Numbers) else column.codes
            for start in range(0, dataset.n_rows, _GROUP_ROWS):
                _write_group(writer, np.ascontiguousarray(values[start : start + _GROUP_ROWS], np.float64))
                groups += 1
            if isinstance(column, Numbers):
                entry["is_date"] = column.is_date
            else:
                entry |= {"ordered": column.ordered, "logical": column.logical, "levels": groups}
                # The leading null keeps the group in being when there are no levels.
                levels = pa.concat_arrays([pa.nulls(1, pa.string()), to_arrow(column.levels, pa.string())])
                _write_group(writer, np.zeros(len(levels)), levels)
                groups += 1
            columns[name] = entry
        labels = {name: dataset.label(name) for name in dataset.names}
        footer = {"n_rows": dataset.n_rows, "id": dataset.id, "labels": labels, "columns": columns}
        footer["unused_row_names"] = has_unused_row_names(dataset)
        writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(footer)})


def _write_group(writer: pq.ParquetWriter, values: np.ndarray, levels: pa.Array | None = None) -> None:
    doubles = pa.Array.from_buffers(pa.float64(), len(values), [None, pa.py_buffer(values)])
    arrays = [doubles, pa.nulls(len(values), pa.string()) if levels is None else levels]
    writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=_SCHEMA), row_group_size=len(values))


def open_dataset(path: Path) -> Dataset:
    file = pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False)
    footer = json.loads(file.metadata.metadata[_FOOTER_KEY])
    n_rows = footer["n_rows"]

    def read(group: int, field: str) -> pa.ChunkedArray:
        return file.read_row_group(group, [field], use_threads=False).column(0)

    def load(name: str) -> Column:
        entry = footer["columns"][name]
        values: np.ndarray = np.empty(n_rows, np.int32 if "levels" in entry else np.float64)
        for group, start in enumerate(range(0, n_rows, _GROUP_ROWS), entry["first"]):
            values[start : start + _GROUP_ROWS] = to_floats(read(group, "value"))
        values.flags.writeable = False
        if "levels" not in entry:
            return Numbers(values, entry["is_date"], entry["doubt"], entry["definitions"])
        levels = to_strings(pa.concat_arrays(read(entry["levels"], "level").chunks)[1:])
        return Factor(values, levels, entry["ordered"], entry["logical"], entry["doubt"], entry["definitions"])

    return LazyDataset(
        list(footer["columns"]), n_rows, footer["id"], footer["labels"], load, footer["unused_row_names"]
    )
