"""Do the terms overlap so much that their estimates are imprecise?"""

from lmdiag_steps.stats.collinearity import condition_indices, inflation
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.verdicts.vif import checks


def run(context: Context, out: Output) -> None:
    fit, design = context.fit, context.design
    inflated, conditioning = inflation(fit, design.terms), condition_indices(fit)
    out.table("terms", {"term": texts(term.name for term in design.terms), **inflated._asdict()})
    proportions = zip(fit.kept, conditioning.proportions.T.copy(), strict=True)
    by_coefficient = {f"proportion:{design.names[column]}": values for column, values in proportions}
    out.table("variance_proportions", {"condition_index": conditioning.indices} | by_coefficient)
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import sketch, vif

        vif.draw(sketch.Sketch(context, out), inflated)
