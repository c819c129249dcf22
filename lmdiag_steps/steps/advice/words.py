"""What a trial showed, and the next steps that no change of the study file can take."""

import re
from collections.abc import Iterable, Sequence

from lmdiag_steps.steps.advice.trials import ABOUT_ONE_ROW, Remedy, Trial, gross_steps
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.phrases import listed, number

ORDER_FIRST = "If the rows are in time order or grouped, declare that first, since it can fake the findings."
SAME_ROW = "The influential row is the outlier, so the same check of its record serves."


def _named(steps: Iterable[str], trial: Trial) -> str:
    faults = (DIAGNOSTICS[step].fault_of(trial.findings[step][0].check) for step in steps)
    return listed([re.sub("^(an? )?", "the ", fault) for fault in faults])


def _gist(finding: Check) -> str:
    """Without the remarks on how it was judged."""
    return finding.message.partition(". This ")[0].removesuffix(".") + "."


def _is_eased(step: str, before: Trial, after: Trial) -> bool:
    is_reshaped = step == "linearity" and _reshapes(after.remedies) and after.bic < 0
    return after.badness_of(step) < before.badness_of(step) or is_reshaped


def bends_to_a_group(before: Trial, after: Trial) -> bool:
    """A free enough shape can take in any group of rows, which shows nothing about them."""
    return before.has_group and not after.has_group and _reshapes(after.remedies)


def bends_to_an_outlier(before: Trial, after: Trial) -> bool:
    if not _reshapes(after.remedies):
        return False
    return any(step in after.findings or not after.is_rescaled for step in gross_steps(before.findings))


def _reshapes(remedies: Sequence[Remedy]) -> bool:
    return any(remedy.step == "linearity" and not remedy.is_power for remedy in remedies)


def outcome(before: Trial, after: Trial, sample_size: int | None) -> str:
    gone, worse = [step for step in before.findings if step not in after.findings], after.worse_than(before)
    staying = [step for step in before.findings if step in after.findings and step not in worse]
    lingering = ["linearity"] * after.curve_lingers
    eased = [step for step in staying if _is_eased(step, before, after)]
    gains = {
        "clears": [step for step in gone if step not in after.excused and step not in lingering],
        "ends the alarm about": lingering,
        "allows for": [step for step in gone if step in after.excused],
        "allows in part for": [step for step in eased if step in after.excused],
        "eases": [step for step in eased if step not in after.excused],
    }
    helps = "; it ".join(f"{verb} {_named(steps, before)}" for verb, steps in gains.items() if steps) or "ends no alarm"
    sentences = [f"Tried on a sample of {sample_size:,} rows: it {helps}." if sample_size else f"Tried: it {helps}."]
    if lingering:
        sentences.append("The misfit keeps over half its size, though.")
    if unmasked := dict.fromkeys(DIAGNOSTICS[r.step].fault for r in after.remedies if r.step not in before.findings):
        sentences.append(f"It also deals with {listed(list(unmasked))}, which an earlier change brings out.")
    if moves := [f"{name} from {number(old)} to {number(new)}" for name, (old, new) in after.moves.items()]:
        sentences.append(f"It moves {listed(moves, 3)}.")
    if bends_to_a_group(before, after):
        sentences.append("But it does so by bending to the group, so use it only if those rows are like the others.")
    elif bends_to_an_outlier(before, after):
        sentences.append("Settle the outlier first: while it is in the data, the new shape bends towards it.")
    elif after.is_rescaled and gross_steps(before.findings) and after.findings.keys().isdisjoint(ABOUT_ONE_ROW):
        sentences.append("So the scale may be the cause, but check each far row's record too.")
    if after.has_group and not before.has_group:
        sentences.append(f"Then an outlying group shows. {_gist(after.findings['influence'][0])}")
        return " ".join(sentences)
    if worse:
        checks = f"{listed([DIAGNOSTICS[step].title.lower() for step in worse])} check{'s' * (len(worse) > 1)}"
        sentences.append(f"It makes the {checks} worse. {_gist(after.findings[worse[0]][0])}")
    elif after.overshoots(before):
        sentences.append(f"It overshoots. {_gist(after.findings['heteroscedasticity'][0])}")
    kinds = {step: [DIAGNOSTICS[step].fault_of(t.findings[step][0].check) for t in (before, after)] for step in staying}
    if new := [now for was, now in kinds.values() if now != was]:
        sentences.append(f"Then {listed(new)} {'shows' if len(new) == 1 else 'show'}.")
    if staying := [step for step, (was, now) in kinds.items() if now == was]:
        sentences.append(f"Still there{', though weaker' * (staying == gains['eases'])}: {_named(staying, after)}.")
    is_clear = not (after.findings or bends_to_a_group(before, after))
    return " ".join(sentences + ["No warning remains."] * is_clear)


def other_scale(plan: Trial, rivals: Sequence[Trial]) -> str:
    """Whether to change the response's scale depends on the study's question, so a rival as good is named."""
    sound = (rival for rival in rivals if not (rival.curve_lingers or rival.has_gross_row))
    for rival in (rival for rival in sound if rival.badness <= plan.badness):
        names = [remedy.name for remedy in rival.standing]
        if plan.is_rescaled and not rival.is_rescaled and len(names) <= 2:
            return f" To keep the response's units, use {listed(names)} instead."
        if rival.is_rescaled and not plan.is_rescaled and len(names) == 1:
            return f" If another scale suits the question, {names[0]} will also do."
    return ""


def in_turn(remedies: Sequence[Remedy]) -> str:
    """A remark that two remedies share is told once."""
    told = (f"{one.advice} {'' if _reshapes(remedies[i + 1 :]) else one.reading}" for i, one in enumerate(remedies))
    first, *later = dict.fromkeys(advice.rstrip() for advice in told)
    text = " Then ".join([first, *(advice[0].lower() + advice[1:] for advice in later)])
    return " ".join(dict.fromkeys(re.split(r"(?<=\.) ", text)))


def covered(step: str, start: Trial) -> str:
    return f"The recommended change also deals with {_named([step], start)}."


def by_hand(step: str, finding: Check, cluster: str | None) -> str:
    if finding.check == "interaction" and cluster in re.split("[:()`]", finding.suspect or ""):
        return f"An effect differs between clusters ({finding.suspect}), which calls for a mixed model."
    case = finding.case or "the row"
    names = {"{case}": f"case {case}" if case.isdigit() else case, "{suspect}": finding.suspect or ""}
    return re.sub("{case}|{suspect}", lambda slot: names[slot[0]], DIAGNOSTICS[step].next_step_for(finding.check))
