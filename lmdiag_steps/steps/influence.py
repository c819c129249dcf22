"""Which rows do pull the fit?"""

import numpy as np

from lmdiag_steps.data.columns import Factor
from lmdiag_steps.data.values import take
from lmdiag_steps.stats import influence
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.cluster_deletion import delete_clusters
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
    flagged = influence_flags(subject)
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
    if subject.clusters is not None:
        out.table("clusters", _clusters(context, subject.clusters, focus))
    out.checks(checks(subject))
    if context.spec.figures == "all":
        from lmdiag_steps.steps.figures import influence as figures
        from lmdiag_steps.steps.figures.sketch import Sketch

        figures.draw(Sketch(context, out), measures)


def _clusters(context: Context, clusters: Ints, focus: Ints) -> Columns:
    """The most influential first."""
    fit, design = context.fit, context.design
    sizes, cooks_d, dfbeta = delete_clusters(fit, clusters, focus)
    order, member = np.argsort(-cooks_d, kind="stable"), np.empty(len(sizes), np.intp)
    member[clusters] = np.arange(fit.n)
    names = take(design.variable(context.spec.cluster or ""), member[order])
    changes = {f"dfbeta:{design.names[fit.kept[position]]}": dfbeta[order, j] for j, position in enumerate(focus)}
    return {
        "cluster": names if isinstance(names, Factor) else names.values,
        "n": sizes[order],
        "cooks_d": cooks_d[order],
    } | changes
