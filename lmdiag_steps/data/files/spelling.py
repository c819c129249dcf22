"""How numbers, dates and missing values are written as text. The patterns suit both `re` and Arrow."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_arrow, to_floats, to_numpy

MISSING = ("", "NA", "NaN", "nan", "-nan", "NAN", ".", "#N/A", "N/A", "n/a", "<NA>", "NULL", "NaT")
LONG_INTEGER = r"^[-+]?\d{16,}$"
_SPACES = " \u00a0\u202f\u2009'’"


def _number(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    digits = rf"(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+−]?\d+)?"
    return rf"^[-+−]?(?:{digits}|[iI]nf(?:inity)?|INF)$"


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
"""By decimal mark."""
_POINT, _COMMA = re.compile(NUMBER["."]), re.compile(NUMBER[","])
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T]\d.*)?$")


def is_number(cell: str) -> bool:
    return bool(_POINT.match(cell) or _COMMA.match(cell))


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, which titles, names and notes seldom are."""
    return is_number(cell) or bool(_DATE.match(cell))


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark that most of the cells which can be read in only one way use."""
    lead = sum(bool(_POINT.match(cell)) - bool(_COMMA.match(cell)) for cell in cells)
    return "." if lead > 0 else "," if lead < 0 else default


def matches(text: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return to_numpy(pc.match_substring_regex(text, pattern), np.bool_)


def among(text: pa.Array, choices: Iterable[str]) -> NDArray[np.bool_]:
    return to_numpy(pc.is_in(text, value_set=to_arrow(list(choices), text.type)), np.bool_)


def read_numbers(text: pa.Array, decimal: str) -> NDArray[np.float64]:
    """Each text as the nearest double, or NaN where it is no number."""
    readable = matches(text, NUMBER[decimal])
    plain = text.filter(to_arrow(readable))
    plain = pc.replace_substring_regex(plain, f"[{',' if decimal == '.' else '.'}{_SPACES}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
    values = np.full(len(text), np.nan)
    values[readable] = to_floats(plain.cast(pa.float64()))
    return values


def code_values(codes: Iterable[str]) -> NDArray[np.float64]:
    """The numbers that a study's codes or levels stand for; NaN for those that are words."""
    return read_numbers(to_arrow(list(codes), pa.string()), ".")


def number_text(value: float) -> str:
    """As R's as.character writes the usual numbers."""
    return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
