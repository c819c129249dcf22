"""What leaving out each whole cluster does to the fit."""

import numpy as np

from lmdiag_steps.stats.cluster_deletion import delete_clusters
from lmdiag_steps.stats.inference import standard_errors
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.flagged_cases import cells_at
from lmdiag_steps.steps.output import Output

_SLOPES_WITHOUT_FOCUS = 8
_DRAWN_CLUSTERS = 30
_DRAWN_COEFFICIENTS = 3


def write(context: Context, out: Output) -> None:
    """The most influential cluster comes first."""
    subject, fit, cluster = context.subject, context.fit, context.spec.cluster
    if cluster is None or subject.clusters is None or not fit.k:
        return
    # The dummies of the clusters themselves would take the places of the slopes that matter.
    terms = subject.focus or [term for term in subject.terms if term.sources != (cluster,)]
    positions = fit.positions(tuple(column for term in terms for column in term.columns))
    positions = positions if subject.focus else positions[:_SLOPES_WITHOUT_FOCUS]
    names = [subject.names[column] for column in fit.kept[positions]]
    sizes, cooks_d, dfbeta = delete_clusters(fit, subject.clusters, positions)
    order, member = np.argsort(-cooks_d, kind="stable"), np.empty(len(sizes), np.intp)
    member[subject.clusters] = np.arange(fit.n)
    labels = cells_at(context.design.variable(cluster), member[order])
    changes = {f"dfbeta:{name}": dfbeta[order, j] for j, name in enumerate(names)}
    out.table("clusters", {"cluster": labels, "n": sizes[order], "cooks_d": cooks_d[order]} | changes)
    if context.spec.figures == "all" and len(sizes) > 1 and not fit.is_perfect:
        from lmdiag_steps.plots.cluster_influence import Change, clusters

        top = order[:_DRAWN_CLUSTERS]
        words = (label if isinstance(label, str) else f"{label:.16g}" for label in labels[: len(top)].to_pylist())
        lines = [f"{label} ({size:,})" for label, size in zip(words, sizes[top].tolist(), strict=True)]
        errors = standard_errors(fit, "cluster", clusters=subject.clusters)
        drawn = [
            Change(names[j], -dfbeta[top, j], fit.coefficients[position], errors[position])
            for j, position in enumerate(positions[:_DRAWN_COEFFICIENTS])
        ]
        out.figure("clusters", clusters(context.label(cluster), lines, len(sizes), cooks_d[top], drawn))
