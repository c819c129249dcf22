"""Factors: which levels there are, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lmdiag_steps.data.arrow import to_arrow, to_numpy, to_strings
from lmdiag_steps.data.columns import Factor
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.source import Cells, tidy_text
from lmdiag_steps.data.files.spelling import MISSING, among, code_values, matches, read_numbers
from lmdiag_steps.errors import Mistake, raise_all, suggestion

_TRUE, _FALSE = ("TRUE", "True", "true", "T"), ("FALSE", "False", "false", "F")


@dataclass(frozen=True)
class Words:
    """A column of text as its distinct values, so that each is looked at once."""

    codes: NDArray[np.int32]
    text: pa.Array

    @staticmethod
    def of(cells: Cells, request: Request, marks: Sequence[str] = MISSING) -> "Words":
        encoded = (cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells).dictionary_encode()
        return Words(to_numpy(encoded.indices, np.int32, -1), encoded.dictionary).tidied(request, marks)

    def tidied(self, request: Request, marks: Sequence[str]) -> "Words":
        """Without padding, missing marks and `na` codes. A declared level is never a missing mark."""
        text = pc.utf8_trim_whitespace(self.text)
        if matches(text, r"[\xa0\pM]").any():
            text = to_arrow([word and tidy_text(word) for word in text.to_pylist()], text.type)
        missing = among(text, [*(mark for mark in marks if mark not in (request.levels or ())), *request.na])
        missing |= to_numpy(text.is_null(), np.bool_)
        if request.na:
            missing |= np.isin(read_numbers(text, request.spec.decimal or request.decimal), code_values(request.na))
            if {"TRUE", "FALSE"} & {*request.na}:
                missing |= among(pc.utf8_upper(text), request.na)
        if not missing.any() and text.equals(self.text) and len(text) == len(text.unique()):
            return self
        kept = text.filter(to_arrow(~missing)).dictionary_encode()
        moved = np.full(len(text), -1, np.int32)
        moved[~missing] = to_numpy(kept.indices, np.int32)
        return Words(self.spread(moved, -1), kept.dictionary)

    def spread(self, per_word: np.ndarray, missing: float) -> np.ndarray:
        """A value for each row, from one for each word."""
        return np.append(per_word, np.array(missing, per_word.dtype))[self.codes]

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.text) + 1)[1:]

    def some(self, chosen: NDArray[np.bool_], limit: int = 5) -> list[str]:
        return [self.text[int(i)].as_py() for i in np.flatnonzero(chosen)[:limit]]

    def finding(self, chosen: NDArray[np.bool_], request: Request) -> str:
        rows = self.spread(chosen, False)
        return request.finding(rows, self.text[int(self.codes[rows.argmax()])].as_py())

    def in_order(self, order: NDArray[np.intp]) -> "Words":
        moved = np.empty(len(order), np.int32)
        moved[order] = np.arange(len(order))
        return Words(self.spread(moved, -1), self.text.take(to_arrow(order)))

    def alphabetical(self) -> "Words":
        """By code point, ignoring case, so that no locale has a say."""
        keys = pa.RecordBatch.from_arrays([pc.utf8_lower(self.text), self.text], ["lower", "text"])
        order = pc.sort_indices(keys, sort_keys=[("lower", "ascending"), ("text", "descending")])
        return self.in_order(to_numpy(order, np.intp))


def as_logical(words: Words) -> Factor | None:
    true = among(words.text, _TRUE)
    # A column of nothing but F is more likely to be women than falsehoods.
    if (true | among(words.text, _FALSE)).all() and words.text.to_pylist() not in ([], ["F"]):
        return Factor(words.spread(true.astype(np.int32), -1), ("FALSE", "TRUE"), logical=True)
    return None


def found_factor(words: Words, request: Request, ordered: bool = False, doubt: str | None = None) -> Factor:
    """The words as levels, in the order that they have."""
    if doubt is None and request.levels is None:
        doubt = _lookalikes(words, request)
    return Factor(words.codes, to_strings(words.text), ordered or request.name in request.spec.ordered, doubt=doubt)


def _lookalikes(words: Words, request: Request) -> str | None:
    plain = pc.utf8_lower(pc.utf8_normalize(words.text, "NFKD"))
    squeezed = pc.replace_substring_regex(plain, r"[\s\pZ\p{Cf}]+|\.$", "").dictionary_encode()
    if len(squeezed.dictionary) == len(words.text):
        return None
    groups, counts = to_numpy(squeezed.indices, np.intp), words.counts()
    clashes = np.flatnonzero(np.bincount(groups, counts > 0) > 1)
    if not len(clashes):
        return None
    members = np.flatnonzero((groups == clashes[0]) & (counts > 0))
    rare, *_, usual = members[np.argsort(counts[members], kind="stable")]
    return (
        f"{words.finding(np.arange(len(counts)) == rare, request)}, which differs from "
        f"'{words.text[int(usual)].as_py()}' only by case, spaces or the like. Spell them alike or, if they do differ, "
        f"add {request.setting('factors', [])}."
    )


def declared_factor(words: Words, request: Request, values: NDArray[np.float64] | None = None) -> Factor:
    """Words match levels by their text or else by value, so that 1 is "1.0" and a labelled code can be named."""
    ordered = request.name in request.spec.ordered
    key = ("ordered" if ordered else "factors", request.name)
    levels = request.levels or []
    by_text = {tidy_text(level): i for i, level in enumerate(levels)}
    if len(by_text) < len(levels):
        twice = next(level for i, level in enumerate(levels) if by_text[tidy_text(level)] != i)
        raise Mistake(f"The level '{twice}' is listed twice.", key)
    for spellings in (_TRUE, _FALSE):
        if listed := [by_text[spelling] for spelling in spellings if spelling in by_text]:
            by_text = dict.fromkeys(spellings, listed[0]) | by_text
    if values is None:
        values = read_numbers(words.text, request.spec.decimal or request.decimal)
    by_value = {value: i for i, value in enumerate(code_values(levels).tolist())}
    pairs = zip(words.text.to_pylist(), values.tolist(), strict=True)
    moved = np.array([by_text.get(word, by_value.get(value, -1)) for word, value in pairs], np.int32)
    outside = np.flatnonzero((moved < 0) & (words.counts() > 0))
    raise_all(
        [
            Mistake(
                f"{words.finding(np.arange(len(moved)) == i, request)}, which is not a declared level."
                f"{suggestion(words.text[i].as_py(), levels)} Add it to the levels, or to `na`.",
                key,
            )
            for i in outside[:3].tolist()
        ]
    )
    return Factor(words.spread(moved, -1), tuple(levels), ordered)
