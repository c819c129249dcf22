"""A methods paragraph that names only what was done to this model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lmdiag_steps.report.sections import Row
from lmdiag_steps.report.verdict import ALLOWED_FOR, Verdict, departure
from lmdiag_steps.study.model import ModelSpec, VarianceModel
from lmdiag_steps.verdicts.check import ALARMS
from lmdiag_steps.verdicts.diagnostic import Diagnostics
from lmdiag_steps.verdicts.phrases import counted, listed

_SCENARIOS = {
    "hc3": "with HC3 standard errors",
    "cluster": "with cluster-robust standard errors",
    "hac": "with Newey-West standard errors",
    "without_outliers": "without the flagged outliers",
    "without_group": "without a group of outlying cases",
    "without_most_influential": "without the most influential case",
}


@dataclass(frozen=True)
class Sample:
    n: int
    n_rows: int
    clusters: int | None
    lags: int
    """Of Newey-West errors."""


def standard_errors(spec: ModelSpec, sample: Sample) -> str:
    """The errors that conclusions rest on, as a noun phrase."""
    if spec.inference == "hc3":
        return "heteroscedasticity-consistent (HC3) standard errors"
    if spec.inference == "cluster":
        assert sample.clusters is not None
        return (
            f"standard errors clustered by {spec.cluster} ({counted(sample.clusters, 'cluster')}, HC1 scaling, "
            f"t on {counted(sample.clusters - 1, 'degree')} of freedom)"
        )
    if spec.inference == "hac":
        within = f" within {spec.cluster}" if spec.cluster else ""
        return f"Newey-West standard errors (ordered by {spec.order_by}{within}, {counted(sample.lags, 'lag')})"
    return "classical standard errors"


def methods_paragraph(
    spec: ModelSpec,
    sample: Sample,
    diagnostics: Diagnostics,
    checks: Sequence[Row],
    verdict: Verdict,
    scenarios: Collection[str],
    version: str,
) -> str:
    """`checks` are those of the declared fit, and `scenarios` the names of the refits that gave an estimate."""
    how = f"weighted least squares, with weights {spec.weights}," if spec.weights else "ordinary least squares"
    sentences = [
        f"We fitted the linear model {spec.formula.strip()} by {how} to {_rows(spec, sample)}.",
        f"Tests and 95% confidence intervals use {standard_errors(spec, sample)}.",
    ]
    # A check that was not judged, such as Durbin-Watson in file order, has no effect size.
    judged = {check["check"] for check in checks if check["status"] in ALARMS or check["effect"] is not None}
    assessed = [
        f"{about.title.lower()} with {listed(used)}"
        for about in diagnostics.values()
        if (used := [method for check, (_, method) in about.checks.items() if check in judged])
    ]
    if verdict.status == "not_computable" or not assessed:
        sentences.append("The model's assumptions could not be assessed.")
    else:
        result = f"indicated {listed(verdict.faults)}" if verdict.faults else "raised no warning"
        met = [
            diagnostics[step].fault_of(found["check"])
            for step in ALLOWED_FOR
            if step not in verdict.leading and (found := departure(checks, step))
        ]
        result += f". The robust standard errors are meant to allow for {listed(met)}" * bool(met)
        sentences += [
            f"We assessed {'; '.join(assessed[:-1])}{'; and ' * (len(assessed) > 1)}{assessed[-1]}.",
            f"Weighing the size of each departure with the evidence for it (α = {spec.thresholds.alpha:g}), "
            f"these checks {result}.",
        ]
    refits = [phrase for name, phrase in _SCENARIOS.items() if name in scenarios and name != spec.inference]
    if "wls" in scenarios:
        on = spec.wls.formula.strip(" ~") if isinstance(spec.wls, VarianceModel) else "the model's terms"
        refits.append(f"with weights estimated by regressing the log squared residuals on {on}")
    if refits:
        sentences.append(f"As sensitivity analyses, we repeated the estimation {listed(refits)}.")
    return " ".join([*sentences, f"Computations used lmdiag-steps {version}."])


def _rows(spec: ModelSpec, sample: Sample) -> str:
    if sample.n == sample.n_rows:
        return f"all {counted(sample.n, 'observation')}"
    conditions = [f"met the condition {spec.subset.strip()}"] if spec.subset else []
    conditions += ["had no missing value in the model's variables", *(["had a positive weight"] * bool(spec.weights))]
    return f"the {sample.n:,} of {sample.n_rows:,} observations that {listed(conditions)}"
