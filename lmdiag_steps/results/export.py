"""The tables as CSV files or a workbook, for those who do not read Parquet."""

import codecs
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.results.files import replacing
from lmdiag_steps.results.manifest import Manifest, read_manifest

_ALWAYS = ("models", "coefficients", "checks")
_PLACES = (
    re.compile(r"models/(?P<model>[^/]+)/((?P<fit>base|wls)/)?(?P<table>[^/]+/[^/]+)\.parquet"),
    re.compile(r"sensitivity/(?P<sensitivity>[^/]+)/(?P<table>[^/]+)\.parquet"),
    re.compile(r"(?P<table>[^/]+)\.parquet"),
)
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _SHEET_NAME = 1_048_576, 16_384, 32_767, 31

_Part = tuple[Path, dict[str, str]]
"""A file, and the columns that say whose it is."""


class _Stack:
    """One table of every model or grid, read a piece at a time."""

    def __init__(self, name: str, parts: Sequence[_Part]) -> None:
        self.name, self._parts, self.rows = name.replace("/", "_"), parts, 0
        types: dict[str, pa.DataType] = {}
        for path, labels in parts:
            metadata = pq.read_metadata(str(path))
            self.rows += metadata.num_rows
            types |= dict.fromkeys(labels, pa.string())
            for field in metadata.schema.to_arrow_schema():
                is_plain = pa.types.is_primitive(field.type) and types.get(field.name, field.type) == field.type
                types[field.name] = field.type if is_plain else pa.string()
        self.schema = pa.schema(types)

    def batches(self) -> Iterator[list[pa.Array]]:
        for path, labels in self._parts:
            with pq.ParquetFile(str(path)) as file:
                for batch in file.iter_batches(16_384):
                    columns = {name: pa.repeat(label, len(batch)) for name, label in labels.items()}
                    columns |= dict(zip(batch.schema.names, batch.columns, strict=True))
                    yield [_flat(columns.get(f.name, pa.nulls(len(batch)))).cast(f.type) for f in self.schema]


def export_tables(results: Path, out: Path, further: Sequence[str], force: bool) -> list[Path]:
    """Returns the files that it wrote. It writes all of them or none."""
    known = _tables_in(results, read_manifest(results))
    for name in further:
        if name not in known:
            raise Mistake(f"These results have no table '{name}'.{suggestion(name, known)}")
    if out.suffix.lower() in (".csv", ".xls", ".ods") or (out.is_file() and out.suffix.lower() != ".xlsx"):
        raise Mistake(f"{out} cannot hold the tables. Name a folder for CSV files, or a workbook that ends in .xlsx.")
    names = dict.fromkeys([*_ALWAYS, *({"specifications"} & known.keys()), *further])
    try:
        stacks = [_Stack(name, known[name]) for name in names]
        is_workbook = out.suffix.lower() == ".xlsx"
        paths = [out] if is_workbook else [out / f"{stack.name}.csv" for stack in stacks]
        if not force and (taken := [path for path in paths if path.exists()]):
            raise Mistake(f"{taken[0]} is there already. Choose another name, or replace it with --force.")
        with ExitStack() as files:
            parts = [files.enter_context(replacing(path)) for path in paths]
            if is_workbook:
                _write_workbook(stacks, parts[0])
            else:
                for stack, part in zip(stacks, parts, strict=True):
                    _write_csv(stack, part)
    except (pa.ArrowInvalid, KeyError):
        raise Mistake(f"A table is damaged. See which with: lmdiag verify {results}") from None
    return paths


def _tables_in(results: Path, manifest: Manifest) -> dict[str, list[_Part]]:
    tables: dict[str, list[_Part]] = {}
    for artifact in manifest.artifacts:
        if match := next(filter(None, (place.fullmatch(artifact) for place in _PLACES)), None):
            labels = {name: value for name, value in match.groupdict().items() if value}
            tables.setdefault(labels.pop("table"), []).append((results / artifact, labels))
    return tables


def _flat(column: pa.Array) -> pa.Array:
    if not pa.types.is_nested(column.type):
        return column
    return pc.binary_join(column.cast(pa.list_(pa.string())), ", ")


def _write_csv(stack: _Stack, path: Path) -> None:
    def as_text(column: pa.Array) -> pa.Array:
        """A spreadsheet would run a cell that starts like a formula, in quotes too."""
        return pc.replace_substring_regex(column, _FORMULA_START, r"'\1") if column.type == pa.string() else column

    schema = pa.schema(zip(as_text(pa.array(stack.schema.names)).to_pylist(), stack.schema.types, strict=True))
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it Excel reads a legacy encoding
        with pyarrow.csv.CSVWriter(file, schema) as writer:
            for columns in stack.batches():
                writer.write_batch(pa.record_batch(list(map(as_text, columns)), schema=schema))


def _write_workbook(stacks: Sequence[_Stack], path: Path) -> None:
    from xlsxwriter import Workbook

    for stack in stacks:
        if stack.rows >= _SHEET_ROWS or len(stack.schema) > _SHEET_COLUMNS:
            size = f"{stack.rows:,} rows and {len(stack.schema):,} columns"
            raise Mistake(
                f"{stack.name} has {size}, which is more than a sheet holds. Export to a folder of CSV files."
            )
    with path.open("wb") as file, Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for stack in stacks:
            name = stack.name[:_SHEET_NAME]
            sheet = book.add_worksheet(None if book.get_worksheet_by_name(name) else name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, stack.rows, len(stack.schema) - 1)
            sheet.set_row(0, None, bold)
            for column, field in enumerate(stack.schema):
                sheet.set_column(column, column, max(20 if field.type == pa.string() else 12, len(field.name) + 4))
                _write_cell(sheet, 0, column, field.name)
            rows = (row for batch in stack.batches() for row in zip(*(c.to_pylist() for c in batch), strict=True))
            for number, row in enumerate(rows, 1):
                for column, value in enumerate(row):
                    _write_cell(sheet, number, column, value)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif value is not None:
        if len(text := str(value)) > _CELL_CHARACTERS:
            raise Mistake(f"A text in {sheet.name} is longer than a cell holds. Export to a folder of CSV files.")
        if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, column, "<", "r", text[2:])
        else:
            sheet.write_string(row, column, text)
