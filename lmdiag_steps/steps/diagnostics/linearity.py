"""Is the response a straight-line function of each term?"""

from lmdiag_steps.stats.partial import PartialResiduals
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.linearity import checks
from lmdiag_steps.verdicts.unevenness import power_profile

STEP = Diagnostic(
    place=20,
    title="Linearity",
    question="Does the formula have the right shape?",
    good="In each panel the smooth follows the straight line, and no added power or interaction improves the fit.",
    fault="a curved relation",
    other_faults={
        "interaction": (
            "a missing interaction",
            "Add the interaction {suspect} if the study can bear it, or else say that the effects are averages.",
        ),
        "lack_of_fit": (
            "a lack of fit",
            "Look at the partial residual plots for a missed shape, and consider a missing predictor or interaction.",
        ),
    },
    next_step=(
        "Look at the partial residual plots for the shape that the formula misses. The cause may also be a missing "
        "predictor, or a response that calls for another kind of model, as counts and yes/no outcomes do."
    ),
    checks={
        "reset": ("RESET", "Ramsey's RESET"),
        "curvature": ("Curvature", "tests of added squares"),
        "interaction": ("Interaction", "F tests of added two-way interactions"),
        "lack_of_fit": ("Lack of fit", "a pure-error lack-of-fit test"),
        "box_cox": ("Box-Cox", "the Box-Cox likelihood"),
    },
    thresholds=("alpha", "harmless_df", "curve", "curve_fail", "power"),
)


def run(context: Context, out: Output) -> None:
    terms = context.design.terms
    partial, names = PartialResiduals(context.fit, terms), [f"partial:{term.name}" for term in terms]
    write_cases(context, out, lambda rows: dict(zip(names, partial.values(rows=rows), strict=True)))
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import linearity, sketch

        linearity.draw(sketch.Sketch(context, out), partial, power_profile(context.subject))
