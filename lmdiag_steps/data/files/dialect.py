"""Splitting text into rows of cells, and finding the delimiter that does it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from lmdiag_steps.data.files.layout import SAMPLE_ROWS, Row
from lmdiag_steps.data.files.spelling import is_value

WHITESPACE = "whitespace"
_CANDIDATES = ("\t", ";", "|", ",", WHITESPACE)
_WORD = re.compile(r'"(?:[^"\\]|\\.|"")*"(?!\S)|[^ \t]+')

csv.field_size_limit(2**31 - 1)


def delimited(text: str, delimiter: str) -> tuple[str, str]:
    """The text and its one-character delimiter: runs of whitespace become tabs."""
    if delimiter != WHITESPACE:
        return text, delimiter
    split = _WORD.findall if '"' in text else str.split
    return "\n".join("\t".join(split(line)) for line in text.split("\n")).replace('\\"', '""'), "\t"


def split_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """A row with a cell of several lines has the number of its first."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    for cells in reader:
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(line, stripped)
        line = first_line + reader.line_num


def sample_rows(text: str, delimiter: str, first_line: int = 1) -> list[Row]:
    return list(islice(split_rows(*delimited(text, delimiter), first_line), SAMPLE_ROWS))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells, among rows with numbers if there are any."""
    widths = Counter(len(row.cells) for row in [row for row in rows if row.has_values] or rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_delimiter(text: str) -> str:
    """The one that gives rows of equal length, a row of names as long, and the most digits in numbers."""

    def merit(delimiter: str) -> tuple[bool, bool, bool, float]:
        rows = sample_rows(text, delimiter)
        width = usual_width(rows)
        cells = (cell for row in rows if len(row.cells) == width for cell in row.cells)
        digits = sum(sum(map(str.isdigit, cell)) for cell in cells if is_value(cell))
        named = any(max(width - 1, 2) <= len(row.cells) <= width + 1 and not row.has_values for row in rows)
        even = 4 * sum(len(row.cells) == width for row in rows) > len(rows)
        # Spaces also occur inside cells, so they must do clearly better.
        return width > 1 and even, digits > 0, named, digits * (0.6 if delimiter == WHITESPACE else 1)

    merits = {mark: merit(mark) for mark in _CANDIDATES if mark == WHITESPACE or mark in text}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else ","
