"""The search for a changing spread. Its result is a verdict, and also the yardstick for outliers and tails."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import equal_rows, standardize
from lmdiag_steps.stats.spread import Contrast, Sizes, residual_sizes
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.curves import errors
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.predictors import batches, dependence, is_grouping
from lmdiag_steps.verdicts.subject import Subject, once

_TERMS, _FITTED, _BOWL = 0.72, 0.2, 0.08  # shares of the level
_KEPT = 3
_WORTH_ALLOWING_FOR = 5  # evidence; a funnel too faint for an alarm can still fake an outlier
_NEARLY_EVEN = 1.3


@dataclass(frozen=True, eq=False)
class Direction:
    sizes: Sizes
    term: Term | None
    index: Floats
    evidence: float
    signal: float = 1.0
    """For groups ranked by their own spread: the part of their differences that is not noise."""

    @cached_property
    def contrast(self) -> Contrast:
        ratio, grows = self.sizes.contrast(self.index)
        return Contrast(ratio**self.signal, grows)


class Unevenness(NamedTuple):
    terms: list[Direction]
    """The few with the strongest evidence, strongest first."""
    fitted: Direction | None


def _along(
    subject: Subject, sizes: Sizes, term: Term | None, index: Floats, statistic: float, share: float
) -> Direction:
    p_value = float(chdtrc(1, statistic / dependence(subject, index, sizes.scores)))
    return Direction(sizes, term, index, p_value / (level(subject, "heteroscedasticity") * share))


@once
def unevenness(subject: Subject) -> Unevenness:
    sizes = residual_sizes(*errors(subject))
    if sizes is None:
        return Unevenness([], None)
    is_single = len(subject.terms) == 1 and subject.fit.k <= 2 and subject.fit.offset is None
    found: list[Direction] = []
    fitted, for_term = None, (_TERMS + _FITTED * is_single) / max(len(subject.terms), 1)
    for terms, values, _, skewness in batches(subject):
        statistics = sizes.trends(values, skewness).tolist()
        for j, term in enumerate(terms):
            if term:
                found.append(_along(subject, sizes, term, values[j], statistics[j], for_term / len(term.columns)))
            elif values[j].any():
                fitted = _along(subject, sizes, None, values[j], statistics[j], _FITTED + _TERMS * is_single)
        found = _strongest(found)
    for term in filter(is_grouping, subject.terms):
        if grouped := _between_levels(subject, sizes, term, level(subject, "heteroscedasticity") * for_term):
            found = _strongest([*found, grouped])
    return Unevenness(found, fitted)


@once
def bowl(subject: Subject) -> Direction | None:
    """The strongest sign of a spread that changes towards both ends of a numeric term or of the fitted values."""
    if (fitted := unevenness(subject).fitted) is None:
        return None
    sizes, share = fitted.sizes, _BOWL / (1 + sum(term.kind == "numeric" for term in subject.terms))
    found: list[Direction] = []
    for terms, values, _, _ in batches(subject):
        if m := sum(term is None or term.kind == "numeric" for term in terms):
            distances = np.abs(values[:m])
            standardize(distances)
            statistics = sizes.trends(distances, np.zeros(m))
            j = int(statistics.argmax())
            found = _strongest([*found, _along(subject, sizes, terms[j], distances[j], statistics[j], share)])[:1]
    return found[0]


def _strongest(directions: list[Direction]) -> list[Direction]:
    ranked = sorted(directions, key=lambda direction: direction.evidence)
    return ranked[:1] + [direction for direction in ranked[1:_KEPT] if direction.evidence < _WORTH_ALLOWING_FOR]


def _between_levels(subject: Subject, sizes: Sizes, term: Term, budget: float) -> Direction | None:
    groups = equal_rows(map(subject.column, term.columns), subject.fit.n)
    if groups is None:
        return None
    statistic, df = sizes.between(groups)
    if df < 1:
        return None
    index = sizes.by_group(groups)
    statistic /= dependence(subject, index - index.mean(), sizes.scores)
    signal = float(np.sqrt(1 - df / max(statistic, df)))
    return Direction(sizes, term, index, float(chdtrc(df, statistic)) / budget, signal)


@once
def local_spread(subject: Subject) -> Floats | None:
    """Each row's spread over the root mean square of all, or None if the spread seems even."""
    found = unevenness(subject)
    directions = [direction for direction in (*found.terms[:1], found.fitted, bowl(subject)) if direction]
    best = min(directions, key=lambda direction: direction.evidence, default=None)
    if best is None or best.evidence > _WORTH_ALLOWING_FOR or best.contrast.ratio < _NEARLY_EVEN:
        return None
    clear = [
        direction.index
        for direction in found.terms
        if direction is not best and direction.evidence < _WORTH_ALLOWING_FOR
    ]
    if clear:
        spread = best.sizes.along(best.sizes.combined([best.index, *clear]))
    else:
        spread = best.index if best.term and is_grouping(best.term) else best.sizes.along(best.index)
    return spread / np.sqrt(best.sizes.weights @ spread**2 / best.sizes.weights.sum())
