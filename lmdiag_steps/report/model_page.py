"""One model's page: what is wrong, whether it matters and what to do, and then the evidence."""

from collections.abc import Sequence
from typing import NamedTuple

from lmdiag_steps.report import model_tables
from lmdiag_steps.report.cells import p_statement
from lmdiag_steps.report.methods import methods_paragraph
from lmdiag_steps.report.model_results import ModelResults
from lmdiag_steps.report.pages import Figure, embedded, render
from lmdiag_steps.report.sections import Row, Table
from lmdiag_steps.report.verdict import Verdict, first_step, reweighting_outcome, what_matters
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.phrases import number

_OPEN_CHECKS = 8
_CHECK_ORDER = ("fail", "warn", "pass", "info", "not_computable")
_TOPICS = {
    "scenarios": "Under other assumptions",
    "fragility": "How few rows could overturn it?",
    "confounding": "Could an omitted variable explain it?",
}
_LEADING_FIGURES = ("overview", "interaction", "partial_residuals", "spread", "influence", "variables")
_ERRORS = {"classical": "classical", "hc3": "HC3", "cluster": "clustered", "hac": "Newey-West"}


class CheckLine(NamedTuple):
    status: str
    word: str
    tests: list[tuple[str, str]]
    """Each one's name and numbers."""
    message: str


class Part(NamedTuple):
    title: str
    notes: Sequence[Row]
    figures: Sequence[Figure]
    tables: Sequence[Table] = ()


class StepPart(NamedTuple):
    step: str
    about: Diagnostic
    status: str
    word: str
    """Empty for a step that judges nothing."""
    checks: Sequence[CheckLine]
    more_checks: Sequence[CheckLine]
    notes: Sequence[Row]
    figures: Sequence[Figure]
    tables: Sequence[Table]


def model_page(model: ModelResults, verdicts: dict[str, Verdict]) -> str:
    """`verdicts` has one for each fit that could be made."""
    verdict, summary, remedies = verdicts["base"], model.rows("base/fit/summary")[0], model.rows("advice/remedies")
    estimated = {row["scenario"] for row in model.rows("robustness/scenarios") if row["estimate"] is not None}
    reweighting = reweighting_outcome(model.checks["base"], model.checks.get("wls", ()))
    reweighted = None
    if "wls" in verdicts:
        reweighted = Part("", (), _figures(model, "wls/fit"), model_tables.fit_tables(model, "wls"))
    return render(
        "model.html",
        name=model.name,
        formula=model.spec.formula,
        facts=_facts(model, summary),
        verdict=verdict,
        matters=what_matters(model.rows("robustness/notes"), verdict, reweighting),
        first_step=first_step(remedies),
        fit_tables=model_tables.fit_tables(model, "base"),
        rows_used=[check["message"] for check in model.checks["base"] if check["step"] == "fit"],
        robustness=_robustness(model),
        reweighting=reweighting,
        remedies=[remedy for remedy in remedies if remedy["recommended"] or remedy["outcome"]],
        steps=_steps(model, "base", verdict),
        reweighted=reweighted,
        why_unweighted=[check["message"] for check in model.checks.get("wls", ()) if not reweighted],
        reweighted_steps=_steps(model, "wls", verdicts["wls"]) if reweighted else (),
        explore=Part("", model.rows("explore/notes"), _figures(model, "explore")),
        cases=model_tables.cases_table(model.cases),
        unused_row_names=model.unused_row_names,
        methods=methods_paragraph(
            model.spec, model.sample, model.diagnostics, model.checks["base"], verdict, estimated, model.version
        ),
    )


def _facts(model: ModelResults, summary: Row) -> list[tuple[str, str]]:
    spec, sample = model.spec, model.sample
    facts = {
        "Data": spec.dataset,
        "Rows": f"{sample.n:,}" + f" of {sample.n_rows:,}" * (sample.n < sample.n_rows),
        "Subset": spec.subset,
        "Weights": spec.weights,
        "R²": summary["r_squared"] is not None and number(summary["r_squared"]),
        "Standard errors": _ERRORS[spec.inference],
        "Focus": ", ".join(spec.focus),
    }
    return [(label, value) for label, value in facts.items() if value]


def _figures(model: ModelResults, folder: str) -> list[Figure]:
    found = model.figures.get(folder, {})
    names = sorted(found, key=lambda name: (not name.startswith(_LEADING_FIGURES), name))
    return [embedded(f"{folder}/{name}", found[name]) for name in names]


def _steps(model: ModelResults, fit: str, verdict: Verdict) -> list[StepPart]:
    parts = []
    for step, about in model.diagnostics.items():
        lines = _check_lines([check for check in model.checks[fit] if check["step"] == step], about, verdict)
        shown = min(sum(line.status != "not_computable" for line in lines) or len(lines), _OPEN_CHECKS)
        folder, status = f"{fit}/{step}", verdict.steps[step]
        parts.append(
            StepPart(
                step,
                about,
                status,
                verdict.word(status, step) if about.fault else "",
                lines[:shown],
                lines[shown:],
                model.rows(f"{folder}/notes"),
                _figures(model, folder),
                model_tables.stored_tables(model, folder, about.tables),
            )
        )
    return parts


def _check_lines(checks: Sequence[Row], about: Diagnostic, verdict: Verdict) -> list[CheckLine]:
    """Worst first. Tests that come to the same conclusion share a line."""
    lines: dict[tuple[str, str], CheckLine] = {}
    for check in sorted(checks, key=lambda check: _CHECK_ORDER.index(check["status"])):
        status, message = check["status"], check["message"]
        numbers = [] if check["statistic"] is None else [number(check["statistic"])]
        if check["df"] is not None:
            numbers.append(f"df {check['df']:,.10g}")
        if check["p_value"] is not None:
            numbers.append(p_statement(check["p_value"]))
        name = check["check"]
        title = about.checks[name][0] if name in about.checks else name.replace("_", " ").capitalize()
        title += f": {check['term']}" if check["term"] else ""
        line = lines.setdefault((status, message), CheckLine(status, verdict.word(status, check["step"]), [], message))
        # The statistic of a check that only counts rows is in its message.
        line.tests.append((title, ", ".join(numbers) if len(numbers) > 1 else ""))
    return list(lines.values())


def _robustness(model: ModelResults) -> list[Part]:
    tables = {"scenarios": model_tables.scenarios_table, "fragility": model_tables.fragility_table}
    tables["confounding"] = lambda model: model_tables.as_stored("In numbers", model.rows("robustness/confounding"))
    figures: dict[str, list[Figure]] = {topic: [] for topic in _TOPICS}
    for figure in _figures(model, "robustness"):
        figures[next((topic for topic in _TOPICS if topic in figure.title), "scenarios")].append(figure)
    parts = [
        Part(
            title,
            [note for note in model.rows("robustness/notes") if note["topic"] == topic],
            figures[topic],
            [table] if model.rows(f"robustness/{topic}") and (table := tables[topic](model)).rows else [],
        )
        for topic, title in _TOPICS.items()
    ]
    return [part for part in parts if part.notes or part.tables]
