"""Do the terms overlap so much that their estimates are imprecise?"""

from lmdiag_steps.stats.collinearity import condition_indices, inflation
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.verdicts.vif import checks

_MOST_DIMENSIONS = 50  # the weakest ones; the table would otherwise grow with the square of the coefficients


def run(context: Context, out: Output) -> None:
    subject, fit = context.subject, context.fit
    inflated = inflation(fit, subject.terms)
    out.table("terms", {"term": texts(term.name for term in subject.terms), **inflated._asdict()})
    indices, proportions = (values[-_MOST_DIMENSIONS:] for values in condition_indices(fit))
    shares = {
        f"proportion:{subject.names[column]}": share for column, share in zip(fit.kept, proportions.T, strict=True)
    }
    out.table("variance_proportions", {"condition_index": indices, **shares})
    out.checks(checks(subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import sketch, vif

        vif.draw(sketch.Sketch(context, out), inflated)
