"""What should I do? A next step for each finding, tried on the data where it is a change to the model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmdiag_steps.steps.advice import collinearity, shape, words
from lmdiag_steps.steps.advice.bench import Bench
from lmdiag_steps.steps.advice.pasting import paste
from lmdiag_steps.steps.advice.planning import CURES, plans, try_all
from lmdiag_steps.steps.advice.trials import (
    ABOUT_ONE_ROW,
    SEVERITY,
    Findings,
    Trial,
    gross_steps,
    worst_first,
)
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.verdicts.check import FILE_ORDER, Check
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.phrases import listed

_READ = ["check", "status", "message", "term", "effect", "suspect", "case"]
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
    rows.sort(
        key=lambda row: (not row.recommended, row.step not in urgent, (row.step, row.yaml) == ("normality", None))
    )
    # Two roads can lead to the same model.
    rows = [row for i, row in enumerate(rows) if not row.yaml or all(row.yaml != other.yaml for other in rows[:i])]
    if rows and FILE_ORDER in context.read("base/independence/checks", ["suspect"])["suspect"].to_pylist():
        rows[0] = rows[0]._replace(advice=f"{words.ORDER_FIRST} {rows[0].advice}")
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
        rows = context.read(f"base/{step}/checks", _READ).to_pylist()
        found[step] = worst_first([Check(**row) for row in rows if row["status"] in SEVERITY])
    return {step: checks for step, checks in found.items() if checks}


def _advise(bench: Bench) -> Iterator[Row]:
    start = bench.start
    trials = try_all(bench, start, CURES)
    plan, *rivals = plans(bench, trials) or [start]
    if plan.remedies:
        row = _row(bench, plan)
        stays = plan.has_gross_row or (not plan.is_rescaled and words.bends_to_an_outlier(start, plan))
        is_premature = (start.has_gross_row and stays and "formula" in plan.changes) or words.bends_to_a_group(
            start, plan
        )
        yield row._replace(outcome=f"{row.outcome}{words.other_scale(plan, rivals)}", recommended=not is_premature)
        yield from [_row(bench, rival) for rival in rivals if rival.remedies[1:] and rival.badness < start.badness][:1]
    if "vif" in start.findings and "vif" in plan.findings and start.findings["vif"][0].check != "identified":
        trials += try_all(bench, start, [collinearity.choices])
    through = try_all(bench, start, [shape.curves_through_outliers]) if "outliers" in plan.findings else []
    far_rows = len(rows_set_aside(bench.situation(start).subject)) if through else 0
    through = [trial for trial in through if far_rows - trial.far_rows >= 2][:1]
    trials += through
    # A power that the plan uses is no mistake, even if it is not enough alone.
    used = any(remedy.is_power and remedy.expected for remedy in plan.remedies)
    is_bent = words.bends_to_a_group(start, plan) or words.bends_to_an_outlier(start, plan)
    for step in start.findings:
        own = [trial for trial in trials if trial.remedies[0].step == step]
        helpful = [trial for trial in own if trial.improves_on(start) and trial.remedies != plan.remedies[:1]]
        failed = [trial for trial in own if not trial.improves_on(start) and trial.remedies != plan.remedies[:1]]
        if step == "influence" and _is_the_outlier(start, plan):
            yield Row(step, words.SAME_ROW)
        elif step in plan.findings or (step in gross_steps(start.findings) and is_bent):
            names = listed([trial.remedies[0].name for trial in failed if step in trial.findings])
            finding = (start if step in ABOUT_ONE_ROW else plan).findings[step][0]
            advice = words.by_hand(step, finding, bench.context.spec.cluster)
            outcome = f"Tried, but not enough alone: {names}." if names else None
            if step in gross_steps(start.findings) and not start.findings.keys() <= {*ABOUT_ONE_ROW, "vif"}:
                advice += " Then run again, since the other findings may change."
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
            if trial.remedies[0].expected and not used and trial.is_wrong_power(start):
                yield _row(bench, trial)._replace(advice=f"Taking {trial.remedies[0].name} goes too far.", yaml=None)


def _is_the_outlier(start: Trial, plan: Trial) -> bool:
    """Whether the influential row is one whose record is to be checked anyway."""
    if not all(step in trial.findings for step in ABOUT_ONE_ROW for trial in (start, plan)):
        return False
    return len({start.findings[step][0].case for step in ABOUT_ONE_ROW}) == 1


def _row(bench: Bench, trial: Trial) -> Row:
    first, sample_size = trial.remedies[0], bench.sample_size if bench.is_sampled(trial.changes) else None
    lines, where = paste(trial.changes, bench.context.inputs.model, bench.context.inputs.membership)
    outcome = words.outcome(bench.start, trial, sample_size)
    return Row(first.step, f"{words.in_turn(trial.standing)} {where}".rstrip(), first.term, lines, outcome)
