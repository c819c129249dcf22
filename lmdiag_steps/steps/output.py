"""Where a step puts what it makes. Files keep a temporary name until the whole step has succeeded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.verdicts.check import Check

PART_SUFFIX = ".lmdiag-part"

Columns = Mapping[str, Any]
"""By name: Arrow or numpy arrays (NaN is null), Factors or lists."""

_CHECK_TYPES = {name: pa.float64() if hint is float else pa.string() for name, hint in get_type_hints(Check).items()}


def as_table(columns: Columns | pa.Table) -> pa.Table:
    if isinstance(columns, pa.Table):
        return columns
    arrays = [values if isinstance(values, pa.Array) else to_arrow(values) for values in columns.values()]
    return pa.Table.from_batches([pa.RecordBatch.from_arrays(arrays, list(columns))])


def texts(values: Iterable[str | None]) -> pa.Array:
    """A text column, which keeps its type when it is empty or all null."""
    return to_arrow(list(values), type=pa.string())


class Output:
    def __init__(self, folder: Path, labels: Mapping[str, str]) -> None:
        self.folder = folder
        self.parts: dict[str, Path] = {}
        self.facts: dict[str, Any] = {}
        """A few JSON values for the workflow, kept in the job's receipt."""
        self._labels = labels

    def path(self, name: str) -> Path:
        """Where to write the file that will be called `name`."""
        if not self.parts:
            self.folder.mkdir(parents=True, exist_ok=True)
        return self.parts.setdefault(name, self.folder / f".{name}{PART_SUFFIX}")

    def text(self, name: str, content: str) -> None:
        self.path(name).write_bytes(content.encode())

    def figure(self, name: str, png: bytes) -> None:
        self.path(f"{name}.png").write_bytes(png)

    def table(self, name: str, columns: Columns | pa.Table) -> None:
        self.table_in_blocks(name, [columns])

    def table_in_blocks(self, name: str, blocks: Iterable[Columns | pa.Table]) -> None:
        tables = map(as_table, blocks)
        first = next(tables)
        # Residuals do not compress, and trying costs more than computing them.
        is_float = {field.name: pa.types.is_floating(field.type) for field in first.schema}
        file = pa.output_stream(str(self.path(f"{name}.parquet")), compression=None, buffer_size=1 << 16)
        with (
            file,
            pq.ParquetWriter(
                file,
                first.schema,
                compression={column: "none" if floating else "zstd" for column, floating in is_float.items()},
                use_dictionary=[field.name for field in first.schema if pa.types.is_string(field.type)],
                column_encoding={"row": "DELTA_BINARY_PACKED"} if "row" in is_float else None,
                write_statistics=False,
                write_batch_size=1 << 16,
            ) as writer,
        ):
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)

    def checks(self, checks: Sequence[Check]) -> None:
        columns: dict[str, Any] = {name: texts([label] * len(checks)) for name, label in self._labels.items()}
        for name in dict.fromkeys([*_CHECK_ORDER, *(field.name for field in fields(Check))]):
            values = [getattr(check, name) for check in checks]
            columns[name] = texts(values) if _CHECK_TYPES[name] == pa.string() else np.array(values, float)
        self.table("checks", columns)


_CHECK_ORDER = ("check", "term", "statistic", "df", "p_value", "effect", "threshold", "status", "message")
