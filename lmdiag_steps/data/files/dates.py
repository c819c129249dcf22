"""Dates and times as days since 1970."""

import re
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_floats
from lmdiag_steps.data.files.levels import Words
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.source import Cells
from lmdiag_steps.data.files.spelling import matches
from lmdiag_steps.errors import Mistake

_DAY = 86_400
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_YEAR_FIRST = r"^\d{4}[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d.*)?$"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ANY_DATE = (
    rf"^(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d\d?, \d{{4}})(?:[ T]\d.*)?$"
)


def days(cells: Cells) -> NDArray[np.float64]:
    """Dates as days; times of day and durations as seconds, as R has them."""
    kind = cells.type
    ticks = to_floats(cells.cast(pa.int32() if kind.bit_width == 32 else pa.int64()))
    if pa.types.is_date(kind):
        return ticks if pa.types.is_date32(kind) else ticks / (_DAY * 1000)
    return ticks / (_PER_SECOND[kind.unit] * (_DAY if pa.types.is_timestamp(kind) else 1))


def written_dates(words: Words, request: Request) -> NDArray[np.float64] | None:
    """Each word as a date, if a format is declared or all are written year first."""
    if form := request.spec.dates.get(request.name):
        values = np.array([_parse(word, form) for word in words.text.to_pylist()], np.float64)
        if (unread := np.isnan(values)).any():
            raise Mistake(f"{words.finding(unread, request)}, which is no date like {form}.", ("dates", request.name))
        return values
    if len(words.text) and matches(words.text[:1], _YEAR_FIRST)[0] and matches(words.text, _YEAR_FIRST).all():
        values = np.array([_parse(word, None) for word in words.text.to_pylist()])
        return None if np.isnan(values).any() else values
    return None


def _parse(text: str, form: str | None) -> float:
    try:
        moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text.replace("/", "-"))
    except (ValueError, re.error):
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _DAY


def date_doubt(words: Words, request: Request) -> str | None:
    """Dates left as text would sort by the alphabet, and enter a model as a level each."""
    dated = matches(words.text, _ANY_DATE)
    if 2 * dated.sum() <= len(dated):
        return None
    if 2 * matches(words.text, _YEAR_FIRST).sum() > len(dated):
        unread = np.isnan([_parse(word, None) for word in words.text.to_pylist()]) | ~dated
        return (
            f"{words.finding(unread, request)} among dates. Mend the file, or add "
            f"{request.setting('na', [*request.na, *words.some(unread)])}."
        )
    return (
        f"{words.finding(dated, request)}, a date whose order of day, month and year must be declared, as in "
        f'`dates: {{{request.name}: "%d/%m/%Y"}}`. If the column is categorical, add {request.setting("factors", [])}.'
    )
