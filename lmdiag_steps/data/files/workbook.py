"""A sheet of an Excel or OpenDocument workbook."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.files.layout import SAMPLE_ROWS, Row, Shape, find_header, name_columns, refuse_summary
from lmdiag_steps.data.files.source import Source, no_rows, tidy_name
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.study.dataset import DatasetSpec


def read_workbook(path: Path, spec: DatasetSpec) -> Source:
    with CalamineWorkbook.from_path(path) as book:
        sheet = _sheet(book, spec)
        numbered = enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0])
    del sheet
    rows = [(line, cells) for line, cells in numbered if (spec.header or 0) <= line <= (spec.last_line or line)]
    rows = [(line, cells) for line, cells in rows if any(not isinstance(cell, str) or cell.strip() for cell in cells)]
    header = find_header(_as_text(rows[:SAMPLE_ROWS]), spec)
    rows = [row for row in rows if row[0] > header.line]
    if not rows:
        raise no_rows(spec)
    names = header.cells or [""] * len(rows[0][1])
    if spec.last_line is None:
        last = _as_text(rows[-SAMPLE_ROWS:])
        n_notes = Shape.of(len(names), _as_text(rows[:SAMPLE_ROWS])).count_notes(last)
        refuse_summary(last[: len(last) - n_notes], spec)
        del rows[len(rows) - n_notes :]
    kept = [i for i, name in enumerate(names) if name or any(cells[i] != "" for _, cells in rows)]
    body = [Row(row.line, [row.cells[i] for i in kept]) for row in _as_text(rows[:SAMPLE_ROWS])]
    names = name_columns([names[i] for i in kept], body)
    return Source(
        [tidy_name(name, i) for i, name in enumerate(names)],
        len(rows),
        lambda position: _column([cells[kept[position]] for _, cells in rows], spec.decimal or "."),
        lambda row: f"row {rows[row][0]}",
    )


def _sheet(book: CalamineWorkbook, spec: DatasetSpec) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if spec.sheet is None:
        visible = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names if name in visible)
        return next(filter(_holds_table, sheets), None) or book.get_sheet_by_name(names[0], load_merged_cells=False)
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if chosen := (by_number | {name.strip(): name for name in names}).get(spec.sheet.strip()):
        return book.get_sheet_by_name(chosen, load_merged_cells=False)
    raise Mistake(f"{spec.path} has no sheet '{spec.sheet}'.{suggestion(spec.sheet, names)}", ("sheet",))


def _holds_table(sheet: CalamineSheet) -> bool:
    """As a cover sheet does not."""
    rows = _as_text(list(enumerate(sheet.to_python(nrows=SAMPLE_ROWS))))
    return sum(row.filled > 1 and row.has_values for row in rows) > 1


def _as_text(rows: Sequence[tuple[int, Sequence[Any]]]) -> list[Row]:
    return [Row(line, [_text(cell, ".").strip() for cell in cells]) for line, cells in rows]


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _column(cells: list[Any], decimal: str) -> pa.Array:
    """Anything but a column of numbers is written out, and read by the rules for text."""
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return to_arrow(np.array([np.nan if cell == "" else cell for cell in cells], np.float64))
    return to_arrow([_text(_in_seconds(cell), decimal) for cell in cells], pa.string())


def _in_seconds(cell: Any) -> Any:
    """Times of day and durations, as every other format gives them."""
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell) - datetime.min
    return cell.total_seconds() if isinstance(cell, timedelta) else cell
