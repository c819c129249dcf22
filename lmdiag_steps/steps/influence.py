"""Which rows do pull the fit?"""

import numpy as np

from lmdiag_steps.stats import influence
from lmdiag_steps.steps import cluster_influence, flagged_cases
from lmdiag_steps.steps.cases import write_cases
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Columns, Output
from lmdiag_steps.verdicts.flags import influence_flags
from lmdiag_steps.verdicts.influence import checks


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
    out.checks(checks(subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import influence as figures
        from lmdiag_steps.steps.figures.sketch import Sketch

        figures.draw(Sketch(context, out), measures)
