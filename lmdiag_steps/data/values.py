"""What an expression evaluates to, and R's conversions between numbers, conditions and text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.nodes import Node, brief, format_number, quote_text
from lmdiag_steps.stats.blocks import Floats, Ints

Mask = NDArray[np.bool_]
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Basis:
    """Functions of one variable, or of several, that give a design column each."""

    width: int
    at: Callable[[Floats], Floats]
    suffixes: Sequence[str] = ()
    """The ends of the columns' names, if they are not 1, 2, ..."""


@dataclass(frozen=True)
class Value:
    node: Node
    column: Column
    constant: bool = False
    """Written in the expression, so it does not have one entry for each row."""
    undefined: Mask | None = None
    """Entries that are missing although the data are not, such as log(-1)."""
    basis: Basis | None = None
    """With a basis, `column` is its argument. Several arguments stand side by side, as the columns of a matrix."""

    def __str__(self) -> str:
        return brief(self.node)

    @property
    def size(self) -> int:
        return len(entries(self.column))

    @property
    def is_text(self) -> bool:
        return isinstance(self.column, Factor) and not self.column.logical

    @property
    def is_date(self) -> bool:
        return isinstance(self.column, Numbers) and self.column.is_date

    @property
    def absent(self) -> Mask:
        """Missing in the data, or by the expression's own choice."""
        return missing(self.column) if self.undefined is None else missing(self.column) & ~self.undefined

    @property
    def flawed(self) -> Mask:
        """Infinite or undefined, which no used row may be."""
        column = self.column
        return ~self.absent & (_in_any(~np.isfinite(column.values)) if isinstance(column, Numbers) else missing(column))

    def numbers(self) -> Floats:
        column = self.column
        raise_doubt(column)
        if isinstance(column, Numbers):
            return column.values
        if not column.logical:
            shown = ", ".join(quote_text(level[:30]) for level in column.levels[:3])
            raise Mistake(f"{self} holds text or categories ({shown}), but numbers are needed here.")
        return by_level(column, [0, 1])

    def truth(self) -> NDArray[np.int32]:
        """1, 0, or -1 for missing. As in R, any number but 0 is true."""
        if self.is_text:
            raise Mistake(f'{self} is not a condition. Compare with a level, as in group == "a", or use %in%.')
        if isinstance(self.column, Factor):
            return self.column.codes
        return logical(self.numbers() != 0, missing(self.column)).codes

    def factor(self) -> Factor:
        """Numbers and dates become levels, in their order."""
        if isinstance(self.column, Factor):
            return self.column
        distinct = np.unique(self.column.values)
        distinct = distinct[~np.isnan(distinct)]
        codes = np.where(missing(self.column), -1, np.searchsorted(distinct, self.column.values))
        # Numbers that print alike are one level.
        labels = date_texts(distinct) if self.is_date else _number_labels(distinct)
        return with_levels(Factor(codes.astype(np.int32), labels), list(dict.fromkeys(labels)))

    def texts(self) -> list[str]:
        factor = self.factor()
        if missing(factor).any():
            raise Mistake(f"{self} must not hold NA.")
        return [factor.levels[code] for code in factor.codes]

    def without_basis(self) -> "Value":
        if self.basis:
            raise Mistake(f"{self} gives several columns, so it can only be a term of a formula.")
        return self

    def for_rows(self, n_rows: int) -> "Value":
        if not self.constant:
            return self
        check_single(self)
        first = np.zeros(n_rows, np.intp)
        return Value(
            self.node, take(self.column, first), False, None if self.undefined is None else self.undefined[first]
        )


def raise_doubt(*columns: Column) -> None:
    for column in columns:
        if column.doubt:
            raise Mistake(column.doubt)


def check_single(value: Value) -> None:
    if value.constant and value.size != 1:
        raise Mistake(f"{value} has {value.size} values where one is needed. To match any of several, use %in%.")


def check_sizes(*values: Value) -> None:
    """R would recycle a short list along the rows, which is never what a study means."""
    if not all(value.constant for value in values) or len({value.size for value in values} - {1}) > 1:
        for value in values:
            check_single(value)


def computed(node: Node, column: Column, *inputs: Value) -> Value:
    """The result of arithmetic or logic: what is missing in it, but in none of its inputs, is undefined."""
    undefined = missing(column)
    for value in inputs if undefined.any() else ():
        undefined &= ~value.absent
    return Value(node, column, all(value.constant for value in inputs), undefined if undefined.any() else None)


def entries(column: Column) -> NDArray:
    return column.values if isinstance(column, Numbers) else column.codes


def missing(column: Column) -> Mask:
    return _in_any(np.isnan(column.values)) if isinstance(column, Numbers) else column.codes < 0


def _in_any(found: Mask) -> Mask:
    """By row, over the arguments of a basis."""
    return found if found.ndim == 1 else np.any(found, axis=1)


def take(column: Column, rows: Ints | slice) -> Column:
    if isinstance(column, Numbers):
        return replace(column, values=column.values[rows])
    return replace(column, codes=column.codes[rows])


def logical(truth: Mask, unknown: Mask | None = None) -> Factor:
    codes = truth.astype(np.int32)
    if unknown is not None:
        codes[np.broadcast_to(unknown, codes.shape)] = -1
    return Factor(codes, ("FALSE", "TRUE"), logical=True)


def by_level(factor: Factor, numbers: Sequence[float] | Floats) -> Floats:
    """Each row's entry of `numbers`, which has one for each level."""
    return np.append(np.asarray(numbers, float), np.nan)[factor.codes]


def with_levels(factor: Factor, levels: Sequence[str]) -> Factor:
    """Matched by label. Rows whose label is not among `levels` become missing."""
    position = {level: code for code, level in enumerate(levels)}
    recode = np.array([*(position.get(level, -1) for level in factor.levels), -1], np.int32)
    return Factor(recode[factor.codes], tuple(levels), factor.ordered)


def without_unused_levels(factor: Factor) -> Factor:
    used = np.zeros(len(factor.levels) + 1, bool)
    used[factor.codes] = True
    if used[:-1].all():
        return factor
    recode = np.cumsum(used, dtype=np.int32) - 1
    recode[-1] = -1
    return Factor(recode[factor.codes], tuple(compress(factor.levels, used.tolist())), factor.ordered)


def alphabetical(levels: Iterable[str]) -> list[str]:
    return sorted(set(levels), key=lambda level: (level.lower(), level.swapcase()))


def levels_named(wanted: Value, owner: Value) -> Factor:
    """The constants `wanted` as levels of `owner`. The number 2 names the level "2" or "2.0"."""
    factor, named = owner.factor(), wanted.factor()
    known = set(factor.levels)
    if not known.issuperset(named.levels) and isinstance(wanted.column, Numbers):
        by_number = {to_number(level): level for level in reversed(factor.levels)}
        named = replace(named, levels=[by_number.get(float(label), label) for label in named.levels])
    for level in without_unused_levels(named).levels:
        if level not in known:
            raise Mistake(f"{owner} has no level {quote_text(level)}.{suggestion(level, factor.levels)}")
    return with_levels(named, factor.levels)


def numbers_like(value: Value, other: Value) -> Floats:
    """Text that is set against numbers or dates is read as such. A doubt is left for the caller to raise."""
    column = value.column
    if isinstance(column, Numbers):
        return column.values
    if column.logical:
        return value.numbers()
    read = [(to_days if other.is_date else to_number)(level) for level in column.levels]
    if None in read:
        holds = 'dates, which are written as "2020-01-31"' if other.is_date else "numbers"
        raise Mistake(
            f"{other} holds {holds}, so it cannot be compared with {quote_text(column.levels[read.index(None)])}."
        )
    return by_level(column, np.array(read, float))


def to_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return None if "_" in text or np.isnan(number) else number


def to_days(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        return None
    return (moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or timedelta())) / timedelta(days=1)


def _number_labels(numbers: Floats) -> list[str]:
    # R reads a column of whole numbers as integers, and never prints those as 1e+05.
    if np.all((np.abs(numbers) < 1e18) & (numbers == np.floor(numbers))):
        return [str(int(number)) for number in numbers.tolist()]
    return [format_number(float(f"{number:.15g}")) for number in numbers.tolist()]


def date_texts(days: Floats) -> list[str]:
    """To the nearest second, or without the time if every one falls at midnight. A missing date is NA."""
    seconds = np.round(np.clip(days, -1e9, 1e9) * 86400)
    texts = np.datetime_as_string(seconds.astype("datetime64[s]"), unit="s" if (seconds % 86400 > 0).any() else "D")
    return ["NA" if text == "NaT" else text.replace("T", " ") for text in texts.tolist()]
