"""What a column of text holds: numbers, dates, truths or levels, and when that is in doubt."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.columns import Column, Numbers
from lmdiag_steps.data.files.dates import date_doubt, written_dates
from lmdiag_steps.data.files.levels import Words, as_logical, declared_factor, found_factor
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.spelling import LONG_INTEGER, matches, read_numbers

_FEW_LEVELS = 12
_PART = re.compile(r"\d+[a-h]")
_DRESSED_NUMBER = (
    r"^[<>≤≥=~(+−-]*\s*\p{Sc}?\s*-?\d+(?:[.,]\d{3})*(?:[.,]\d+)?[\s\pZ]*(?:[%‰)*-]+|\p{Sc}|[\s\pZ][\pL°/]{1,5})?$"
)


def written_column(words: Words, request: Request) -> Column | NDArray[np.float64]:
    """Plain numbers come back as an array, to be treated as numbers from any other format are."""
    if request.value_labels and all(word in request.value_labels for word in words.text.to_pylist()):
        words = words.alphabetical()
        labels = to_arrow([request.value_labels[word] for word in words.text.to_pylist()], pa.string())
        words = Words(words.codes, labels).tidied(request, marks=())
        return declared_factor(words, request) if request.levels else found_factor(words, request)
    if request.levels:
        return declared_factor(words, request)
    if request.levels is None and (dates := written_dates(words, request)) is not None:
        return Numbers(words.spread(dates, np.nan), is_date=True)
    values, doubt = _numbers(words, request)
    if not np.isnan(values).any():
        return _all_numbers(words, values, doubt, request)
    if request.levels is not None:
        return found_factor(words.alphabetical(), request)
    if logical := as_logical(words):
        return logical
    doubt = _strays(words, values, request) or date_doubt(words, request)
    return found_factor(words.alphabetical(), request, doubt=doubt)


def _numbers(words: Words, request: Request) -> tuple[NDArray[np.float64], str | None]:
    """Each word's value under the decimal mark that reads more of them, and a doubt if both read all, differently."""
    if request.spec.decimal:
        return read_numbers(words.text, request.spec.decimal), None
    usual = read_numbers(words.text, request.decimal)
    marked = matches(words.text, "," if request.decimal == "." else r"\.")
    if not marked.any():
        return usual, None
    other = read_numbers(words.text, "," if request.decimal == "." else ".")
    unread, unread_otherwise = np.isnan(usual).sum(), np.isnan(other).sum()
    if unread or unread_otherwise:
        return (usual if unread <= unread_otherwise else other), None
    return usual, (
        f"{words.finding(marked, request)}, where the mark may be a decimal mark or a thousands separator. "
        'Say which is the decimal mark: `decimal: "."` or `decimal: ","`.'
    )


def _all_numbers(
    words: Words, values: NDArray[np.float64], doubt: str | None, request: Request
) -> Column | NDArray[np.float64]:
    long = matches(words.text, LONG_INTEGER)
    merged = long.any() and len(np.unique(values[long])) < long.sum()
    if merged or (request.is_id and (long.any() or matches(words.text, r"^0\d").any())):
        # These are names, and as doubles they would lose digits.
        words = words.alphabetical()
        words = words.in_order(np.argsort(read_numbers(words.text, "."), kind="stable"))
        return found_factor(words, request)
    if doubt is None:
        return words.spread(values, np.nan)
    if request.levels is None:
        return Numbers(words.spread(values, np.nan), doubt=doubt)
    return found_factor(words.in_order(np.argsort(values, kind="stable")), request)


def _are_subdivided(labels: list[str]) -> bool:
    """Whether these are ids or stages that come in parts, as 207a and 207b do. Units and footnotes do not."""
    parts = {label.lower() for label in labels}
    paired = sum({f"{part[:-1]}a", f"{part[:-1]}b"} <= parts for part in parts)
    return all(map(_PART.fullmatch, parts)) and paired >= 0.75 * len(parts)


def _strays(words: Words, values: NDArray[np.float64], request: Request) -> str | None:
    """Why this looks like a column of numbers with other cells among them."""
    stray, counts = np.isnan(values), words.counts()
    numbers = values[~stray]
    n_stray, n_cells = counts[stray].sum(), counts.sum()
    as_levels = f"If the column is categorical, add {request.setting('factors', [])}."
    short_scale = len(numbers) <= _FEW_LEVELS and (numbers == numbers.round()).all()
    if short_scale and len(numbers):
        # A scale such as 0, 1, 2, 3+ is a factor as it stands.
        doubtful = 2 * n_stray < n_cells and not matches(words.text, r"^\d+ ?(\+|or more|-\d+)$")[stray].all()
    else:
        doubtful = 2 * n_stray < n_cells or len(numbers) > stray.sum()
    if doubtful and not _are_subdivided(words.some(stray, len(stray))):
        if n_stray == 1 and words.codes[0] == stray.argmax() and matches(words.text, r"^\D+$")[stray].all():
            as_levels += " If that row holds the column names, give its number as `header`."
        count = "is the only such cell" if n_stray == 1 else f"is one of {n_stray:,} such cells"
        found = f"{words.finding(stray, request)} among numbers; it {count}."
        if stray.sum() > 1 and matches(words.text, r"^\d+[A-Za-z]$")[stray].all():  # ids such as 207a are not missing
            return f"{found} {as_levels} Otherwise mend the file."
        as_missing = request.setting("na", [*request.na, *words.some(stray)])
        return f"{found} Mend the file, or treat them as missing with {as_missing}. {as_levels}"
    dressed = stray & matches(words.text, _DRESSED_NUMBER)
    # A few doses such as "5 mg", each on several rows, are levels.
    if dressed.sum() > max(min(_FEW_LEVELS, n_cells / 2), len(dressed) / 2):
        return (
            f"{words.finding(stray, request)}, which is not a plain number. Save the column as numbers alone, "
            f"without units or signs. {as_levels}"
        )
    return None
