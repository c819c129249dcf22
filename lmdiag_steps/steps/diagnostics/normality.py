"""Are the errors normal?"""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.normality import checks

STEP = Diagnostic(
    place=40,
    title="Normality",
    question="Are the errors close to normal?",
    good="The points of the Q-Q plot follow its line, and nearly all stay inside the envelope.",
    fault="non-normal errors",
    next_step=(
        "Look at the Q-Q plot for the cause, such as a bound, rounding or a mix of groups. The estimates stay "
        "unbiased, and with many rows their intervals hold, but do not rely on intervals for single predictions."
    ),
    checks={
        "shapiro_wilk": ("Shapiro-Wilk", "the Shapiro-Wilk test"),
        "anderson_darling": ("Anderson-Darling", "the Anderson-Darling test"),
    },
    settings=("figures", "focus", "inference", "normality"),
    thresholds=("alpha", "harmless_df", "curve", "tail", "tail_fail"),
)


def run(context: Context, out: Output) -> None:
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import normality, sketch

        normality.draw(sketch.Sketch(context, out))
