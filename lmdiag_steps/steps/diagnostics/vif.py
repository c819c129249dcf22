"""Do the terms overlap so much that their estimates are imprecise?"""

from lmdiag_steps.stats.collinearity import condition_indices, inflation
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.vif import checks

STEP = Diagnostic(
    place=60,
    title="Collinearity",
    question="Can the terms' effects be told apart?",
    good="Every VIF is below the threshold. Overlap widens intervals, but biases nothing.",
    fault="collinear terms",
    next_step=(
        "If the study needs all the overlapping terms, keep them, and report their joint effect with their intervals. "
        "The overlap widens the intervals but biases nothing."
    ),
    other_faults={
        "identified": (
            "a focus that the data do not determine",
            "Report no such estimate. The focus must vary while the other terms stay fixed, so look for a subset that "
            "holds it constant, an empty cell, or a term that contains it. Leave out an interaction that the design "
            "confounds with blocks. If the focus is constant within units that have dummies, "
            "take those out and declare the units as the cluster.",
        )
    },
    checks={
        "vif": ("VIF", "generalized variance inflation factors"),
        "identified": ("Exact overlap", "a search for exactly collinear terms"),
        "condition_index": ("Condition index", "Belsley's condition index"),
    },
    tables={
        "terms": ("Variance inflation by term", "The square of the adjusted GVIF is what meets the threshold."),
        "variance_proportions": (
            "Condition indices and variance proportions",
            "Coefficients with large proportions on the row of a large index overlap with each other.",
        ),
    },
    labelled=False,
    thresholds=("alpha", "vif"),
)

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
