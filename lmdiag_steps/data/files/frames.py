"""Tables that are already typed: Parquet, Feather, and frames in memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.files.source import ROW_NAMES, Cells, Source, readable
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec


def read_parquet(path: Path, spec: DatasetSpec) -> Source:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False)
    names = file.schema_arrow.names

    def read(position: int) -> Cells:
        with readable(path, spec, "Parquet"):
            return file.read([names[position]], use_threads=False).column(names[position])

    return Source(_names(names), file.metadata.num_rows, read)


def read_feather(path: Path, spec: DatasetSpec) -> Source:
    names = pa.ipc.open_file(pa.OSFile(str(path))).schema.names

    def read(position: int) -> Cells:
        options = pa.ipc.IpcReadOptions(included_fields=[position], use_threads=False)
        with readable(path, spec, "Feather"), pa.OSFile(str(path)) as file:
            return pa.ipc.open_file(file, options=options).read_all().column(0)

    return Source(_names(names), len(read(0)) if names else 0, read)


def read_arrow_stream(path: Path, spec: DatasetSpec) -> Source:
    with pa.OSFile(str(path)) as file:
        return frame_source(pa.ipc.open_stream(file), spec)


def frame_source(frame: Any, spec: DatasetSpec) -> Source:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _pandas_source(frame)
    if not hasattr(frame, "__arrow_c_stream__"):
        raise Mistake(f"The data must be a pandas, polars or Arrow table, not a {type(frame).__name__}.", ("path",))
    table = pa.RecordBatchReader.from_stream(frame).read_all()
    return Source(_names(table.column_names), table.num_rows, table.column)


def _names(names: Sequence[str]) -> list[str]:
    return [ROW_NAMES if name == "__index_level_0__" else name for name in names]


def _pandas_source(frame: Any) -> Source:
    columns = [(str(name), series) for name, series in frame.items()]
    for level, name in enumerate(frame.index.names):
        name = ROW_NAMES if name is None else str(name)
        if name not in dict(columns):
            columns.append((name, frame.index.get_level_values(level)))

    def read(position: int) -> Cells:
        series = columns[position][1]
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            # Numbers and text in one column.
            pairs = zip(series, series.isna(), strict=True)
            return to_arrow([None if missing else str(value) for value, missing in pairs], pa.string())

    return Source([name for name, _ in columns], len(frame), read)
