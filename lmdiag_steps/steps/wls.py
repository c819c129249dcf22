"""Refit with weights from a model of the residuals' variance."""

import numpy as np

from lmdiag_steps.stats.reweighting import log_squared_residuals, reweight, with_constant
from lmdiag_steps.steps import wls_figures
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.fit import fit_and_write
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.study.model import VarianceModel
from lmdiag_steps.verdicts.check import Check


def run(context: Context, out: Output) -> None:
    design, base = context.design, context.on("base").fit
    log_squares = log_squared_residuals(base)
    if base.is_perfect or np.isnan(log_squares).all():
        message = "The model fits perfectly, so there is no variance to model."
        out.checks([Check("reweighting", "not_computable", message)])
        return
    before = wls_figures.snapshot(base) if context.spec.figures == "all" else None
    del base
    context.make_room()
    matrix = design.matrix()
    if isinstance(context.spec.wls, VarianceModel):
        variance_design, names = design.variance_matrix()
    else:
        variance_design = with_constant(matrix, design.has_intercept)
        names = design.names if design.has_intercept else ("(Intercept)", *design.names)
    reweighting = reweight(log_squares, variance_design, design.weights)
    del variance_design, log_squares
    out.table("variance_model", {"term": texts(names), "estimate": reweighting.coefficients})
    fit_and_write(context, out, matrix, reweighting.weights)
    if before is not None:
        wls_figures.draw(context, out, before)
