"""Each coefficient under other standard errors, under estimated weights, and without suspect rows."""

from collections.abc import Iterator

import numpy as np

from lmdiag_steps.data.arrow import to_floats
from lmdiag_steps.stats import inference, sandwich
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.inference import Estimates
from lmdiag_steps.stats.influence import cooks_distance
from lmdiag_steps.stats.joint import joint_p_value
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import set_aside
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness.common import Note, cases
from lmdiag_steps.steps.robustness.comparison import Comparison, Scenario, name_of
from lmdiag_steps.verdicts.flags import outlier_flags
from lmdiag_steps.verdicts.groups import alarming_group
from lmdiag_steps.verdicts.phrases import counted

_ERRORS = {"classical": "classical", "hc3": "HC3", "cluster": "cluster-robust", "hac": "Newey-West"}


def write(context: Context, out: Output) -> list[Note]:
    subject = context.subject
    context.design.require_errors_of(context.spec)
    scenarios = list(_scenarios(context))
    names = subject.names
    table = {
        "scenario": texts(scenario.name for scenario in scenarios for _ in names),
        "term": texts([*names] * len(scenarios)),
        "n": np.repeat([scenario.n for scenario in scenarios], len(names)),
    }
    for field in ("estimate", "std_error", "p_value", "conf_low", "conf_high"):
        table[field] = np.concatenate([getattr(scenario.values, field) for scenario in scenarios])
    out.table("scenarios", table | {"caution": texts(scenario.caution for scenario in scenarios for _ in names)})

    terms = subject.focus or subject.terms
    columns = [column for term in terms if not term.is_spline for column in term.columns] if terms else [0]
    comparison = Comparison(subject, scenarios, np.intersect1d(columns, subject.fit.kept).astype(int).tolist())
    if context.spec.figures == "all" and comparison.columns:
        out.figure("scenarios", comparison.figure())
    return comparison.notes()


def _scenarios(context: Context) -> Iterator[Scenario]:
    subject, fit, declared = context.subject, context.fit, context.spec.inference
    cautions: dict[str, str] = {}
    if (
        subject.clusters is not None
        and (count := sandwich.cluster_count(fit, subject.clusters)) < sandwich.FEW_CLUSTERS
    ):
        cautions["cluster"] = f"With only {counted(count, 'cluster')}, cluster-robust errors tend to be too small."

    def tested(name: str, words: str, fit: LinearFit, kind: str, caution: str | None, left_out: int = 0) -> Scenario:
        every = np.full((len(Estimates._fields), len(subject.names)), np.nan)
        every[:, fit.kept] = inference.estimates(fit, kind, subject.order, subject.clusters)
        wholes = {
            term: joint_p_value(fit, fit.positions(term.columns), kind, subject.order, subject.clusters)
            for term in subject.focus or subject.terms
            if term.is_spline
        }
        return Scenario(name, words, fit.n - left_out, Estimates(*every), caution, wholes)

    def without(name: str, words: str, rows: Ints) -> Scenario:
        chosen = "The rows left out were chosen by their residuals, so these p-values are too small."
        caution = " ".join(filter(None, [chosen if len(rows) else "", cautions.get(declared)]))
        return tested(name, words, set_aside(fit, rows) if len(rows) else fit, declared, caution or None, len(rows))

    kinds = {"classical": True, "hc3": True, "cluster": subject.clusters is not None, "hac": subject.order is not None}
    for kind in (kind for kind, applies in kinds.items() if applies or kind == declared):
        yield tested(name_of(kind), f"with {_ERRORS[kind]} errors", fit, kind, cautions.get(kind))
    if context.on("wls").is_fitted:
        yield _reweighted(context)
    outliers = np.flatnonzero(outlier_flags(subject))
    yield without("without_outliers", _worst_fitting(len(outliers)), outliers)
    if group := alarming_group(subject):
        yield without("without_group", f"without the group of {len(group.rows):,}", group.rows)
    worst = largest(cooks_distance(fit), 1)
    yield without(
        "without_most_influential", f"without {cases(subject, worst.tolist()) if len(worst) else 'any'}", worst
    )


def _worst_fitting(count: int) -> str:
    """Not "outliers": a share of alpha is flagged in sound data too."""
    if not count:
        return "without outliers (none is flagged)"
    return f"without the {count:,} worst-fitting rows" if count > 1 else "without the worst-fitting row"


def _reweighted(context: Context) -> Scenario:
    """Classical errors would treat the estimated weights as known."""
    fit, kind = context.fit, "cluster" if context.spec.inference == "cluster" else "hc3"
    estimate, errors = map(to_floats, context.read("wls/fit/coefficients", ["estimate", f"std_error_{kind}"]).columns)
    values = inference.t_tests(estimate, errors, inference.degrees_of_freedom(fit, kind, context.subject.clusters))
    caution = f"The weights are estimated, and the errors are {_ERRORS[kind]}."
    if kind == "hc3" and (context.subject.clusters is not None or context.subject.order is not None):
        caution += " They do not allow for correlated errors."
    return Scenario("wls", "in the reweighted fit", fit.n, values, caution)
