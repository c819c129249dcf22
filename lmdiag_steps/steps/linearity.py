"""Is the response a straight-line function of each term?"""

from lmdiag_steps.stats.partial import PartialResiduals
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.linearity import checks, power_profile


def run(context: Context, out: Output) -> None:
    terms = context.design.terms
    partial, names = PartialResiduals(context.fit, terms), [f"partial:{term.name}" for term in terms]
    write_cases(context, out, lambda rows: dict(zip(names, partial.values(rows=rows), strict=True)))
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import linearity, sketch

        linearity.draw(sketch.Sketch(context, out), partial, power_profile(context.subject))
