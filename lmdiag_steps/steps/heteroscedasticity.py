"""Is the errors' spread the same everywhere?"""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.heteroscedasticity import checks


def run(context: Context, out: Output) -> None:
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import heteroscedasticity, sketch

        heteroscedasticity.draw(sketch.Sketch(context, out))
