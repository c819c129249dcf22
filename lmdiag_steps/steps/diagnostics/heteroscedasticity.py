"""Is the errors' spread the same everywhere?"""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.heteroscedasticity import checks

STEP = Diagnostic(
    place=30,
    title="Equal variance",
    question="Do the errors have the same spread everywhere?",
    good="The smooth of the residuals' size is level: a flat line fits inside its band.",
    fault="unequal variance",
    next_step=(
        "Look at the spread plots for what the variance follows. If each row's precision is known, declare it under "
        "weights. Intervals for single predictions are unreliable until the spread is modelled."
    ),
    other_faults={
        "binary_response": (
            "a yes/no response",
            "Use a logistic model, which this tool does not check, or rest the conclusions on HC3 errors.",
        )
    },
    checks={
        "breusch_pagan": ("Breusch-Pagan", "Koenker's version of the Breusch-Pagan test"),
        "ncv_score": ("Score test", "Cook and Weisberg's score test"),
        "white": ("White's test", "the short form of White's test"),
        "binary_response": ("Two values", "a count of fitted probabilities outside 0 to 1"),
    },
    thresholds=("alpha", "harmless_df", "curve", "spread", "spread_fail"),
)


def run(context: Context, out: Output) -> None:
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import heteroscedasticity, sketch

        heteroscedasticity.draw(sketch.Sketch(context, out))
