"""Are the errors normal?"""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.normality import checks


def run(context: Context, out: Output) -> None:
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import normality, sketch

        normality.draw(sketch.Sketch(context, out))
