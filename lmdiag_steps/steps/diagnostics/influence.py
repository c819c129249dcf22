"""Which rows do pull the fit?"""

import numpy as np

from lmdiag_steps.stats import influence
from lmdiag_steps.steps import cluster_influence, flagged_cases
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Columns, Output
from lmdiag_steps.verdicts.diagnostic import Diagnostic
from lmdiag_steps.verdicts.flags import influence_flags
from lmdiag_steps.verdicts.groups import far_group
from lmdiag_steps.verdicts.influence import checks

STEP = Diagnostic(
    place=90,
    title="Influence",
    question="Do the results rest on a few rows?",
    good="Leaving out any one row barely moves the coefficients.",
    fault="a slope that rests on one row",
    next_step=(
        "Check the record of {case}, on which a slope rests. If it is right, keep it, report the fits with and "
        "without it, and collect more rows like it if you can. Being flagged is no reason to delete a row."
    ),
    other_faults={
        "outlying_group": (
            "an outlying group of rows",
            "Find out what the rows of the group have in common. Correct a wrong unit or value in the data. If they "
            "are another kind of case, give that kind a term, or say that the model does not cover it and use subset. "
            "If they are like the others, the model's shape is wrong. Report the fits with and without them.",
        )
    },
    checks={
        "single_case": ("Single case", "leave-one-out changes in the coefficients"),
        "outlying_group": ("Outlying group", "a search for outliers that hide each other"),
    },
    tables={
        "group": ("The outlying group", "The error is the distance from the other rows' prediction, in SD."),
        "clusters": ("The most influential clusters", "Each cluster is left out as a whole."),
    },
    thresholds=(
        "alpha",
        "harmless_df",
        "curve",
        "code_gap",
        "code_gap_fail",
        "group_shift",
        "shift",
        "shift_fail",
        "reliance",
        "preset",
        "leverage",
        "cooks_d",
        "dffits",
        "dfbetas",
        "covratio",
    ),
)


def run(context: Context, out: Output) -> None:
    subject, fit = context.subject, context.fit
    measures = {
        "cooks_d": influence.cooks_distance(fit),
        "dffits": influence.dffits(fit),
        "covratio": influence.covratio(fit),
        "sigma_without": fit.sigma_without,
    }
    flagged = np.ma.masked_array(influence_flags(subject), np.isnan(measures["cooks_d"]) & (fit.hat < 1))
    kept = [subject.names[column] for column in fit.kept]
    focus = fit.positions(tuple(column for term in subject.focus for column in term.columns))

    def block(rows: slice) -> Columns:
        columns = {name: values[rows] for name, values in measures.items()} | {"flagged": flagged[rows]}
        scaled = dict(zip(kept, influence.dfbetas(fit, rows=rows).T, strict=True))
        undefined = np.full(len(columns["cooks_d"]), np.nan)
        columns |= {f"dfbetas:{name}": scaled.get(name, undefined) for name in subject.names}
        raw = zip(focus, influence.dfbeta(fit, focus, rows).T, strict=True)
        return columns | {f"dfbeta:{kept[position]}": values for position, values in raw}

    write_cases(context, out, block)
    flagged_cases.write(context, out, measures)
    cluster_influence.write(context, out)
    if found := far_group(subject):
        out.table("group", context.row_keys(context.design.rows[found.group.rows]) | {"error": found.group.errors})
    out.checks(checks(subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import influence as figures
        from lmdiag_steps.steps.figures.sketch import Sketch

        figures.draw(Sketch(context, out), measures)
