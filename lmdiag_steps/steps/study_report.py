"""The study's own page, and the lines that the terminal shows."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from lmdiag_steps.errors import Key, Mistake
from lmdiag_steps.report.cells import BADNESS
from lmdiag_steps.report.gate import GateOutcome
from lmdiag_steps.report.sections import Row
from lmdiag_steps.report.study_page import GridResults, ModelLine, count_statuses, gate_sentence, model_line, study_page
from lmdiag_steps.report.verdict import Verdict, conclude, first_step, reweighting_outcome, what_matters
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
        reweighting = reweighting_outcome(checks[name, "base"], checks[name, "wls"])
        single = _single(inputs, out, models[0], verdicts[name], reweighting)
    worst = sorted(models, key=lambda model: -BADNESS[model.status])[:_TERMINAL_LINES]
    out.facts.update(
        models=[[model.name, model.status, model.word, model.headline] for model in worst],
        counts=count_statuses(models),
        single=single,
        grids=[[grid.name, grid.notes[0]["message"]] for grid in grids[:_TERMINAL_LINES] if grid.notes],
        gate=gate and _gate(gate),
        errors=[[mistake.message, list(mistake.key)] for mistake, _ in errors[:_TERMINAL_LINES]],
        more_errors=len(errors[_TERMINAL_LINES:]),
    )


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
            _rows(inputs, out, f"sensitivity/{name}/notes"),
            [str(path) for path in pictures if path.parent.name == name and path.suffix == ".png"],
        )
        for name, grid in inputs.grids.items()
        if name not in inputs.grid_errors
    ]


def _single(inputs: StudyInputs, out: Output, model: ModelLine, verdict: Verdict, reweighting: str) -> dict[str, Any]:
    answers = [
        ["What is wrong" if verdict.faults else "What was found", verdict.sentences],
        [
            "Does it matter",
            what_matters(_rows(inputs, out, f"models/{model.name}/robustness/notes"), verdict, reweighting),
        ],
    ]
    if remedy := first_step(_rows(inputs, out, f"models/{model.name}/advice/remedies")):
        pasted = [f"    {line}" for line in (remedy["yaml"] or "").splitlines()]
        answers.append(["What to do", list(filter(None, [remedy["advice"], *pasted, remedy["outcome"]]))])
    return {key: getattr(model, key) for key in ("name", "status", "word", "headline")} | {"answers": answers}


def _gate(gate: GateOutcome) -> dict[str, Any]:
    # Several checks of one fault have one message.
    checks = defaultdict(list)
    for item in gate.tripped:
        checks[item.model, item.message].append(item.check)
    lines = [[model, ", ".join(names), message] for (model, message), names in checks.items()]
    if more := len(lines[_TERMINAL_GATE_LINES:]):
        lines[_TERMINAL_GATE_LINES:] = [["", "", f"The report lists {more:,} more."]]
    return {
        "tripped": bool(gate.tripped),
        "sentence": gate_sentence(gate),
        "items": lines + [[item.model, item.check, item.message] for item in gate.unused[:_TERMINAL_GATE_LINES]],
    }
