"""Refit with weights from a model of the residuals' variance."""

from collections.abc import Callable

import numpy as np

from lmdiag_steps.data.design import Design
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reweighting import log_squared_residuals, reweight, with_constant
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.fit import fit_and_write
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.study.model import ModelSpec, VarianceModel
from lmdiag_steps.verdicts.check import Check

NO_VARIANCE = "The model fits perfectly, so there is no variance to model."


def run(context: Context, out: Output) -> None:
    design, base = context.design, context.on("base").fit
    if (log_squares := variance_response(base)) is None:
        out.checks([Check("reweighting", "not_computable", NO_VARIANCE)])
        return
    del base
    context.make_room()
    matrix = design.matrix()
    predictors, names = variance_design(design, context.spec, lambda: matrix)
    reweighting = reweight(log_squares, predictors, design.weights)
    del predictors, log_squares
    out.table("variance_model", {"term": texts(names), "estimate": reweighting.coefficients})
    fit_and_write(context, out, matrix, reweighting.weights)


def variance_response(fit: LinearFit) -> Floats | None:
    """None where the residuals say nothing of the variance."""
    log_squares = log_squared_residuals(fit)
    return None if fit.is_perfect or np.isnan(log_squares).all() else log_squares


def variance_design(design: Design, spec: ModelSpec, matrix: Callable[[], Floats]) -> tuple[Floats, tuple[str, ...]]:
    """That of the variance formula, or else the model's own `matrix` with a constant; and its columns' names."""
    if isinstance(spec.wls, VarianceModel):
        return design.variance_matrix()
    names = design.names if design.has_intercept else ("(Intercept)", *design.names)
    return with_constant(matrix(), design.has_intercept), names
