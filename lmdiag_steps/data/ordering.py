"""Puts rows in time order, without mistaking the alphabet for the calendar."""

import re

import numpy as np

from lmdiag_steps.data.columns import Column, Factor
from lmdiag_steps.data.values import to_days, to_number, without_unused_levels
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import quote_text

_DIGITS = re.compile(r"[0-9]{1,30}")
_LARGEST_UNIT_FIRST = re.compile(r"\D*[0-9]{4}|\D*[0-9]+\D*$|[0-9]+(:[0-9]+)+$")
_CALENDAR_WORD = re.compile(
    r"(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|spring|summer|autumn|fall|winter)(?![a-z])",
    re.IGNORECASE,
)


def sort_keys(name: str, column: Column) -> np.ndarray:
    """Numbers that sort as the rows should. The column has no missing values."""
    if not isinstance(column, Factor):
        return column.values
    factor = without_unused_levels(column)
    levels = list(factor.levels)
    lowered = [level.lower() for level in levels]
    if factor.ordered or lowered != sorted(lowered):  # someone chose this order
        return factor.codes
    for read in (to_number, to_days):
        if all(read(level) is not None for level in levels):
            return np.array([read(level) for level in levels])[factor.codes]
    if not any(_DIGITS.search(level) or _CALENDAR_WORD.search(level) for level in levels):
        return factor.codes
    if len({_DIGITS.sub("0", level) for level in levels}) == 1 and all(map(_LARGEST_UNIT_FIRST.match, levels)):
        counts = np.array([[float(digits) for digits in _DIGITS.findall(level)] for level in levels])
        return np.unique(counts, axis=0, return_inverse=True)[1].ravel()[factor.codes]
    shown = ", ".join(quote_text(level[:30]) for level in levels[:3])
    raise Mistake(
        f"{name} holds text whose order in time is not clear ({shown}). Write dates as 2020-01-31, or list its "
        "levels in order under the dataset's ordered key."
    )
