"""Delimited text, read in blocks so that a column of numbers is never held as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from lmdiag_steps.data.arrow import to_arrow, to_floats, to_numpy
from lmdiag_steps.data.files.decoding import find_encoding, text_blocks
from lmdiag_steps.data.files.dialect import delimited, find_delimiter, sample_rows, split_rows, usual_width
from lmdiag_steps.data.files.layout import SAMPLE_ROWS, Row, Shape, find_header, name_columns, refuse_summary
from lmdiag_steps.data.files.request import missing_codes
from lmdiag_steps.data.files.source import Source, tidy_name
from lmdiag_steps.data.files.spelling import LONG_INTEGER, MISSING, among, decimal_mark, matches
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

_SAMPLE_SIZE = 100_000


@dataclass(frozen=True)
class _Table:
    path: Path
    spec: DatasetSpec
    encoding: str
    delimiter: str
    decimal: str
    first_line: int
    names: list[str]
    shape: Shape


def read_text(path: Path, spec: DatasetSpec) -> Source:
    table = _survey(path, spec)
    names = [tidy_name(name, i) for i, name in enumerate(table.names)]
    as_written = {spec.id, *spec.factors, *spec.ordered, *spec.dates}
    numeric = {i for i, name in enumerate(names) if name not in as_written}
    chunks: list[list[pa.Array]] = [[] for _ in names]
    lines, again = [], set()
    for numbers, columns in _blocks(table):
        lines.append(numbers)
        for i, cells in enumerate(columns):
            if i in numeric:
                if (values := _plain_numbers(cells, table.decimal, missing_codes(spec, names[i]))) is not None:
                    chunks[i].append(values)
                    continue
                numeric.remove(i)
                if chunks[i]:
                    again.add(i)
                    chunks[i] = []
            if i not in again:
                chunks[i].append(cells)
    if again:
        # These began as numbers and turned out to hold more.
        for _, columns in _blocks(table):
            for i in again:
                chunks[i].append(columns[i])
    line = np.concatenate(lines) if lines else np.empty(0)
    kept = [i for i, name in enumerate(table.names) if name or spec.header == 0 or not all(map(_is_void, chunks[i]))]
    return Source(
        [names[i] for i in kept],
        len(line),
        lambda position: pa.chunked_array(chunks[kept[position]]),
        lambda row: f"line {line[row]}",
        table.decimal,
    )


def _is_void(cells: pa.Array) -> bool:
    return cells.null_count == len(cells)


def _survey(path: Path, spec: DatasetSpec) -> _Table:
    encoding = spec.encoding or find_encoding(path, spec)
    first_line = spec.header or 1
    text = next((text for text, _, _ in _lines_between(path, encoding, spec, first_line)), "")
    lines = text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    # Very long lines need not be many.
    sample = "\n".join(lines[: max(40, len(lines) * _SAMPLE_SIZE // (1 + sum(map(len, lines))))])
    delimiter = "\t" if spec.delimiter == "tab" else spec.delimiter or find_delimiter(sample)
    rows = sample_rows(sample, delimiter, first_line)
    width = usual_width(rows)
    # A sentence can split into more cells than the table has.
    likely = [row for row in rows if row.line == spec.header or row.filled <= width * (1 if row.has_values else 2)]
    header = find_header(likely, spec)
    body = [row for row in rows if row.line > header.line]
    names = name_columns(_aligned(header.cells, body), body)
    cells = (cell for row in body if len(row.cells) == len(names) for cell in row.cells)
    decimal = spec.decimal or ("." if delimiter == "," else decimal_mark(cells, "," if delimiter == ";" else "."))
    first_line = body[0].line if body else header.line + 1
    return _Table(path, spec, encoding, delimiter, decimal, first_line, names, Shape.of(len(names), body))


def _aligned(names: list[str], body: list[Row]) -> list[str]:
    """A name, perhaps empty, for each cell of a row."""
    width = usual_width(body)
    if not names:
        return [""] * width
    if width and not any(names[width:]):
        names = names[:width]
    full = [row.cells for row in body if len(row.cells) == width]
    if width == len(names) + 1 and any(cells[-1] for cells in full):
        # R writes no cell above its row names. They are unique, and on every row.
        is_named = len({cells[0] for cells in full}) == len(full) and len(names) > 1
        if is_named and not any(len(row.cells) == len(names) for row in body[: len(full)]):
            return ["", *names]
    return names


def _lines_between(path: Path, encoding: str, spec: DatasetSpec, first: int) -> Iterator[tuple[str, range, bool]]:
    """Blocks from line `first` to `last_line`, each with its line numbers and whether the file ends there."""
    start = 1
    for text, is_last in text_blocks(path, encoding, spec):
        stop = start + text.count("\n")
        wanted = range(max(start, first), min(stop, (spec.last_line or stop) + 1))
        if 0 < len(wanted) < stop - start:
            text = "\n".join(text.split("\n")[wanted.start - start : wanted.stop - start]) + "\n"
        if wanted:
            yield text, wanted, is_last
        start = stop


def _blocks(table: _Table) -> Iterator[tuple[NDArray[np.int32], list[pa.Array]]]:
    """The line numbers and columns of the rows that hold data."""
    for raw, numbers, is_last in _lines_between(table.path, table.encoding, table.spec, table.first_line):
        text, delimiter = delimited(raw, table.delimiter)
        if is_last and table.spec.last_line is None:
            text, numbers = _without_notes(text, delimiter, numbers, table)
        columns = _split_evenly(text, delimiter, table.shape.width, len(numbers))
        if columns is None:
            rows = [row for row in split_rows(text, delimiter, numbers.start) if _is_row(row, delimiter, table)]
            lines = np.array([row.line for row in rows], np.int32)
            columns = [to_arrow([row.cells[i] for row in rows], pa.string()) for i in range(table.shape.width)]
        else:
            lines = np.arange(numbers.start, numbers.stop, dtype=np.int32)
            if (empty := _empty_rows(columns)).any():
                lines, columns = lines[~empty], [cells.filter(to_arrow(~empty)) for cells in columns]
        if len(lines):
            yield lines, columns


def _without_notes(text: str, delimiter: str, numbers: range, table: _Table) -> tuple[str, range]:
    lines = text.split("\n")[:-1]
    end = len(lines)
    while end and not lines[end - 1].strip(delimiter + ' "'):
        end -= 1
    start = max(0, end - SAMPLE_ROWS)
    while start and "".join(lines[start:end]).count('"') % 2 and end - start < 2 * SAMPLE_ROWS:
        start -= 1
    rows = list(split_rows("\n".join(lines[start:end]), delimiter, numbers.start + start))
    n_notes = table.shape.count_notes(rows)
    refuse_summary(rows[: len(rows) - n_notes], table.spec)
    if not n_notes:
        return text, numbers
    end = rows[-n_notes].line - numbers.start
    return "\n".join(lines[:end]) + "\n", numbers[:end]


def _split_evenly(text: str, delimiter: str, width: int, n_lines: int) -> list[pa.Array] | None:
    """Arrow's quick split, if every line is one whole row."""
    # Arrow keeps a quote that follows spaces as part of the cell, and `split_rows` does not.
    if '"' in text and ' "' in text and re.search(f'[\n{re.escape(delimiter)}] +"', f"\n{text}"):
        return None
    data, names = text.encode(), [str(i) for i in range(width)]
    try:
        split = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) for column in split.combine_chunks().columns] if split.num_rows == n_lines else None


def _is_row(row: Row, delimiter: str, table: _Table) -> bool:
    width, where = table.shape.width, f"{table.spec.path}, line {row.line}"
    for cell in row.cells:
        if "\n" in cell and width > 1 and _swallows_rows(cell, delimiter, table.shape):
            raise Mistake(f"{where}: a quote opens and takes in the rows after it. Close or remove it.", ("path",))
    if row.fits(width):
        return True
    if row.is_remark and row.cells[0].startswith("#"):
        return False
    fix = "Put quotes round a cell that holds the delimiter" if len(row.cells) > width else "Fill in or remove the line"
    raise Mistake(
        f"{where} has {len(row.cells)} {'cell' if len(row.cells) == 1 else 'cells'}, but the table has {width} "
        f"columns. {fix}. If the table was misjudged, set `delimiter`, `header` or `last_line`.",
        ("path",),
    )


def _swallows_rows(cell: str, delimiter: str, shape: Shape) -> bool:
    later = (Row(0, line.split(delimiter)) for line in cell.split("\n")[1:])
    return any(len(row.cells) == shape.width and row.has_values for row in later)


def _empty_rows(columns: list[pa.Array]) -> NDArray[np.bool_]:
    empty = np.ones(len(columns[0]), np.bool_)
    for cells in columns:
        empty &= to_numpy(pc.binary_length(pc.utf8_trim_whitespace(cells)), np.int32) == 0
        if not empty.any():
            break
    return empty


def _plain_numbers(cells: pa.Array, decimal: str, na: list[str]) -> pa.Array | None:
    """The cells as doubles, if each is missing or a number that can be read in only one way."""
    values = _cast(cells, decimal)
    if values is None:
        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(to_arrow(among(cells, [*MISSING, *na])), pa.nulls(len(cells), pa.string()), cells)
        values = _cast(cells, decimal)
    if values is None or ((np.abs(to_floats(values)) >= 1e15).any() and matches(cells, LONG_INTEGER).any()):
        return None
    return values


def _cast(cells: pa.Array, decimal: str) -> pa.Array | None:
    if decimal == ",":
        if to_numpy(pc.match_substring(cells, "."), np.bool_).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        # A cast goes on after a failure, and slowly, so a few cells are tried first.
        cells[:50].cast(pa.float64())
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
