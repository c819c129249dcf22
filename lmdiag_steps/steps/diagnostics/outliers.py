"""Does any row lie further from the fit than chance allows?"""

import numpy as np

from lmdiag_steps.stats.outliers import outlier_p_values
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.flags import outlier_flags
from lmdiag_steps.verdicts.outliers import checks

STEP = Diagnostic(
    place=70,
    title="Outliers",
    question="Is any row further from the fit than chance allows?",
    good="A few rows just past the t limits, as chance has it, and none far beyond the rest.",
    fault="an outlier",
    other_faults={
        "missing_code": (
            "a likely code for missing values",
            "If the codebook says that this value means missing, list it under the dataset's na, and run again before "
            "acting on any other finding.",
        )
    },
    next_step=(
        "Check the record of {case}, and of any other far outlier. Correct a wrong value in the data. Keep a right "
        "one, and report the fits with and without it. Being flagged is no reason to delete a row."
    ),
    checks={"bonferroni_outlier": ("Bonferroni test", "Bonferroni-adjusted studentized residuals")},
    thresholds=("alpha", "harmless_df", "curve", "outlier_fail", "code_gap", "code_gap_fail"),
)


def run(context: Context, out: Output) -> None:
    p_value, p_bonferroni = outlier_p_values(context.fit)
    flags = outlier_flags(context.subject)
    flagged = np.ma.masked_array(flags, np.isnan(p_value))
    write_cases(context, out, {"p_value": p_value, "p_bonferroni": p_bonferroni, "flagged": flagged})
    out.checks(checks(context.subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import cases, sketch

        cases.draw_outliers(sketch.Sketch(context, out), flags)
