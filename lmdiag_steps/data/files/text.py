"""Delimited text."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from lmdiag_steps.data.files.source import Source
from lmdiag_steps.study.dataset import DatasetSpec


def read_text(path: Path, spec: DatasetSpec) -> Source:
    names = csv.open_csv(path).schema.names
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())))
    return Source(names, table.num_rows, table.column, lambda row: f"line {row + 2}")
