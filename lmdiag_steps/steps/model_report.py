"""Gather one model's tables, and write its report."""

import pyarrow as pa

from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts


def run(context: Context, out: Output) -> None:
    fits = [fit for fit in ("base", "wls") if context.on(fit).is_fitted]
    steps = [f"{fit}/{step}" for fit in fits for step in ("fit", *(step.name for step in DIAGNOSTICS))]
    if context.spec.wls and "wls" not in fits:
        steps.append("wls/fit")
    out.table("checks", pa.concat_tables(context.read(f"{step}/checks") for step in steps))
    for name in ("coefficients", "summary"):
        out.table(name, pa.concat_tables(_labelled(context, fit, name) for fit in fits))


def _labelled(context: Context, fit: str, name: str) -> pa.Table:
    table = context.read(f"{fit}/fit/{name}")
    table = table.add_column(0, "fit", texts([fit] * table.num_rows))
    return table.add_column(0, "model", texts([context.inputs.model] * table.num_rows))
