"""The study's own page, and the lines that the terminal shows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from lmdiag_steps.errors import Key, Mistake
from lmdiag_steps.grid.notes import headlines
from lmdiag_steps.grid.overview import overview
from lmdiag_steps.report.cells import BADNESS
from lmdiag_steps.report.gate import GateOutcome, findings
from lmdiag_steps.report.sections import Row
from lmdiag_steps.report.study_page import GridResults, count_statuses, gate_sentence, model_line, study_page
from lmdiag_steps.report.verdict import conclude, first_step, reweighting_outcome, what_matters
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.steps import across_models
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output

_TERMINAL_LINES = 25
_TERMINAL_GATE_LINES = 10


def write(inputs: StudyInputs, out: Output, tables: dict[str, pa.Table], gate: GateOutcome | None) -> None:
    """`tables` are the stacked `checks`, `coefficients` and `models`."""
    checks = defaultdict(list)
    for check in tables["checks"].to_pylist():
        checks[check["model"], check["fit"]].append(check)
    summaries = {row["model"]: row for row in tables["models"].to_pylist() if row["fit"] == "base"}
    verdicts = {
        name: conclude(checks[name, "base"], row, DIAGNOSTICS)
        for name, row in summaries.items()
        if row["status"] != "error"
    }
    causes = {name: found[0].message.partition("\n")[0] for name, found in inputs.model_errors.items()}
    models = [model_line(row, verdicts.get(name), causes.get(name, "")) for name, row in summaries.items()]
    grids = _grids(inputs, out)
    errors = _errors(inputs)
    stopped = {str(mistake): names for mistake, names in errors}
    sections = across_models.write(inputs, out, tables)
    out.text("report.html", study_page(inputs.name, DIAGNOSTICS, models, stopped, gate, grids, sections))
    single = None
    if len(models) == len(verdicts) == 1:
        name = models[0].name
        single = answers(summaries[name], [*checks[name, "base"], *checks[name, "wls"]], partial(_rows, inputs, out))
    worst = sorted(models, key=lambda model: -BADNESS[model.status])[:_TERMINAL_LINES]
    out.facts.update(
        models=[[model.name, model.status, model.word, model.headline] for model in worst],
        counts=count_statuses(models),
        single=single,
        grids=list(grid_headlines(inputs, out).items())[:_TERMINAL_LINES],
        gate=gate and _gate(gate),
        errors=[[mistake.message, list(mistake.key)] for mistake, _ in errors[:_TERMINAL_LINES]],
        more_errors=len(errors[_TERMINAL_LINES:]),
    )


def grid_headlines(inputs: StudyInputs, out: Output) -> dict[str, list[str]]:
    ran = (name for name in inputs.grids if name not in inputs.grid_errors)
    return {name: headlines(_rows(inputs, out, f"sensitivity/{name}/notes")) for name in ran}


def _errors(inputs: StudyInputs) -> list[tuple[Mistake, list[str]]]:
    """Each mistake once, with the models and grids that it stops. One that members share is told of their family."""
    errors: dict[tuple[str, Key], tuple[Mistake, list[str]]] = {}
    broken = [*inputs.model_errors.items(), *((f"grid {name}", found) for name, found in inputs.grid_errors.items())]
    for name, found in sorted(broken, key=lambda entry: entry[0]):
        for mistake in found:
            key = mistake.key
            if key[:1] == ("models",) and key[1:] and key[1] in inputs.origins:
                key = ("models", inputs.origins[str(key[1])].block, *key[2:])
            first, stopped = errors.get((mistake.message, key), (mistake, []))
            told = first if first.key == mistake.key else Mistake(mistake.message, key)
            stopped.append(name)
            errors[mistake.message, key] = told, stopped
    return list(errors.values())


def _rows(inputs: StudyInputs, out: Output, table: str) -> list[Row]:
    """Empty unless this run's steps made the table."""
    name = f"{table}.parquet"
    return read_table(out.folder / name).to_pylist() if name in inputs.artifacts else []


def _grids(inputs: StudyInputs, out: Output) -> list[GridResults]:
    pictures = [PurePosixPath(path) for path in inputs.artifacts if path.startswith("sensitivity/")]
    return [
        GridResults(
            name,
            grid.model,
            grid.size(),
            overview(
                _rows(inputs, out, f"sensitivity/{name}/summary"),
                _rows(inputs, out, f"sensitivity/{name}/choices"),
                inputs.models[grid.model].thresholds.alpha,
            ),
            list(filter(_adds_to_the_table, _rows(inputs, out, f"sensitivity/{name}/notes"))),
            [str(path) for path in pictures if path.parent.name == name and path.suffix == ".png"],
        )
        for name, grid in inputs.grids.items()
        if name not in inputs.grid_errors
    ]


def _adds_to_the_table(note: Row) -> bool:
    return note["alarming"] or note["topic"] != "estimate" or note["term"] is None


def answers(summary: Row, checks: Sequence[Row], read: Callable[[str], Sequence[Row]]) -> dict[str, Any]:
    """What is wrong with one model, whether it matters and what to do. `read` gives a table of the results by name."""
    base, reweighted = ([check for check in checks if check["fit"] == fit] for fit in ("base", "wls"))
    verdict = conclude(base, summary, DIAGNOSTICS)
    model, reweighting = model_line(summary, verdict), reweighting_outcome(base, reweighted)
    told = [
        ["What is wrong" if verdict.faults else "What was found", verdict.sentences],
        ["Does it matter", what_matters(read(f"models/{model.name}/robustness/notes"), verdict, reweighting)],
    ]
    if remedy := first_step(read(f"models/{model.name}/advice/remedies")):
        pasted = [f"    {line}" for line in (remedy["yaml"] or "").splitlines()]
        told.append(["What to do", list(filter(None, [remedy["advice"], *pasted, remedy["outcome"]]))])
    return {key: getattr(model, key) for key in ("name", "status", "word", "headline")} | {"answers": told}


def _gate(gate: GateOutcome) -> dict[str, Any]:
    lines = [[finding.model, finding.checks, finding.message] for finding in findings(gate.tripped)]
    if more := len(lines[_TERMINAL_GATE_LINES:]):
        lines[_TERMINAL_GATE_LINES:] = [["", "", f"The report lists {more:,} more."]]
    return {
        "tripped": bool(gate.tripped),
        "sentence": gate_sentence(gate),
        "items": lines + [[item.model, item.name, item.message] for item in gate.unused[:_TERMINAL_GATE_LINES]],
    }
