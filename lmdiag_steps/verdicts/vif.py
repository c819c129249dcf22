"""Do the terms overlap so much that their estimates are imprecise?"""

import numpy as np

from lmdiag_steps.stats.collinearity import chance_of_inflation, condition_indices, inflation, inflation_among
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts import identification
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import level, not_computable
from lmdiag_steps.verdicts.phrases import amount
from lmdiag_steps.verdicts.subject import Subject

_ROWS_PER_COEFFICIENT = 6  # with fewer, unrelated predictors reach a high VIF by chance
_BELSLEY_INDEX, _BELSLEY_PROPORTION = 30, 0.5
_NAMED = 5


def checks(subject: Subject) -> list[Check]:
    if not subject.terms:
        return [not_computable("vif", "The model has no terms."), identification.judge(subject), _conditioning(subject)]
    found = zip(subject.terms, *(values.tolist() for values in inflation(subject.fit, subject.terms)), strict=True)
    return [*(verdict(subject, *row) for row in found), identification.judge(subject), _conditioning(subject)]


def verdict(subject: Subject, term: Term, gvif: float, df: int, adjusted: float) -> Check:
    if not df:
        return not_computable(
            "vif", f"{term.name} is an exact combination of earlier terms, so it was dropped.", term.name
        )
    if len(subject.terms) < 2:
        return not_computable("vif", "A single term has nothing to be collinear with.", term.name)
    limit, effect = subject.spec.thresholds.vif, adjusted**2
    check = Check("vif", "pass", "", term.name, gvif, df, effect=effect, threshold=limit)
    check.message = (
        f"Overlap with other terms makes the standard error of {term.name} {amount(adjusted)} times as large "
        f"(VIF {amount(effect)})."
    )
    if effect >= limit:
        if excuse := _excuse(subject, term, adjusted, df):
            check.status, check.message = "info", f"{check.message} {excuse}"
        else:
            check.status, check.suspect = "warn", term.name
    return check


def _is_relative(term: Term, other: Term) -> bool:
    """Whether two terms are functions of one column, or one is an interaction that shares a column with the other."""
    shared = set(term.sources) & set(other.sources)
    return bool(shared) and ("interaction" in (term.kind, other.kind) or term.sources == other.sources)


def _excuse(subject: Subject, term: Term, adjusted: float, df: int) -> str | None:
    fit, limit = subject.fit, subject.spec.thresholds.vif
    if not fit.has_intercept:
        return "Without an intercept, a VIF also counts a mean far from zero, so it is not judged."
    others = [other for other in subject.terms if other != term and not _is_relative(term, other)]
    if len(others) < len(subject.terms) - 1 and (alone := inflation_among(fit, term, others)) < limit:
        return f"That comes from terms of the same variables, and is harmless: without them the VIF is {amount(alone)}."
    if subject.focus and term not in subject.focus:
        return "It is not a focus term, so its own VIF is not judged."
    is_short = fit.n < _ROWS_PER_COEFFICIENT * fit.k
    if is_short and chance_of_inflation(fit, adjusted, df) > level(subject, "vif") / len(subject.terms):
        return f"With {fit.k} coefficients on {fit.n} rows, unrelated predictors could overlap as much."
    return None


def _conditioning(subject: Subject) -> Check:
    if subject.fit.k < 2:
        return not_computable("condition_index", "It needs at least two coefficients.")
    indices, proportions = condition_indices(subject.fit)
    largest = float(indices[-1])
    message = f"The largest condition index is {amount(largest)}."
    involved = [
        subject.names[column] for column in subject.fit.kept[np.flatnonzero(proportions[-1] > _BELSLEY_PROPORTION)]
    ]
    if largest > _BELSLEY_INDEX and len(involved) > 1:
        names = ", ".join(involved[:_NAMED]) + ", …" * (len(involved) > _NAMED)
        message += f" It ties together {names}. It also grows when a predictor lies far from zero, so it is not judged."
    return Check("condition_index", "info", message, statistic=largest, effect=largest)
