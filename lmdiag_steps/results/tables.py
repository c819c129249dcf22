"""Reading Parquet tables without importing pandas or the statistics."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(str(path)) as file:
        return file.read(columns, use_threads=False)
