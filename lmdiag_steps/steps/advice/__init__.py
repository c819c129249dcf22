"""What should I do? A next step for each finding, tried on the data where it is a change to the model."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.steps.advice import collinearity, errors, shape, words
from lmdiag_steps.steps.advice.pasting import paste
from lmdiag_steps.steps.advice.trials import (
    ABOUT_ONE_ROW,
    SEVERITY,
    Bench,
    Findings,
    Remedy,
    Situation,
    Trial,
    gross_steps,
    worst_first,
)
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.phrases import listed

Source = Callable[[Situation], Iterator[Remedy]]

_CURES: tuple[Source, ...] = (shape.curves, errors.standard_errors, shape.powers, errors.weights)
"""Of remedies that do equally well, the earlier is preferred: it changes less of what the coefficients mean."""
_LONGEST_PLAN = 5
_CLEARLY_BETTER = 6  # in BIC
_WORTH_A_SPLINE = 0.9  # of the residual sum of squares that a simpler curve leaves
_REAL_GAIN = 0.1  # of the share that the finding explains
_ALTERNATIVES = 2  # for each step


class Row(NamedTuple):
    step: str
    advice: str
    term: str | None = None
    yaml: str | None = None
    outcome: str | None = None
    recommended: bool = False


def run(context: Context, out: Output) -> None:
    findings = _findings(context)
    rows = list(_advise(Bench(context, findings))) if findings else []
    urgent = gross_steps(findings) + [step for step, found in findings.items() if found[0].check == "identified"]
    if "independence" in findings and findings["independence"][0].status == "fail":
        # A run of correlated errors can look like a group.
        urgent = [step for step in urgent if findings[step][0].check != "outlying_group"]
    rows.sort(key=lambda row: (not row.recommended, row.step not in urgent))
    leads = [next((c for c in findings[row.step] if c.term == row.term), findings[row.step][0]) for row in rows]
    out.table(
        "remedies",
        {
            "step": texts(row.step for row in rows),
            "check": texts(check.check for check in leads),
            "term": texts(row.term or check.term for row, check in zip(rows, leads, strict=True)),
            **{name: texts(getattr(row, name) for row in rows) for name in ("advice", "yaml", "outcome")},
            "recommended": np.array([row.recommended for row in rows], bool),
        },
    )


def _findings(context: Context) -> Findings:
    found = {}
    for step in JUDGES:
        rows = context.read(f"base/{step}/checks", ["check", "status", "message", "term", "effect", "case"]).to_pylist()
        found[step] = worst_first([Check(**row) for row in rows if row["status"] in SEVERITY])
    return {step: checks for step, checks in found.items() if checks}


def _try_all(bench: Bench, before: Trial, sources: Sequence[Source]) -> list[Trial]:
    """Best first."""
    situation, trials = bench.situation(before), list[Trial]()
    for remedy in (remedy for source in sources for remedy in source(situation)):
        cleared = (t for t in trials if t.remedies[-1].step == remedy.step and remedy.step not in t.findings)
        if remedy.last_resort and any(cleared):
            continue
        trial = bench.attempt(before, remedy)
        if trial and not _is_idle(trial, situation) and not _is_needless(trial, trials, before):
            trials.append(trial)
    return sorted((trial for trial in trials if not _is_poor_curve(trial, trials)), key=lambda trial: trial.badness)


def _is_curve(trial: Trial) -> bool:
    return trial.remedies[-1].step == "linearity" and not trial.remedies[-1].is_power


def _is_idle(trial: Trial, situation: Situation) -> bool:
    """A new shape that fits hardly better has mended nothing, even if its test slips under the cut-off."""
    if trial.remedies[-1].step == "linearity" and trial.curve_lingers:
        return True
    # Gross rows would drown the gain.
    if not _is_curve(trial) or len(rows_set_aside(situation.subject)):
        return False
    return 1 - trial.rss / situation.subject.fit.rss < _REAL_GAIN * situation.findings["linearity"][0].effect


def _is_needless(trial: Trial, simpler: Sequence[Trial], before: Trial) -> bool:
    """A freer curve, which is harder to read, must fit much better than one that already helps."""
    remedy = trial.remedies[-1]
    if not (remedy.last_resort and remedy.term):
        return False
    rivals = [rival for rival in simpler if rival.remedies[-1].term == remedy.term and rival.improves_on(before)]
    rivals += [before] * any(earlier.term == remedy.term for earlier in before.remedies)
    return any(trial.rss > _WORTH_A_SPLINE * rival.rss for rival in rivals)


def _is_poor_curve(trial: Trial, rivals: Sequence[Trial]) -> bool:
    """The wrong shape may pass the checks too, or leave enough noise to hide other faults."""
    return _is_curve(trial) and any(
        rival.badness_of("linearity") <= trial.badness_of("linearity") and rival.bic < trial.bic - _CLEARLY_BETTER
        for rival in filter(_is_curve, rivals)
    )


def _plan(bench: Bench, first_moves: Sequence[Trial]) -> Trial:
    """A curve may be mended on the response's scale or on another, so both roads are followed to their end."""
    roads = [first_moves]
    if "linearity" in bench.start.findings:
        roads = [[move for move in first_moves if move.remedies[0].is_power == power] for power in (False, True)]
    logged = _try_all(bench, bench.start, [shape.logs_of_both_sides])
    plans = [_completed(bench, first) for first in logged if _mends_the_scale(first, bench.start)]
    plans += [_completed(bench, first) for moves in roads if (first := _best(bench.start, moves))]
    return min(
        plans,
        key=lambda plan: (plan.badness_of("linearity"), plan.badness, len(plan.remedies), len(plan.excused)),
        default=bench.start,
    )


def _mends_the_scale(trial: Trial, start: Trial) -> bool:
    """A gross error that stays gross shows that the scale was not the cause."""
    return trial.badness < start.badness and not gross_steps(trial.findings)


def _completed(bench: Bench, plan: Trial) -> Trial:
    """Add the best remedy for what remains, as long as one helps."""
    while plan.findings and len(plan.remedies) < _LONGEST_PLAN and (best := _best(plan, _try_all(bench, plan, _CURES))):
        plan = best
    return plan


def _best(plan: Trial, moves: Sequence[Trial]) -> Trial | None:
    """A curve goes first, since it distorts the other remedies. Without one, a change of scale is the last resort."""
    helpful = [move for move in moves if move.improves_on(plan)]
    straighter = [move for move in helpful if move.remedies[-1].step == "linearity"]
    same_scale = [move for move in helpful if not move.remedies[-1].is_power]
    return next(iter(straighter or same_scale or ([] if plan.remedies else helpful)), None)


def _advise(bench: Bench) -> Iterator[Row]:
    start = bench.start
    trials = _try_all(bench, start, _CURES)
    plan = _plan(bench, trials)
    if plan.remedies:
        yield _row(bench, plan)._replace(recommended=True)
    if "vif" in start.findings and "vif" in plan.findings and start.findings["vif"][0].check != "identified":
        trials += _try_all(bench, start, [collinearity.choices])
    through = _try_all(bench, start, [shape.curves_through_outliers]) if "outliers" in plan.findings else []
    far_rows = len(rows_set_aside(bench.situation(start).subject)) if through else 0
    through = [trial for trial in through if far_rows - trial.far_rows >= 2]
    trials += through
    # A power that the plan uses is no mistake, even if it is not enough alone.
    used = any(remedy.is_power and remedy.expected for remedy in plan.remedies)
    is_bent = words.bends_to_a_group(start, plan) or words.bends_to_an_outlier(start, plan)
    for step in start.findings:
        own = [trial for trial in trials if trial.remedies[0].step == step]
        helpful = [trial for trial in own if trial.improves_on(start) and trial.remedies != plan.remedies[:1]]
        failed = [trial for trial in own if not trial.improves_on(start)]
        if step == "influence" and _is_the_outlier(start, plan):
            yield Row(step, words.SAME_ROW)
        elif step in plan.findings or (step in gross_steps(start.findings) and is_bent):
            names = listed([trial.remedies[0].name for trial in failed])
            advice = words.by_hand(step, (start if step in ABOUT_ONE_ROW else plan).findings[step][0])
            outcome = f"Tried in vain: {names}." if names else None
            if step == "outliers" and through:
                left = through[0].far_rows
                which = f"{far_rows - left} of the {far_rows} far rows" if left else "those rows"
                outcome = f"If the records are right, {through[0].remedies[0].name} fits {which} too."
            yield Row(step, advice, outcome=outcome, recommended=True)
        elif step != plan.remedies[0].step and not helpful:
            yield Row(step, words.covered(step, start))
        for place, trial in enumerate(helpful):
            if place < _ALTERNATIVES or trial.remedies[0].expected:
                yield _row(bench, trial)
        for trial in failed:
            if trial.remedies[0].expected and not used and (trial.worse_than(start) or trial.overshoots(start)):
                yield _row(bench, trial)._replace(advice=f"Do not model {trial.remedies[0].name}.", yaml=None)


def _is_the_outlier(start: Trial, plan: Trial) -> bool:
    """Whether the influential row is one whose record is to be checked anyway."""
    if not all(step in trial.findings for step in ABOUT_ONE_ROW for trial in (start, plan)):
        return False
    return len({start.findings[step][0].case for step in ABOUT_ONE_ROW}) == 1


def _row(bench: Bench, trial: Trial) -> Row:
    first, sample_size = trial.remedies[0], bench.sample_size if bench.is_sampled(trial.changes) else None
    lines, where = paste(trial.changes, bench.context.inputs.model, bench.context.inputs.membership)
    outcome = words.outcome(bench.start, trial, sample_size)
    return Row(first.step, f"{words.in_turn(trial.remedies)} {where}".rstrip(), first.term, lines, outcome)
