"""The search for a changing spread. Its result is a verdict, and also the yardstick for outliers and tails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import equal_rows, standardized
from lmdiag_steps.stats.spread import Contrast, Sizes, residual_sizes
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.predictors import batches, dependence, fitted_values, is_grouping
from lmdiag_steps.verdicts.subject import Subject, once

_TERMS, _FITTED, _BOWL = 0.65, 0.3, 0.05  # shares of the level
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


@dataclass(frozen=True)
class Unevenness:
    terms: list[Direction]
    """The few with the strongest evidence, strongest first."""
    fitted: Direction | None
    bowl: Direction | None
    """Along the distance of the fitted values from their mean."""


@once
def unevenness(subject: Subject) -> Unevenness:
    sizes = residual_sizes(judged_fit(subject))
    if sizes is None:
        return Unevenness([], None, None)
    budget = level(subject, "heteroscedasticity")
    is_single = len(subject.terms) == 1 and subject.fit.k <= 2 and subject.fit.offset is None

    def direction(term: Term | None, index: Floats, statistic: float, share: float) -> Direction:
        statistic /= dependence(subject, index, sizes.scores)
        return Direction(sizes, term, index, float(chdtrc(1, statistic)) / (budget * share))

    found: list[Direction] = []
    for terms, values, _ in batches(subject):
        statistics = sizes.trends(values)
        for j in np.argsort(-statistics)[:_KEPT]:
            share = (_TERMS + _FITTED * is_single) / len(subject.terms) / len(terms[j].columns)
            found.append(direction(terms[j], values[j], statistics[j], share))
        found = _strongest(found)
    for term in filter(is_grouping, subject.terms):
        if grouped := _between_levels(subject, sizes, term, budget * _TERMS / len(subject.terms)):
            found = _strongest([*found, grouped])
    fitted = fitted_values(subject)[0]
    if not fitted.any():
        return Unevenness(found, None, None)
    distance = standardized(np.abs(fitted))[0]
    along, across = sizes.trends(np.array([fitted, distance]))
    return Unevenness(
        found,
        direction(None, fitted, along, _FITTED + _TERMS * is_single),
        direction(None, distance, across, _BOWL),
    )


def _strongest(directions: list[Direction]) -> list[Direction]:
    ranked = sorted(directions, key=lambda direction: direction.evidence)
    return ranked[:1] + [direction for direction in ranked[1:_KEPT] if direction.evidence < 1]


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
    directions = [direction for direction in (*found.terms[:1], found.fitted, found.bowl) if direction]
    best = min(directions, key=lambda direction: direction.evidence, default=None)
    if best is None or best.evidence > _WORTH_ALLOWING_FOR or best.contrast.ratio < _NEARLY_EVEN:
        return None
    spread = best.index if best.term and is_grouping(best.term) else best.sizes.along(best.index)
    return spread / np.sqrt(best.sizes.weights @ spread**2 / best.sizes.weights.sum())
