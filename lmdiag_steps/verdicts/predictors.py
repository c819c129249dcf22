"""The directions in which the residuals are searched for a pattern."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import standardize
from lmdiag_steps.stats.independence import Series, series, variance_factor
from lmdiag_steps.stats.linearity import fitted_base
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.subject import Subject, once

_BATCH_VALUES = 1 << 18


class Batch(NamedTuple):
    terms: list[Term]
    """The term of each row of `values`. The numeric ones come first."""
    values: Floats
    """Standardized design columns."""
    shifts: Floats
    """What to add before taking a power, where there is no intercept to absorb it."""


def is_grouping(term: Term) -> bool:
    """Whether a term is searched level by level, and not along its columns."""
    return term.kind == "factor" and len(term.columns) > 1


@once
def _columns(subject: Subject) -> list[tuple[Term, int]]:
    terms = sorted(subject.terms, key=lambda term: term.kind != "numeric")
    searched = (term for term in terms if len(term.columns) == 1 or term.kind == "basis")
    return [(term, column) for term in searched for column in term.columns]


def _batch(subject: Subject, columns: list[tuple[Term, int]]) -> Batch:
    values = np.empty((len(columns), subject.fit.n))
    for row, (_, column) in enumerate(columns):
        values[row] = subject.column(column)
    return Batch([term for term, _ in columns], values, standardize(values) * (not subject.fit.has_intercept))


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
def fitted_values(subject: Subject) -> tuple[Floats, float]:
    """`fitted_base` of the judged fit."""
    return fitted_base(judged_fit(subject))


@once
def time_series(subject: Subject) -> Series | None:
    return None if subject.order is None else series(subject.fit.n, subject.order, subject.clusters)


def dependence(subject: Subject, variable: Floats, noise: Floats) -> float:
    """The factor by which the declared order or clusters inflate a chi-squared statistic."""
    return variance_factor(variable, noise, time_series(subject), subject.clusters)
