"""Gather one model's tables, and write its report."""

import pyarrow as pa

from lmdiag_steps.report.verdict import conclude
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts


def run(context: Context, out: Output) -> None:
    fits = [fit for fit in ("base", "wls") if context.on(fit).is_fitted]
    steps = [f"{fit}/{step}" for fit in fits for step in ("fit", *(step.name for step in DIAGNOSTICS))]
    if context.spec.wls and "wls" not in fits:
        steps.append("wls/fit")
    checks = pa.concat_tables(context.read(f"{step}/checks") for step in steps)
    out.table("checks", checks)
    out.table("coefficients", pa.concat_tables(_labelled(context, fit, "coefficients") for fit in fits))
    summary = pa.concat_tables(_labelled(context, fit, "summary") for fit in fits)
    fit_columns = [conclude([row for row in checks.to_pylist() if row["fit"] == fit]) for fit in fits]
    columns = {
        "dataset": [context.spec.dataset] * len(fits),
        "formula": [context.spec.formula] * len(fits),
        "status": [status for status, _ in fit_columns],
        "verdict": [verdict for _, verdict in fit_columns],
    }
    for name, values in columns.items():
        summary = summary.append_column(name, texts(values))
    out.table("summary", summary)


def _labelled(context: Context, fit: str, name: str) -> pa.Table:
    table = context.read(f"{fit}/fit/{name}")
    table = table.add_column(0, "fit", texts([fit] * table.num_rows))
    return table.add_column(0, "model", texts([context.inputs.model] * table.num_rows))
