"""Which rows have unusual predictors, and so could pull the fit?"""

from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.flags import leverage_flags
from lmdiag_steps.verdicts.leverage import checks

STEP = Diagnostic(
    place=80,
    title="Leverage",
    question="Which rows have unusual predictors, and so could pull the fit?",
    good="No row stands far above the others. High leverage alone is no fault.",
    thresholds=("preset", "leverage"),
)


def run(context: Context, out: Output) -> None:
    flagged = leverage_flags(context.subject)
    write_cases(context, out, {"hat": context.fit.hat, "flagged": flagged})
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import cases, sketch

        cases.draw_leverage(sketch.Sketch(context, out), flagged)
