"""The directions in which the residuals are searched for a pattern."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import Predictor, equal_rows
from lmdiag_steps.stats.independence import Series, series, variance_factor
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.subject import Subject, once

_BATCH_VALUES = 1 << 18


class Axis(NamedTuple):
    """A column of a term, or else the judged fit's fitted values."""

    term: Term | None
    column: int


FITTED = Axis(None, -1)


def is_grouping(term: Term) -> bool:
    """Whether a term is searched level by level, and not along its columns."""
    return term.kind == "factor" and len(term.columns) > 1


@once
def numeric_axes(subject: Subject) -> list[Axis]:
    """The fitted values, and then each numeric term."""
    return [FITTED, *[Axis(term, term.columns[0]) for term in subject.terms if term.kind == "numeric"]]


@once
def axes(subject: Subject) -> list[Axis]:
    others = [t for t in subject.terms if t.kind == "basis" or (t.kind != "numeric" and len(t.columns) == 1)]
    return numeric_axes(subject) + [Axis(term, column) for term in others for column in term.columns]


@once
def slopes(subject: Subject) -> tuple[Ints, list[Term]]:
    """The position of each slope, and its term."""
    owners = {column: term for term in subject.terms for column in term.columns}
    positions = subject.fit.positions(tuple(owners))
    return positions, [owners[column] for column in subject.fit.kept[positions].tolist()]


def batches(subject: Subject, chosen: Sequence[Axis]) -> list[Sequence[Axis]]:
    """As many at a time as there is room for."""
    step = max(_BATCH_VALUES // subject.fit.n, 1)
    return [chosen[start : start + step] for start in range(0, len(chosen), step)]


def _made(subject: Subject, axis: Axis) -> Predictor:
    fit = judged_fit(subject)
    if axis.term is None:
        return Predictor(fit.fitted, fit.has_intercept and fit.offset is None)
    return Predictor(subject.column(axis.column), fit.has_intercept)


@once
def forms(subject: Subject) -> dict[Hashable, Any]:
    """Where to keep what is worked out from the columns alone."""
    return {} if subject.shared_forms is None else subject.shared_forms


@once
def _kept(subject: Subject) -> dict[int, Predictor]:
    if subject.shared_forms is None and len(axes(subject)) * subject.fit.n > _BATCH_VALUES:
        return {}
    kept, shared, names = {FITTED.column: _made(subject, FITTED)}, forms(subject), subject.names
    for axis in axes(subject):
        if axis.term:
            if (key := (axis.term.name, names[axis.column], subject.fit.has_intercept)) not in shared:
                shared[key] = _made(subject, axis)
            kept[axis.column] = shared[key]
    return kept


def predictor(subject: Subject, axis: Axis) -> Predictor:
    """On large data it is made anew each time, so hold it no longer than it is needed."""
    return _kept(subject).get(axis.column) or _made(subject, axis)


def could_repeat(subject: Subject) -> bool:
    """False if two numeric terms tell all rows apart, which fits that share their columns need find out only once."""
    pair = numeric_axes(subject)[1:3]
    if subject.shared_forms is None or len(pair) < 2:
        return True
    if (key := frozenset(term.name for term, _ in pair if term)) not in forms(subject):
        forms(subject)[key] = equal_rows((subject.column(column) for _, column in pair), subject.fit.n) is not None
    return forms(subject)[key]


def levels(subject: Subject, term: Term) -> Ints | None:
    """Each row's level of a factor, in as few bytes as it takes; None if no level repeats."""
    key: Hashable = term.name, *subject.names[term.columns[0] : term.columns[-1] + 1]
    if key not in forms(subject):
        groups = equal_rows(map(subject.column, term.columns), subject.fit.n)
        forms(subject)[key] = None if groups is None else groups.astype(np.min_scalar_type(len(term.columns)))
    return forms(subject)[key]


@once
def time_series(subject: Subject) -> Series | None:
    return None if subject.order is None else series(subject.fit.n, subject.order, subject.clusters)


def dependence(subject: Subject, variable: Floats, noise: Floats) -> float:
    """The factor by which the declared order or clusters inflate a chi-squared statistic."""
    if subject.order is None and subject.clusters is None:
        return 1.0
    return variance_factor(variable, noise, time_series(subject), subject.clusters)
