"""Do the errors have one spread?"""

from lmdiag_steps.stats.heteroscedasticity import breusch_pagan, ncv_score, white
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import amount, grade, not_computable, nothing_found, reported, unless_handled
from lmdiag_steps.verdicts.gross import noting_outliers, unjudged
from lmdiag_steps.verdicts.subject import Subject
from lmdiag_steps.verdicts.unevenness import Direction, unevenness

_TESTS = {"breusch_pagan": breusch_pagan, "ncv_score": ncv_score, "white": white}
_NO_TEST = "The fitted values, or the residuals' sizes, do not vary."


def checks(subject: Subject) -> list[Check]:
    if (verdict := unjudged(subject, "")) and verdict.status == "not_computable":
        return [not_computable(name, verdict.message) for name in _TESTS]
    verdicts = [verdict] * len(_TESTS) if verdict else judge(subject)
    return [
        reported(verdict, name, test(subject.fit), _NO_TEST)
        for verdict, (name, test) in zip(verdicts, _TESTS.items(), strict=True)
    ]


def judge(subject: Subject) -> list[Check]:
    """A verdict for each test, from the directions that it looks in."""
    found = unevenness(subject)
    looks = ([*found.terms, found.fitted], [found.fitted], [found.fitted, found.bowl])
    return [
        _verdict(subject, name, [direction for direction in directions if direction])
        for name, directions in zip(_TESTS, looks, strict=True)
    ]


def _verdict(subject: Subject, name: str, directions: list[Direction]) -> Check:
    if not directions:
        return Check(name, "info", f"Not judged. {_NO_TEST}")
    limits = subject.spec.thresholds
    # Where a term and the fitted values both show it, the term is the more useful to name.
    directions.sort(
        key=lambda direction: direction.evidence * (1 if direction.term else 1e3) ** (direction.evidence < 1e-3)
    )
    significant = (direction for direction in directions if direction.evidence < 1)
    best = next((direction for direction in significant if direction.contrast.ratio >= limits.spread), directions[0])
    ratio = best.contrast.ratio
    status = grade(best.evidence, ratio, limits.spread, limits.spread_fail)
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
    change = f"{'grows' if direction.contrast.grows else 'shrinks'} {fold}"
    if direction is unevenness(subject).bowl:
        return f"{change} from the middle of the fitted values to their ends"
    return f"{change} from the lowest fifth of {term.name if term else 'the fitted values'} to the highest"
