"""The search for a changing spread. Its result is a verdict, and also the yardstick for outliers and tails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

from scipy.special import chdtrc, chdtri

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.box_cox import BoxCox, box_cox_profile
from lmdiag_steps.stats.columns import Predictor
from lmdiag_steps.stats.outcome import chi_squared
from lmdiag_steps.stats.spread import Contrast, Sizes, residual_sizes
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.predictors import (
    FITTED,
    Axis,
    axes,
    batches,
    dependence,
    is_grouping,
    levels,
    numeric_axes,
    predictor,
)
from lmdiag_steps.verdicts.straightening import errors, straightened
from lmdiag_steps.verdicts.subject import Subject, forget, once

_TERMS_SHARE, _FITTED_SHARE, _BOWL_SHARE = 0.72, 0.2, 0.08  # shares of the level
_KEPT = 3
_WORTH_ALLOWING_FOR = 5  # evidence; a funnel too faint for an alarm can still fake an outlier
_SECONDED = 0.5  # evidence enough for a warning, and not for a failure
_NEARLY_EVEN = 1.3
ROUNDING = 1e-9  # by this much a lone term and the fitted values, which are one direction, may differ
_EVIDENCE = attrgetter("evidence")


@dataclass(eq=False)
class Direction:
    """It holds no vector of its own, nor its subject: a cycle would keep the subject's vectors from being freed."""

    term: Term | None
    evidence: float
    along: Callable[[Subject], Predictor]
    signal: float = 1.0
    """For groups ranked by their own spread: the part of their differences that is not noise."""
    _contrast: Contrast | None = None

    def contrast(self, subject: Subject) -> Contrast:
        if self._contrast is None:
            ratio, grows = _sizes(subject).contrast(self.along(subject))
            self._contrast = Contrast(ratio**self.signal, grows)
        return self._contrast


class Unevenness(NamedTuple):
    terms: list[Direction]
    """The few with the strongest evidence, strongest first."""
    fitted: Direction | None


@once
def _sizes_if_any(subject: Subject) -> Sizes | None:
    return residual_sizes(*errors(subject))


def _sizes(subject: Subject) -> Sizes:
    sizes = _sizes_if_any(subject)
    assert sizes is not None, "there would be no direction"
    return sizes


@lru_cache(256)
def _critical(chance: float) -> float:
    return float(chdtri(1, chance))


def _trend(subject: Subject, sizes: Sizes, along: Predictor, floor: float = 0.0) -> float:
    statistic, values = sizes.trend(along.near, floor), along.values
    del along  # and its other forms
    return statistic and statistic / dependence(subject, values, sizes.scores)


@once
def power_profile(subject: Subject) -> BoxCox | None:
    return box_cox_profile(subject.fit)


def _along_fitted(subject: Subject, p_value: float, budget: float) -> Direction:
    """Where the spread follows the mean, Box and Cox's likelihood sees it far better than the residuals' sizes do."""
    found = Direction(None, p_value / budget, partial(predictor, axis=FITTED))
    is_hinted = budget <= p_value < 2 * subject.spec.thresholds.alpha and found.contrast(subject).ratio >= _NEARLY_EVEN
    is_plain = is_hinted and judged_fit(subject) is subject.fit and not straightened(subject, subject.fit)
    if is_plain and (profile := power_profile(subject)) and chi_squared(profile.statistic, 1).p_value < budget**2:
        found.evidence = _SECONDED
    return found


@once
def unevenness(subject: Subject) -> Unevenness:
    sizes = _sizes_if_any(subject)
    if sizes is None:
        return Unevenness([], None)
    is_single = len(subject.terms) == 1 and subject.fit.k <= 2 and subject.fit.offset is None
    budget = level(subject, "heteroscedasticity")
    for_fitted, for_term = (
        _FITTED_SHARE + _TERMS_SHARE * is_single,
        (_TERMS_SHARE + _FITTED_SHARE * is_single) / max(len(subject.terms), 1),
    )
    p_value = float(chdtrc(1, _trend(subject, sizes, predictor(subject, FITTED))))
    fitted = _along_fitted(subject, p_value, budget * for_fitted)
    # A column that is weaker than an earlier one and too faint to allow for is not kept, so it needs no test.
    found, floor, faint = [], 0.0, _critical(min(_WORTH_ALLOWING_FOR * budget * for_term, 1))
    for axis in axes(subject):
        if axis.term and ((statistic := _trend(subject, sizes, predictor(subject, axis), floor)) or not floor):
            evidence = float(chdtrc(1, statistic)) / (budget * (for_term / len(axis.term.columns)))
            found.append(Direction(axis.term, evidence, partial(predictor, axis=axis)))
            if len(axis.term.columns) == 1:
                floor = max(floor, min(statistic, faint))
    grouped = (_between_levels(subject, sizes, term, budget * for_term) for term in filter(is_grouping, subject.terms))
    ranked = sorted([*found, *filter(None, grouped)], key=_EVIDENCE)
    return Unevenness(
        ranked[:1] + [direction for direction in ranked[1:_KEPT] if direction.evidence < _WORTH_ALLOWING_FOR],
        fitted if p_value < 1 or fitted.along(subject).values.any() else None,
    )


def _distance(subject: Subject, axis: Axis) -> Predictor:
    return predictor(subject, axis).distance


def _most_bowed(subject: Subject, sizes: Sizes, batch: Sequence[Axis]) -> Axis:
    best, largest = batch[0], 0.0
    for axis in batch:
        statistic = sizes.trend(_distance(subject, axis).near, largest)
        if statistic > largest:
            # A term that ties with the fitted values is the more useful to name.
            best, largest = axis, statistic if axis.term else statistic * (1 - ROUNDING)
    return best


@once
def bowl(subject: Subject) -> Direction | None:
    """The strongest sign of a spread that changes towards both ends of a numeric term or of the fitted values."""
    if unevenness(subject).fitted is None:
        return None
    sizes, searched, found = _sizes(subject), numeric_axes(subject), []
    budget = level(subject, "heteroscedasticity") * (_BOWL_SHARE / len(searched))
    for batch in batches(subject, searched):
        axis = _most_bowed(subject, sizes, batch) if len(batch) > 1 else batch[0]
        p_value = float(chdtrc(1, _trend(subject, sizes, _distance(subject, axis))))
        found.append(Direction(axis.term, p_value / budget, partial(_distance, axis=axis)))
    return min(found, key=_EVIDENCE)


def _by_level(subject: Subject, groups: Ints) -> Predictor:
    return Predictor(_sizes(subject).by_group(groups))


def _between_levels(subject: Subject, sizes: Sizes, term: Term, budget: float) -> Direction | None:
    groups = levels(subject, term)
    if groups is None:
        return None
    statistic, df = sizes.between(groups)
    if df < 1:
        return None

    along = partial(_by_level, groups=groups)
    statistic /= dependence(subject, along(subject).values, sizes.scores)
    return Direction(term, float(chdtrc(df, statistic)) / budget, along, sqrt(1 - df / max(statistic, df)))


@once
def local_spread(subject: Subject) -> Floats | None:
    """Each row's spread over the root mean square of all, or None if the spread seems even."""
    spread = _spread(subject)
    if subject.is_long:
        forget(subject, _sizes_if_any)
    return spread


def _strongest(subject: Subject) -> Direction | None:
    found = unevenness(subject)
    return min(filter(None, (*found.terms[:1], found.fitted, bowl(subject))), key=_EVIDENCE, default=None)


def is_uneven(subject: Subject) -> bool:
    """Whether a change in spread is significant, whatever its size."""
    return (best := _strongest(subject)) is not None and best.evidence < 1


def _spread(subject: Subject) -> Floats | None:
    found, best = unevenness(subject), _strongest(subject)
    if best is None or best.evidence > _WORTH_ALLOWING_FOR or best.contrast(subject).ratio < _NEARLY_EVEN:
        return None
    sizes = _sizes(subject)
    clear = [other for other in found.terms if other is not best and other.evidence < _WORTH_ALLOWING_FOR]
    if clear:
        spread = sizes.along(sizes.combined([partial(direction.along, subject) for direction in (best, *clear)]))
    elif best.term and is_grouping(best.term):
        by_level = best.along(subject)
        spread = by_level.values + by_level.centre
    else:
        spread = sizes.along(best.along(subject))
    spread /= sqrt(sizes.weights.dot(spread * spread) / sizes.total)
    return spread
