"""What a trial showed, and the next steps that no change of the study file can take."""

from collections.abc import Iterable, Sequence

from lmdiag_steps.report.cells import listed
from lmdiag_steps.steps.advice.trials import Remedy, Trial
from lmdiag_steps.verdicts.check import Check

_BY_HAND = {
    "linearity": (
        "Look at the partial residual plots for the shape that the formula misses. The cause may also be a missing "
        "predictor, or a response that calls for another kind of model, as counts and yes/no outcomes do."
    ),
    "heteroscedasticity": (
        "Look at the spread plots for what the variance follows. If each row's precision is known, declare it under "
        "weights. Intervals for single predictions are unreliable until the spread is modelled."
    ),
    "independence": (
        "Look at the residuals in order for a trend, a season or a grouping that the formula lacks. Otherwise the "
        "errors need a time series or mixed model."
    ),
    "normality": (
        "Look at the Q-Q plot for the cause, such as a bound, rounding or a mix of groups. The estimates stay "
        "unbiased, and with many rows their intervals hold, but do not rely on intervals for single predictions."
    ),
    "vif": (
        "If the study needs all the overlapping terms, keep them, and report their joint effect with their intervals. "
        "The overlap widens the intervals but biases nothing."
    ),
    "outliers": (
        "Check the record of {case}, and of any other far outlier. Correct a wrong value in the data. Keep a right "
        "one, and report the fits with and without it. Being flagged is no reason to delete a row."
    ),
    "influence": (
        "Check the record of {case}, on which a slope rests. If it is right, keep it, report the fits with and "
        "without it, and collect more rows like it if you can. Being flagged is no reason to delete a row."
    ),
}
SAME_ROW = "The influential row is the outlier, so the same check of its record serves."
_NAMES = {
    "linearity": "the curve",
    "heteroscedasticity": "the unequal variance",
    "independence": "the correlation",
    "normality": "the non-normality",
    "vif": "the collinearity",
    "outliers": "the outlier",
    "influence": "the influential row",
}


_CHECKS = {step: step for step in _NAMES} | {
    "heteroscedasticity": "variance",
    "vif": "collinearity",
    "outliers": "outlier",
}


def _named(steps: Iterable[str]) -> str:
    return listed([_NAMES[step] for step in steps])


def _gist(finding: Check) -> str:
    """Without the remarks on how it was judged."""
    return finding.message.partition(". This ")[0].removesuffix(".") + "."


def outcome(before: Trial, after: Trial, sample_size: int | None) -> str:
    gone, worse = [step for step in before.findings if step not in after.findings], after.worse_than(before)
    staying = [step for step in before.findings if step in after.findings and step not in worse]
    gains = {
        "clears": [step for step in gone if step not in after.excused],
        "allows for": [step for step in gone if step in after.excused],
        "eases": [step for step in staying if after.badness_of(step) < before.badness_of(step)],
    }
    helps = "; it ".join(f"{verb} {_named(steps)}" for verb, steps in gains.items() if steps) or "clears nothing"
    sentences = [f"Tried on a sample of {sample_size:,} rows: it {helps}." if sample_size else f"Tried: it {helps}."]
    if worse:
        checks = f"{listed([_CHECKS[step] for step in worse])} check{'s' * (len(worse) > 1)}"
        sentences.append(f"It makes the {checks} worse. {_gist(after.findings[worse[0]][0])}")
    elif after.overshoots(before):
        sentences.append(f"It overshoots. {_gist(after.findings['heteroscedasticity'][0])}")
    if staying:
        sentences.append(f"Still there: {_named(staying)}.")
    return " ".join(sentences if after.findings else [*sentences, "No warning remains."])


def in_turn(remedies: Sequence[Remedy]) -> str:
    first, *later = (remedy.advice for remedy in remedies)
    return " Then ".join([first, *(advice[0].lower() + advice[1:] for advice in later)])


def covered(step: str) -> str:
    return f"The recommended change also deals with {_named([step])}."


def by_hand(step: str, finding: Check) -> str:
    case = finding.case or "the row"
    return _BY_HAND[step].format(case=f"case {case}" if case.isdigit() else case)
