"""Do the errors have one spread?"""

from math import inf

from lmdiag_steps.stats.columns import has_two_values
from lmdiag_steps.stats.heteroscedasticity import breusch_pagan, ncv_score, white
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts import binary
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import grade, not_computable, nothing_found, reported, unless_handled
from lmdiag_steps.verdicts.gross import judged_fit, noting_outliers, unjudged
from lmdiag_steps.verdicts.phrases import amount
from lmdiag_steps.verdicts.straightening import straightened
from lmdiag_steps.verdicts.subject import Subject, once
from lmdiag_steps.verdicts.unevenness import ROUNDING, Direction, bowl, is_uneven, local_spread, unevenness

_TESTS = {"breusch_pagan": breusch_pagan, "ncv_score": ncv_score, "white": white}
_MOSTLY_TIED = 0.4  # of the rows in one "fifth"
_BUILT_IN = "Not judged: the spread of a response with two values follows its mean."
_FAINT = "The residuals show a faint change in spread, which is short of an alarm."
_NO_TEST = "The fitted values, or the residuals' sizes, do not vary."


def checks(subject: Subject) -> list[Check]:
    if (verdict := unjudged(subject, "")) and verdict.status == "not_computable":
        return [not_computable(name, verdict.message) for name in (*_TESTS, binary.NAME)]
    outcomes = {name: test(subject.fit) for name, test in _TESTS.items()}
    verdicts = [verdict] * len(_TESTS) if verdict else [_first(subject), *_others(subject)]
    tests = [reported(verdict, name, outcomes[name], _NO_TEST) for verdict, name in zip(verdicts, _TESTS, strict=True)]
    return [*tests, binary.judge(subject)]


def alarms(subject: Subject) -> list[Check]:
    """Enough of the alarms among `checks` to give their worst status and their first finding."""
    terms, fitted = unevenness(subject)
    if any(_is_alarming(subject, direction) for direction in (*terms, fitted)):
        first = _first(subject)
        if first.is_alarm:
            return [first]
    elif not _is_alarming(subject, bowl(subject)):
        return []
    return [verdict for verdict in _others(subject) if verdict.is_alarm]


def _is_alarming(subject: Subject, direction: Direction | None) -> bool:
    limit = subject.spec.thresholds.spread
    return direction is not None and direction.evidence < 1 and direction.contrast(subject).ratio >= limit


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
    if binary.is_binary(subject):
        return Check(name, "info", _BUILT_IN)
    directions = [direction for direction in candidates if direction]
    if not directions:
        return Check(name, "info", "Not judged: a curve or an outlier leaves no spread to compare, or the fit is flat.")
    limits = subject.spec.thresholds
    # Where a term and the fitted values both show it, the term is the more useful to name.
    directions.sort(key=lambda one: one.evidence if one.term else max(one.evidence * (1 + ROUNDING), 1e-3))
    best = next((direction for direction in directions if _is_alarming(subject, direction)), directions[0])
    ratio = best.contrast(subject).ratio
    status = grade(best.evidence, ratio, limits.spread, fail_at)
    if best.evidence >= 1:
        # The other checks allow for a trend that is this faint, and say so.
        is_faint = local_spread(subject) is not None and not is_uneven(subject) and name == "breusch_pagan"
        message = _FAINT if is_faint else nothing_found(subject, "a change in the residuals' spread")
    else:
        # The plots show the residuals as they stand, whose ratio differs.
        after = ", once the misfit is allowed for" * bool(straightened(subject, judged_fit(subject)))
        remark = ", too little to matter" if status == "pass" else after
        message = f"The residuals' spread {_change(subject, best)}{remark}."
    suspect = best.term.name if best.term and status != "pass" else None
    verdict = Check(name, status, message, effect=ratio, threshold=limits.spread, suspect=suspect)
    return unless_handled(subject, noting_outliers(subject, verdict), "the uneven spread", "hc3", "cluster", "hac")


def _change(subject: Subject, direction: Direction) -> str:
    fold, term = f"{amount(direction.contrast(subject).ratio)}-fold", direction.term
    if term and term.kind == "factor":
        return f"differs {fold} between the levels of {term.name}"
    if term and term.kind == "basis":
        return f"changes {fold} along {term.name}"
    change, along = (
        f"{'grows' if direction.contrast(subject).grows else 'shrinks'} {fold}",
        _plainest_name(subject, term) if term else "the fitted values",
    )
    predictor = direction.along(subject)
    if has_two_values(subject.column(term.columns[0]) if term else predictor.values):
        return f"differs {fold} between the two values of {along}"
    is_trend = direction is unevenness(subject).fitted or direction in unevenness(subject).terms
    if is_trend and max(map(len, predictor.fifths)) > _MOSTLY_TIED * subject.fit.n:
        return f"{change} from the low values of {along} to the high ones"
    if is_trend:
        return f"{change} from the lowest fifth of {along} to the highest"
    return f"{change} from the middle of {along} to the ends"


def _plainest_name(subject: Subject, term: Term) -> str:
    """The square of a positive variable puts the rows in the same order as the variable."""
    roots = (root for root in subject.terms if term.name == f"I({root.name}^2)")
    return next((root.name for root in roots if subject.column(root.columns[0]).min() >= 0), term.name)
