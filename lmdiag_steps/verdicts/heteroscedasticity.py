"""Do the errors have one spread?"""

from math import inf

from lmdiag_steps.stats.heteroscedasticity import breusch_pagan, ncv_score, white
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import amount, grade, not_computable, nothing_found, reported, unless_handled
from lmdiag_steps.verdicts.gross import noting_outliers, unjudged
from lmdiag_steps.verdicts.subject import Subject, once
from lmdiag_steps.verdicts.unevenness import Direction, bowl, unevenness

_TESTS = {"breusch_pagan": breusch_pagan, "ncv_score": ncv_score, "white": white}
_NO_TEST = "The fitted values, or the residuals' sizes, do not vary."


def checks(subject: Subject) -> list[Check]:
    if (verdict := unjudged(subject, "")) and verdict.status == "not_computable":
        return [not_computable(name, verdict.message) for name in _TESTS]
    verdicts = [verdict] * len(_TESTS) if verdict else [_first(subject), *_others(subject)]
    return [
        reported(verdict, name, test(subject.fit), _NO_TEST)
        for verdict, (name, test) in zip(verdicts, _TESTS.items(), strict=True)
    ]


def alarms(subject: Subject) -> list[Check]:
    """Enough of the alarms among `checks` to give their worst status and their first finding."""
    first = _first(subject)
    return [first] if first.is_alarm else [verdict for verdict in _others(subject) if verdict.is_alarm]


@once
def _first(subject: Subject) -> Check:
    terms, fitted = unevenness(subject)
    return _verdict(subject, "breusch_pagan", [*terms, fitted], subject.spec.thresholds.spread_fail)


def _others(subject: Subject) -> list[Check]:
    """They look in fewer directions than the first, so they do not overrule its warning with a failure."""
    fitted = unevenness(subject).fitted
    fail_at = inf if _first(subject).status == "warn" else subject.spec.thresholds.spread_fail
    return [
        _verdict(subject, "ncv_score", [fitted], fail_at),
        _verdict(subject, "white", [fitted, bowl(subject)], fail_at),
    ]


def _verdict(subject: Subject, name: str, candidates: list[Direction | None], fail_at: float) -> Check:
    directions = [direction for direction in candidates if direction]
    if not directions:
        return Check(name, "info", "Not judged: a curve or an outlier leaves no spread to compare, or the fit is flat.")
    limits = subject.spec.thresholds
    # Where a term and the fitted values both show it, the term is the more useful to name.
    directions.sort(key=lambda direction: direction.evidence if direction.term else max(direction.evidence, 1e-3))
    significant = (direction for direction in directions if direction.evidence < 1)
    best = next((direction for direction in significant if direction.contrast.ratio >= limits.spread), directions[0])
    ratio = best.contrast.ratio
    status = grade(best.evidence, ratio, limits.spread, fail_at)
    if best.evidence >= 1:
        message = nothing_found(subject, "a change in the residuals' spread")
    else:
        message = f"The residuals' spread {_change(subject, best)}{', too little to matter' * (status == 'pass')}."
    suspect = best.term.name if best.term and status != "pass" else None
    verdict = Check(name, status, message, effect=ratio, threshold=limits.spread, suspect=suspect)
    return unless_handled(subject, noting_outliers(subject, verdict), "hc3", "cluster", "hac")


def _change(subject: Subject, direction: Direction) -> str:
    fold, term = f"{amount(direction.contrast.ratio)}-fold", direction.term
    if term and term.kind == "factor":
        return f"differs {fold} between the levels of {term.name}"
    if term and term.kind == "basis":
        return f"changes {fold} along {term.name}"
    change, along = (
        f"{'grows' if direction.contrast.grows else 'shrinks'} {fold}",
        term.name if term else "the fitted values",
    )
    if direction is unevenness(subject).fitted or direction in unevenness(subject).terms:
        return f"{change} from the lowest fifth of {along} to the highest"
    return f"{change} from the middle of {along} to the ends"
