"""The directions in which the residuals are searched for a pattern."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import skewness_of, standardize
from lmdiag_steps.stats.independence import Series, series, variance_factor
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.subject import Subject, once

_BATCH_VALUES = 1 << 18


class Batch(NamedTuple):
    terms: list[Term | None]
    """The term of each row of `values`: first None for the judged fit's fitted values, then the numeric terms."""
    values: Floats
    """Standardized."""
    shifts: Floats
    """What to add before taking a power, where the model cannot absorb it."""
    skewness: Floats


def is_grouping(term: Term) -> bool:
    """Whether a term is searched level by level, and not along its columns."""
    return term.kind == "factor" and len(term.columns) > 1


@once
def _columns(subject: Subject) -> list[tuple[Term | None, int]]:
    terms = sorted(subject.terms, key=lambda term: term.kind != "numeric")
    searched = (term for term in terms if len(term.columns) == 1 or term.kind == "basis")
    return [(None, -1), *((term, column) for term in searched for column in term.columns)]


def _batch(subject: Subject, columns: list[tuple[Term | None, int]]) -> Batch:
    fit, values = judged_fit(subject), np.empty((len(columns), subject.fit.n))
    for row, (term, column) in enumerate(columns):
        values[row] = subject.column(column) if term else fit.fitted
    shifts = standardize(values)
    if fit.has_intercept:
        shifts[int(columns[0][0] is None and fit.offset is not None) :] = 0
    return Batch([term for term, _ in columns], values, shifts, skewness_of(values))


def _each_batch(subject: Subject) -> Iterator[Batch]:
    columns, step = _columns(subject), max(_BATCH_VALUES // subject.fit.n, 1)
    return (_batch(subject, columns[start : start + step]) for start in range(0, len(columns), step))


@once
def _kept_batches(subject: Subject) -> list[Batch]:
    return list(_each_batch(subject))


def batches(subject: Subject) -> Iterable[Batch]:
    """Large data comes a few columns at a time, and is not kept."""
    is_small = len(_columns(subject)) * subject.fit.n <= _BATCH_VALUES
    return _kept_batches(subject) if is_small else _each_batch(subject)


@once
def time_series(subject: Subject) -> Series | None:
    return None if subject.order is None else series(subject.fit.n, subject.order, subject.clusters)


def dependence(subject: Subject, variable: Floats, noise: Floats) -> float:
    """The factor by which the declared order or clusters inflate a chi-squared statistic."""
    if subject.order is None and subject.clusters is None:
        return 1.0
    return variance_factor(variable, noise, time_series(subject), subject.clusters)
