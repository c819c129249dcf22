"""From a column's cells to numbers, dates or a factor, by the same rules for every format."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_arrow, to_floats, to_numpy
from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.data.files.dates import days
from lmdiag_steps.data.files.levels import Words, as_logical, declared_factor, found_factor
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.source import Cells
from lmdiag_steps.data.files.spelling import code_values, number_text
from lmdiag_steps.data.files.written import written_column

_NO_ANSWER = re.compile(
    r"^\W*(n/?a|nap|iap|dk|d/k|dk\W+na|nr|niu)\W*$|missing|refus|unknown|don.?t know|do not know|can.?t choose|skipped"
    r"|no (answer|response|data)|not (applicable|ascertained|answered|asked|available|stated|known|reported|in univ)"
    r"|inapplicable|declined|prefer not",
    re.IGNORECASE,
)


def typed_column(cells: Cells, request: Request) -> Column:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _categorical(cells, request)
    if pa.types.is_boolean(kind):
        words = Words.of(cells.cast(pa.string()), request, marks=())
        return _truths(words, request)
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        if request.levels is None:
            return Numbers(days(cells), is_date=pa.types.is_date(kind) or pa.types.is_timestamp(kind))
    elif pa.types.is_floating(kind) or pa.types.is_null(kind):
        if request.name not in request.spec.dates:
            return _numeric(to_floats(cells), request)
    elif pa.types.is_integer(kind):
        values = to_floats(cells)
        if request.name not in request.spec.dates and not (np.abs(values) >= 2**53).any():
            return _numeric(values, request)
    try:
        text = cells.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        doubt = f"{request.spec.path}: column '{request.name}' holds {kind}, not one number or text for each row."
        return Factor(np.full(len(cells), -1, np.int32), (), doubt=doubt)
    if pa.types.is_decimal(kind):
        request = replace(request, spec=request.spec.model_copy(update={"decimal": "."}))
    column = written_column(Words.of(text, request), request)
    return _numeric(column, request) if isinstance(column, np.ndarray) else column


def _truths(words: Words, request: Request) -> Factor:
    logical = as_logical(words) or Factor(words.codes, ("FALSE", "TRUE"), logical=True)
    if request.levels is None:
        return logical
    return declared_factor(Words(logical.codes, to_arrow(logical.levels)), request)


def _categorical(cells: Cells, request: Request) -> Column:
    """The file's own factor: its levels stay text, in their order."""
    array = cells.unify_dictionaries().combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    words = Words(to_numpy(array.indices, np.int32, -1), array.dictionary.cast(pa.large_string()))
    words = words.tidied(request, marks=("",))
    if request.levels:
        return declared_factor(words, request)
    return found_factor(words, request, ordered=array.type.ordered and request.name not in request.spec.factors)


def _numeric(values: NDArray[np.float64], request: Request) -> Column:
    labels = {code: label for code, label in request.value_labels.items() if not isinstance(code, str)}
    if request.na:
        named = [code for code, label in labels.items() if label in request.na]
        codes = np.append(code_values(request.na), named)
        if (coded := np.isin(values, codes)).any():
            values = np.where(coded, np.nan, values)
    if labels or request.levels is not None:
        present = ~np.isnan(values)
        distinct = np.unique(values[present])
        if request.levels is not None or (len(distinct) and all(value in labels for value in distinct.tolist())):
            positions = np.where(present, np.searchsorted(distinct, values), -1).astype(np.int32)
            text = to_arrow([labels.get(value) or number_text(value) for value in distinct.tolist()], pa.string())
            words = Words(positions, text)
            if request.levels:
                return declared_factor(words, request, distinct)
            return found_factor(words.tidied(request, marks=()), request)
    return Numbers(values, doubt=_infinity(values, request) or _missing_codes(values, labels, request))


def _infinity(values: NDArray[np.float64], request: Request) -> str | None:
    infinite = np.isinf(values)
    if not infinite.any():
        return None
    found = ["Inf" if value > 0 else "-Inf" for value in np.unique(values[infinite])]
    first = "Inf" if values[infinite.argmax()] > 0 else "-Inf"
    return f"{request.finding(infinite, first)}. Mend the infinite values, or add {request.setting('na', found)}."


def _missing_codes(values: NDArray[np.float64], labels: dict[float, str], request: Request) -> str | None:
    """Labels that say "no answer", and labelled negative codes among values that are never negative."""
    if not labels:
        return None
    only_codes = bool(np.isin(values[values < 0], list(labels)).all()) and sum(code > 0 for code in labels) == 0
    suspects = [code for code, label in sorted(labels.items()) if _NO_ANSWER.search(label) or (code < 0 and only_codes)]
    codes = [code for code in suspects if (values == code).any()]
    if not codes:
        return None
    texts = [number_text(float(code)) for code in codes]
    return (
        f"{request.finding(values == codes[0], texts[0])}, which the file labels '{labels[codes[0]]}'. "
        f"It would be used as a number: add {request.setting('na', [*request.na, *texts])}."
    )
