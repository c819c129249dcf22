"""The study's page: every model by every assumption, then errors, the gate and what spans models."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lmdiag_steps.report import cells
from lmdiag_steps.report.gate import Finding, GateOutcome, findings
from lmdiag_steps.report.pages import render
from lmdiag_steps.report.sections import Cell, Row, Section, Styled, Table
from lmdiag_steps.report.verdict import Verdict
from lmdiag_steps.verdicts.diagnostic import Diagnostics
from lmdiag_steps.verdicts.phrases import counted, listed

_MOST_GATE_ROWS = 200


class ModelLine(NamedTuple):
    name: str
    formula: str
    status: str
    word: str
    headline: str
    n: int | None = None
    r_squared: float | None = None
    marks: Mapping[str, tuple[str, str, str]] | None = None
    """By step: its status, that in words, and the leading finding."""

    @property
    def href(self) -> str:
        return cells.model_link(self.name).href


class GridResults(NamedTuple):
    name: str
    model: str
    size: int
    estimates: Table
    notes: Sequence[Row]
    figures: Sequence[str]


def model_line(summary: Row, verdict: Verdict | None, cause: str = "") -> ModelLine:
    """A broken model has no verdict, but the `cause` of its error."""
    name, formula = summary["model"], summary["formula"] or ""
    if verdict is None:
        return ModelLine(name, formula, "error", "error", cause)
    marks = {
        step: (status, verdict.word(status, step), verdict.leading.get(step, ""))
        for step, status in verdict.steps.items()
    }
    return ModelLine(
        name,
        formula,
        verdict.status,
        verdict.word(verdict.status),
        verdict.headline,
        summary["n"],
        summary["r_squared"],
        marks,
    )


def count_statuses(models: Iterable[ModelLine]) -> dict[str, int]:
    """Worst first."""
    counts = Counter(model.status for model in models)
    return {status: counts[status] for status in cells.STATUS_WORDS if status in counts}


def gate_sentence(gate: GateOutcome) -> str:
    parts = [f"Tripped by {counted(len(findings(gate.tripped)), 'finding')}" if gate.tripped else "Not tripped"]
    if gate.accepted:
        parts.append(f"{len(findings(gate.accepted)):,} accepted")
    if gate.unused:
        parts.append(f"{counted(len(gate.unused), 'acceptance')} unused")
    return f"{'; '.join(parts)}."


def study_page(
    name: str,
    diagnostics: Diagnostics,
    models: Sequence[ModelLine],
    errors: Mapping[str, Sequence[str]],
    gate: GateOutcome | None,
    grids: Sequence[GridResults],
    sections: Sequence[Section],
) -> str:
    """`errors` has each message with the models and grids that it stopped."""
    counts = count_statuses(models)
    return render(
        "study.html",
        name=name,
        lead=_lead(counts),
        counts=counts,
        assumptions={step: about for step, about in diagnostics.items() if about.fault},
        models=models,
        errors=[(message, listed(broken, 12)) for message, broken in errors.items()],
        gate=gate and _gate_section(gate),
        gate_status="fail" if gate and gate.tripped else "pass",
        grids=grids,
        sections=sections,
    )


def _lead(counts: Mapping[str, int]) -> str:
    phrases = {
        "error": "could not be run",
        "fail": "with a serious finding",
        "warn": "worth attention",
        "not_computable": "could not be checked",
        "pass": "with no problem detected",
    }
    parts = [f"{counts[status]:,} {phrase}" for status, phrase in phrases.items() if status in counts]
    return f"{counted(sum(counts.values()), 'model')}{': ' * bool(parts)}{listed(parts)}."


def _gate_section(gate: GateOutcome) -> Section:
    def table(title: str, items: Sequence[Finding], columns: Sequence[str], linked: bool = True) -> Table:
        rows: list[list[Cell]] = [
            [
                cells.model_link(item.model) if linked else item.model,
                item.checks,
                *(Styled(text, "prose") for text in [item.message, item.reason][: len(columns)]),
            ]
            for item in items[:_MOST_GATE_ROWS]
        ]
        note = f"The first {len(rows)} of {len(items):,}." if len(items) > len(rows) else ""
        return Table(title, ["Model", "Check", *columns], rows, note, stacks=True)

    unused = [Finding(item.model, item.name, item.message, item.reason or "") for item in gate.unused]
    tables = [
        table("What trips it", findings(gate.tripped), ["Finding"]),
        table("Accepted", findings(gate.accepted), ["Finding", "Reason"]),
        table("Unused acceptances", unused, ["Why", "Reason given"], linked=False),
    ]
    return Section("The gate", [gate_sentence(gate)], [table for table in tables if table.rows])
