"""Are the errors unrelated to their neighbours?"""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.independence import checks

STEP = Diagnostic(
    place=50,
    title="Independence",
    question="Does one row's error say anything about the next?",
    good="No runs or waves in the ordered residuals, and autocorrelations inside their limits.",
    fault="correlated errors",
    next_step=(
        "Look at the residuals in order for a trend, a season or a grouping that the formula lacks. Otherwise the "
        "errors need a time series or mixed model."
    ),
    checks={
        "durbin_watson": ("Durbin-Watson", "the Durbin-Watson test"),
        "breusch_godfrey": ("Breusch-Godfrey", "the Breusch-Godfrey test"),
        "cluster_correlation": ("Cluster correlation", "the residuals' intraclass correlation"),
    },
    thresholds=("alpha", "harmless_df", "curve", "correlation", "correlation_fail", "cluster_effect"),
)


def run(context: Context, out: Output) -> None:
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import independence, sketch

        independence.draw(sketch.Sketch(context, out))
