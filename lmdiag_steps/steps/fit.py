"""Fit the model as declared."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.design import Design
from lmdiag_steps.stats import inference
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.decomposition import Solution, decompose
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.summary import TermTest, summarize, type_two_anova
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context, fit_design, response_of
from lmdiag_steps.steps.fingerprint import write_fingerprint
from lmdiag_steps.steps.output import Columns, Output, texts
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.phrases import listed

_MOST_CORRELATIONS = 200  # coefficients; the table grows with their square


def run(context: Context, out: Output) -> None:
    design = context.design
    context.make_room()
    fit_and_write(context, out, design.matrix(), design.weights)
    fit = context.fit
    write_fingerprint(out, fit.q, design.rows, fit.y, fit.offset, fit.weights)


def fit_and_write(context: Context, out: Output, matrix: Floats, weights: Floats | None) -> None:
    design = context.design
    solution = decompose(matrix, response_of(design), weights)
    # Later steps read the triangle back in this layout, and must get the same bits from it.
    solution = replace(solution, triangle=np.ascontiguousarray(solution.triangle))
    fit = context.keep_fit(lambda: fit_design(design, matrix, weights, solution))
    out.table("decomposition", _decomposition(design, solution))
    out.table("coefficients", _coefficients(design, fit))
    out.table("summary", {name: np.array([value]) for name, value in summarize(fit)._asdict().items()})
    weight = np.broadcast_to(1.0, fit.n) if weights is None else weights
    write_cases(context, out, {"fitted": fit.fitted, "residual": fit.residuals, "weight": weight}, reasons=True)
    kept = [design.names[column] for column in fit.kept]
    if fit.k <= _MOST_CORRELATIONS:
        correlations = zip(kept, inference.correlations(fit), strict=True)
        out.table("correlations", {"term": texts(kept)} | {f"correlation:{name}": row for name, row in correlations})
    if any(term.kind in ("factor", "interaction") for term in design.terms):
        tests = zip(*type_two_anova(fit, design.terms), strict=True)
        out.table("anova", {name: list(values) for name, values in zip(TermTest._fields, tests, strict=True)})
    out.checks([_rows_used(design), _rank(design, fit)])
    out.facts["design_values"] = fit.n * len(design.names)


def by_coefficient(design: Design, fit: LinearFit, values: Floats) -> Floats:
    """Values of the kept coefficients, with NaN in the place of each aliased one."""
    every = np.full(len(design.names), np.nan)
    every[fit.kept] = values
    return every


def _decomposition(design: Design, solution: Solution) -> Columns:
    k = len(solution.kept)
    return {
        "term": texts(design.names[column] for column in solution.kept),
        "column": solution.kept,
        "estimate": solution.coefficients,
        "refined": np.full(k, solution.refined),
        "triangle": pa.LargeListArray.from_arrays(to_arrow(np.arange(k + 1) * k), to_arrow(solution.triangle.ravel())),
    }


def _coefficients(design: Design, fit: LinearFit) -> Columns:
    columns = inference.estimates(fit)._asdict()
    for kind, declared in (("hc3", True), ("cluster", design.clusters is not None), ("hac", design.order is not None)):
        errors = inference.standard_errors(fit, kind, design.order, design.clusters) if declared else np.nan
        columns[f"std_error_{kind}"] = errors
    return {"term": texts(design.names)} | {name: by_coefficient(design, fit, v) for name, v in columns.items()}


def _rows_used(design: Design) -> Check:
    reasons = design.dropped_because
    counts = np.bincount(reasons.codes[reasons.codes >= 0], minlength=len(reasons.levels))
    dropped = "; ".join(f"{count:,} {why}" for why, count in zip(reasons.levels, counts, strict=True) if count)
    used = len(design.rows)
    message = (
        f"{used:,} of {design.n_rows:,} rows are used. Dropped: {dropped}."
        if dropped
        else f"All {used:,} rows are used."
    )
    return Check("rows_used", "info", message, statistic=used, effect=1 - used / design.n_rows)


def _rank(design: Design, fit: LinearFit) -> Check:
    aliased = [design.names[column] for column in np.setdiff1d(np.arange(len(design.names)), fit.kept)]
    message = "Every coefficient can be estimated."
    if aliased:
        message = f"Left out, since earlier columns already determine them: {listed(aliased)}."
    return Check("rank", "info", message, statistic=fit.k, effect=len(aliased))
