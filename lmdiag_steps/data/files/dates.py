"""Dates and times as days since 1970."""

import re
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_floats, to_strings
from lmdiag_steps.data.files.levels import Words
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.source import Cells
from lmdiag_steps.data.files.spelling import matches
from lmdiag_steps.errors import Mistake

_DAY = 86_400
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_PART = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAYS = (
    rf"\d{{4}}[-/.]{_PART}[-/.]{_PART}",
    rf"{_PART}[-/.]{_PART}[-/.]\d{{4}}|{_PART}/{_PART}/\d\d",
    rf"{_PART}[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} {_PART},? \d{{4}}",
)
_ANY_DATE = rf"^(?:{'|'.join(_DAYS)})(?:[ T]\d\d?:\d\d.*)?$"
_FORMS = [
    day + time
    for day in (
        *(form.replace(" ", mark) for form in ("%Y %m %d", "%d %m %Y", "%m %d %Y") for mark in "-/."),
        *("%d/%m/%y", "%m/%d/%y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
    )
    for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]


def days(cells: Cells) -> NDArray[np.float64]:
    """Dates as days; times of day and durations as seconds, as R has them."""
    kind = cells.type
    ticks = to_floats(cells.cast(pa.int32() if kind.bit_width == 32 else pa.int64()))
    if pa.types.is_date(kind):
        return ticks if pa.types.is_date32(kind) else ticks / (_DAY * 1000)
    return ticks / (_PER_SECOND[kind.unit] * (_DAY if pa.types.is_timestamp(kind) else 1))


def written_dates(words: Words, request: Request) -> NDArray[np.float64] | None:
    """Each word as a date, if a format is declared or the column can be read as dates in just one way."""
    if form := request.spec.dates.get(request.name):
        values = _parse_all(words, form)
        if (unread := np.isnan(values)).any():
            raise Mistake(f"{words.finding(unread, request)}, which is no date like {form}.", ("dates", request.name))
        return values
    if not len(words.text) or not matches(words.text[:1], _ANY_DATE)[0] or not matches(words.text, _ANY_DATE).all():
        return None
    readings = [_parse_all(words, form) for form in _forms_of(words.text[0].as_py())]
    whole = [values for values in readings if not np.isnan(values).any()]
    return whole[0] if whole and all((values == whole[0]).all() for values in whole) else None


def _forms_of(text: str) -> list[str | None]:
    """None stands for ISO 8601."""
    if not np.isnan(_parse(text, None)):
        return [None]
    return [form for form in _FORMS if not np.isnan(_parse(text, form))]


def _parse_all(words: Words, form: str | None) -> NDArray[np.float64]:
    return np.fromiter((_parse(word, form) for word in to_strings(words.text)), np.float64, len(words.text))


def _parse(text: str, form: str | None) -> float:
    try:
        moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
    except (ValueError, re.error):
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _DAY


def date_doubt(words: Words, request: Request) -> str | None:
    """Dates left as text would sort by the alphabet, and enter a model as a level each."""
    dated = matches(words.text, _ANY_DATE)
    if 2 * dated.sum() <= len(dated):
        return None
    forms = _forms_of(words.some(dated, 1)[0])
    unread = min((np.isnan(_parse_all(words, form)) for form in forms), key=np.count_nonzero, default=dated)
    if unread.any():
        return (
            f"{words.finding(unread, request)}, which is not a date like the others. Mend the file, or add "
            f"{request.setting('na', [*request.na, *words.some(unread)])}. If the column is categorical, add "
            f"{request.setting('factors', [])}."
        )
    choices = " or ".join(request.setting("dates", str(form)) for form in forms)
    return f"{words.finding(dated, request)}, where the day or the month may come first. Add {choices}."
