"""What a trial showed, and the next steps that no change of the study file can take."""

from collections.abc import Iterable, Sequence

from lmdiag_steps.report.cells import listed
from lmdiag_steps.steps.advice.trials import Remedy, Trial
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.verdicts.check import Check

SAME_ROW = "The influential row is the outlier, so the same check of its record serves."


def _named(steps: Iterable[str]) -> str:
    return listed([DIAGNOSTICS[step].the_fault for step in steps])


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
        checks = f"{listed([DIAGNOSTICS[step].title.lower() for step in worse])} check{'s' * (len(worse) > 1)}"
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
    return DIAGNOSTICS[step].next_step.format(case=f"case {case}" if case.isdigit() else case)
