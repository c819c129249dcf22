"""Reading Parquet tables without importing pandas or the statistics."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from lmdiag_steps.errors import Mistake

Row = dict[str, Any]


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Those of `columns` that the file has."""
    try:
        with pa.OSFile(str(path)) as source, pq.ParquetFile(source, pre_buffer=False) as file:
            return file.read(columns, use_threads=False)
    except pa.ArrowInvalid:
        raise Mistake(f"{path} is damaged. Run the study again.") from None
