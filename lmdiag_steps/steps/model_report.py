"""Gather one model's tables, and write its report."""

import pyarrow as pa

from lmdiag_steps.data.dataset import has_unused_row_names
from lmdiag_steps.digests import library_versions
from lmdiag_steps.report.methods import Sample
from lmdiag_steps.report.model_page import model_page
from lmdiag_steps.report.model_results import ModelResults
from lmdiag_steps.report.model_tables import FIT_TABLES, NAMED_ROWS, STORED_ROWS
from lmdiag_steps.report.sections import Row
from lmdiag_steps.report.verdict import conclude
from lmdiag_steps.stats import inference
from lmdiag_steps.stats.sandwich import newey_west_lag
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.fit import by_coefficient
from lmdiag_steps.steps.output import Output, as_table, texts
from lmdiag_steps.steps.report_cases import worth_a_look

_CONCLUSIONS = ("robustness/scenarios", "robustness/fragility", "robustness/confounding", "advice/remedies")
_SHOWN_TABLES = (
    *(f"fit/{name}" for name in FIT_TABLES),
    *(f"{step}/{name}" for step, about in DIAGNOSTICS.items() for name in about.tables),
)
_SQUARE_TABLES = ("fit/correlations", "vif/variance_proportions")
_WIDEST_SQUARE = 16  # coefficients; past that, nobody reads such a table on a page


def run(context: Context, out: Output) -> None:
    fits = [fit for fit in ("base", "wls") if context.on(fit).is_fitted]
    steps = [f"{fit}/{step}" for fit in fits for step in ("fit", *DIAGNOSTICS)]
    if context.spec.wls and "wls" not in fits:
        steps.append("wls/fit")
    stacks = {"checks": pa.concat_tables(context.read(f"{step}/checks") for step in steps).combine_chunks()}
    for name in ("coefficients", "summary"):
        stacks[name] = pa.concat_tables(_labelled(context, fit, name) for fit in fits)
    model = _results(context, {name: _by_fit(table) for name, table in stacks.items()})
    verdicts = {fit: conclude(model.checks[fit], model.rows(f"{fit}/fit/summary")[0], DIAGNOSTICS) for fit in fits}
    described = {
        "dataset": [context.spec.dataset] * len(fits),
        "formula": [context.spec.formula] * len(fits),
        "status": [verdict.status for verdict in verdicts.values()],
        "verdict": [verdict.text for verdict in verdicts.values()],
    }
    for name, values in described.items():
        stacks["summary"] = stacks["summary"].append_column(name, texts(values))
    for name, table in stacks.items():
        out.table(name, table)
    out.text("report.html", model_page(model, verdicts))


def _labelled(context: Context, fit: str, name: str) -> pa.Table:
    table = context.read(f"{fit}/fit/{name}")
    table = table.add_column(0, "fit", texts([fit] * table.num_rows))
    return table.add_column(0, "model", texts([context.inputs.model] * table.num_rows))


def _by_fit(table: pa.Table) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    for row in table.to_pylist():
        rows.setdefault(row["fit"], []).append(row)
    return rows


def _results(context: Context, stacks: dict[str, dict[str, list[Row]]]) -> ModelResults:
    design, spec = context.design, context.spec
    tables = {f"{fit}/fit/{name}": rows for name in ("coefficients", "summary") for fit, rows in stacks[name].items()}
    stored = [name for name in _SHOWN_TABLES if name not in _SQUARE_TABLES or len(design.names) <= _WIDEST_SQUARE]
    wanted = {*_CONCLUSIONS, *(f"base/{name}" for name in stored), "wls/fit/variance_model"}
    figures: dict[str, dict[str, bytes]] = {}
    for path in context.inputs.files:
        stem, _, kind = path.rpartition(".")
        folder, _, name = stem.rpartition("/")
        if kind == "png":
            figures.setdefault(folder, {})[name] = (context.inputs.folder / path).read_bytes()
        elif kind == "parquet" and (stem in wanted or name == "notes"):
            is_cut = stem.partition("/")[2] in _SHOWN_TABLES
            tables[stem] = context.read(stem).slice(0, STORED_ROWS + 1 if is_cut else None).to_pylist()
    summary = stacks["summary"]["base"][0]
    clusters = None if spec.inference != "cluster" or design.clusters is None else int(design.clusters.max()) + 1
    removed = [row for found in tables.get("robustness/fragility", ()) for row in (found["rows"] or ())[:NAMED_ROWS]]
    return ModelResults(
        name=context.inputs.model,
        spec=spec,
        diagnostics=DIAGNOSTICS,
        sample=Sample(summary["n"], design.n_rows, clusters, newey_west_lag(summary["n"])),
        focus=[design.names[column] for term in design.find_terms(spec.focus) for column in term.columns],
        checks=stacks["checks"],
        estimates=stacks["coefficients"]["base"] if spec.inference == "classical" else _estimates(context),
        tables=tables,
        figures=figures,
        cases=worth_a_look(context, summary),
        case_names={row: context.row_name(row - 1) for row in removed},
        unused_row_names=has_unused_row_names(context.dataset),
        version=library_versions()["lmdiag-steps"],
    )


def _estimates(context: Context) -> list[Row]:
    design, fit = context.design, context.fit
    found = inference.estimates(fit, context.spec.inference, design.order, design.clusters)
    columns = {name: by_coefficient(design, fit, values) for name, values in found._asdict().items()}
    return as_table({"term": texts(design.names)} | columns).to_pylist()
