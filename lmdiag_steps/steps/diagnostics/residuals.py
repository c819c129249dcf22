"""Standardized and studentized residuals."""

import numpy as np

from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.phrases import number

STEP = Diagnostic(
    place=10,
    title="Residuals",
    question="What is left after the fit?",
    good="An even, shapeless band around zero, whatever the residuals are plotted against.",
    tables={"summary": ("Five-number summary", "")},
    settings=("figures", "focus"),
    draws=("all", "summary"),
)


def run(context: Context, out: Output) -> None:
    fit = context.fit
    write_cases(context, out, {"standardized": fit.standardized, "studentized": fit.studentized})
    five = np.quantile(fit.whitened_residuals, [0, 0.25, 0.5, 0.75, 1])
    out.table("summary", dict(zip(("minimum", "q1", "median", "q3", "maximum"), five[:, None], strict=True)))
    kind = "Residuals" if fit.weights is None else "Weighted residuals"
    lowest, low, _, high, highest = (number(float(value), 4) for value in five)
    message = f"{kind} run from {lowest} to {highest}; half lie between {low} and {high}."
    out.checks([Check("residual_range", "info", message)])
    if context.spec.figures != "none":
        from lmdiag_steps.steps.figures import residuals, sketch

        residuals.draw(sketch.Sketch(context, out), everything=context.spec.figures == "all")
