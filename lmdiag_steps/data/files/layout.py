"""Finding the table in a text file or sheet: under any title, and above any notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from lmdiag_steps.data.files.source import ROW_NAMES
from lmdiag_steps.data.files.spelling import MISSING, is_number, is_value
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

SAMPLE_ROWS = 300
"""How far from either end of a file its table is looked for."""

# A spreadsheet's error, such as #DIV/0!, or a lone * is a cell of data.
_REMARK = re.compile(r"#(?!N/A|[A-Z/0]+[!?]|\d)|[*†]+\s*[^\W\d]|[^\d:]+:(\s|$)|(?i:sources?|notes?)\b.* ")
_CITATION = re.compile(r"(?i:sources?|notes?):.*,(19|20)\d\d,*")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|gesamt|summe):?", re.IGNORECASE)


class Row(NamedTuple):
    """A row that is not empty, with its cells stripped."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.cells))

    def fits(self, width: int) -> bool:
        return len(self.cells) >= width and not any(self.cells[width:])

    @property
    def is_remark(self) -> bool:
        return bool(_REMARK.match(self.cells[0]))


def find_header(rows: Sequence[Row], spec: DatasetSpec) -> Row:
    """The row of column names. Under `header: 0` it is an empty row on line 0."""
    if not rows:
        raise Mistake(f"{spec.path} is empty.", ("path",))
    if spec.header == 0:
        return Row(0, [])
    if spec.header is not None:
        if row := next((row for row in rows if row.line == spec.header), None):
            return row
        raise Mistake(f"{spec.path} has no column names on line {spec.header}.", ("header",))
    header = _likeliest_header(rows)
    numbers = [cell for cell in header.cells if is_number(cell)]
    if len(numbers) == header.filled or not all(map(str.isdigit, numbers)):
        raise Mistake(
            f"{spec.path}, line {header.line}: expected column names, but found numbers such as {numbers[0]}. "
            f"Add `header: {header.line}` if these are the names, or `header: 0` to call the columns V1, V2, ...",
            ("path",),
        )
    return header


def _likeliest_header(rows: Sequence[Row]) -> Row:
    """The fullest row of words above the data or, as when columns are named by years, the first wide row."""
    width = max(row.filled for row in [row for row in rows if row.has_values and not row.is_remark] or rows)

    def span(row: Row) -> int:
        return min(row.filled + (not row.cells[0]), width)

    wide = [row for row in rows if 2 * span(row) > width or (row.filled > 1 and not row.has_values)]
    start = next((i for i, row in enumerate(wide) if row.has_values and not _is_preamble(wide, i, width)), 0)
    above = [row for row in wide[:start] if not row.has_values and (2 * span(row) > width or span(wide[start]) < width)]
    if not above:
        return wide[start]
    # Rows with missing marks are data, and words that stand apart from the data are a title.
    above = [row for row in above if not _has_marks(row) and not row.is_remark] or above
    apart = max((i for i in range(1, len(above)) if above[i].line > above[i - 1].line + 1), default=0)
    return max(above[apart:] if span(above[-1]) == width else above, key=lambda row: (span(row), row.filled <= width))


def _has_marks(row: Row) -> bool:
    return any(cell in MISSING for cell in row.cells if cell)


def _is_preamble(rows: Sequence[Row], at: int, width: int) -> bool:
    """Whether a row with values, such as "Exported, 2024-01-05", has the column names still below it."""
    if any(not row.has_values and row.filled >= width for row in rows[:at]):
        return False
    for before, row in pairwise(rows[at:-1]):
        if not row.has_values:
            set_off = before.is_remark or before.filled < width or row.line > before.line + 1
            return set_off and row.filled + (not row.cells[0]) >= width and not _has_marks(row)
    return False


def name_columns(names: list[str], body: Sequence[Row]) -> list[str]:
    """R and pandas leave the first column's name empty when it holds the names of rows."""
    first = [row.cells[0] for row in body if len(row.cells) == len(names)]
    if not names[0] and any(names) and any(first) and len(set(first)) == len(first):
        return [ROW_NAMES, *names[1:]]
    return names


@dataclass(frozen=True)
class Shape:
    """What the table's rows look like, by which the notes under it are told from its last rows."""

    width: int
    valued: frozenset[int]
    """The columns that hold numbers or dates."""

    @staticmethod
    def of(width: int, body: Sequence[Row]) -> "Shape":
        rows = [row.cells[:width] for row in body if row.fits(width) and row.has_values][:30]
        columns = ([cell for cell in cells if cell not in MISSING] for cells in zip(*rows, strict=True))
        return Shape(
            width, frozenset(i for i, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells))
        )

    def count_notes(self, last: Sequence[Row]) -> int:
        """How many of the file's last rows are notes. A row that might be data is left to be read as data."""
        start = len(last)
        while start > 1 and not self._is_data(last[start - 1], last[start - 2]):
            start -= 1
        for i in range(start, len(last)):
            # Words in a text column alone may be a case whose numbers are all missing, unless notes run on from them.
            if last[i].line > last[i - 1].line + 1:
                return len(last) - i
            if self._is_prose(last[i]):
                return len(last) - (i if last[i].is_remark or not last[i].fits(self.width) else start)
        return 0

    def _is_data(self, row: Row, above: Row) -> bool:
        whole = row.fits(self.width)
        in_numbers = [cell for i, cell in enumerate(row.cells) if i in self.valued and cell]
        n_values = sum(map(is_value, row.cells))
        if row.is_remark and (not whole or self._only_fits_by_chance(row, above, n_values)):
            return False
        if not whole and sum(map(_is_wordy, in_numbers)) + (0 in self.valued and " " in row.cells[0]) > n_values:
            return False
        if n_values or any(cell in MISSING or (_has_digit(cell) and " " not in cell) for cell in in_numbers):
            return True
        only_phrases = bool(in_numbers) and all(_is_wordy(cell) and " " in cell for cell in in_numbers)
        return whole and 2 * row.filled > self.width and not (only_phrases and row.filled == len(in_numbers))

    def _only_fits_by_chance(self, row: Row, above: Row, n_values: int) -> bool:
        """Whether a remark with as many cells as the table is still no case, such as "Site: A" or "Source B" is."""
        is_sparse = row.filled == 1 or 2 * row.filled <= self.width
        is_set_off = row.line > above.line + 1
        if n_values == 0:
            return is_sparse or is_set_off or any(_is_wordy(row.cells[i]) for i in self.valued)
        is_cited = bool(_CITATION.fullmatch(",".join(row.cells)))
        if 0 in self.valued:
            return n_values == 1 and (is_sparse or is_set_off or is_cited or row.cells[0].endswith(":"))
        return n_values == 1 and is_cited and (is_set_off or not above.is_remark)

    def _is_prose(self, row: Row) -> bool:
        in_numbers = any(cell for i, cell in enumerate(row.cells) if i in self.valued)
        if not row.fits(self.width):
            # One bare word may be a line that was cut short.
            return row.is_remark or in_numbers or row.filled > 1 or not row.cells[0].isalnum()
        return row.is_remark or in_numbers


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _is_wordy(cell: str) -> bool:
    return cell not in MISSING and sum(map(str.isalpha, cell)) > 1


def refuse_summary(last: Sequence[Row], spec: DatasetSpec) -> None:
    """A row of totals under the table would pass for a case, and a very influential one."""
    first = len(last)
    while first > 1 and _SUMMARY.fullmatch(next(filter(None, last[first - 1].cells))):
        first -= 1
    if first < len(last) and not any(
        _SUMMARY.fullmatch(cell) for row in last[:first] for cell in row.cells if row.has_values
    ):
        raise Mistake(
            f"{spec.path}, line {last[first].line}: '{next(filter(None, last[first].cells))}' looks like a summary of "
            f"the rows above. Add `last_line: {last[first - 1].line}` to leave it out, or "
            f"`last_line: {last[-1].line}` to keep it.",
            ("path",),
        )
