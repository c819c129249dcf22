"""How evidence and effect size make a status, and the phrases that checks have in common."""

import re
from dataclasses import replace

from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome
from lmdiag_steps.stats.sandwich import FAR_TOO_FEW_CLUSTERS, cluster_count
from lmdiag_steps.verdicts.check import Check, Status
from lmdiag_steps.verdicts.phrases import FEW_DF, listed
from lmdiag_steps.verdicts.subject import Subject

# Each assumption's share of alpha. They add up to less than 1, and the effect sizes hold back more alarms.
SHARES = {
    "linearity": 0.22,
    "heteroscedasticity": 0.38,
    "normality": 0.09,
    "independence": 0.1,
    "outliers": 0.1,
    "interaction": 0.03,
    "influence": 0.04,
    "vif": 0.001,
}
_UNLISTED_SHARE = 0.01
_CHANCE = "The plain test's p-value does not hold up once the many checks and any other faults are allowed for."
_NAMED = 6  # rows
_SURE = 0.1  # a failure needs ten times the evidence of a warning


def level(subject: Subject, assumption: str) -> float:
    return subject.spec.thresholds.alpha * SHARES.get(assumption, _UNLISTED_SHARE)


def grade(evidence: float, effect: float, warn_at: float, fail_at: float) -> Status:
    """`evidence` is a p-value over its level, so that below 1 it is significant."""
    if not (evidence < 1 and effect >= warn_at):
        return "pass"
    return "fail" if evidence < _SURE and effect >= fail_at else "warn"


def why_unreadable(fit: LinearFit) -> str | None:
    """Why nothing can be read from the residuals, if so."""
    if fit.df_residual <= 0:
        return "The model has as many coefficients as rows, which leaves no residuals to check."
    if fit.is_perfect:
        return "The model fits perfectly, which leaves no residuals to check."
    if fit.df_residual < 2:
        return "With one residual degree of freedom, the predictors alone fix the residuals' pattern."
    return None


def not_computable(check: str, reason: str, term: str | None = None) -> Check:
    return Check(check, "not_computable", reason, term)


def reported(verdict: Check, check: str, outcome: Outcome | None, reason: str) -> Check:
    """A verdict under a test's name, with that test's plain statistic; or else the `reason` why it has none."""
    if outcome is None:
        return not_computable(check, reason, verdict.term)
    if (
        verdict.status == "pass"
        and outcome.p_value < 0.05
        and re.search("no sign of|was not detected", verdict.message)
    ):
        verdict = replace(verdict, message=f"{verdict.message.replace('no sign of', 'no firm sign of', 1)} {_CHANCE}")
    return replace(verdict, check=check, statistic=outcome.statistic, df=outcome.df, p_value=outcome.p_value)


def nothing_found(subject: Subject, fault: str) -> str:
    if subject.fit.df_residual < FEW_DF:
        return f"{fault[0].upper()}{fault[1:]} was not detected, but {subject.fit.n} rows can show only a strong one."
    return f"There is no sign of {fault}."


def unless_handled(subject: Subject, verdict: Check, fault: str, *inferences: str) -> Check:
    """An alarm is only information when the declared standard errors allow for it."""
    if not verdict.is_alarm or (inference := subject.spec.inference) not in inferences:
        return verdict
    if inference == "cluster" and subject.clusters is not None:
        count = cluster_count(subject.fit, subject.clusters)
        if count < FAR_TOO_FEW_CLUSTERS:
            message = f"{verdict.message} Cluster errors need at least {FAR_TOO_FEW_CLUSTERS} clusters, not {count}."
            return replace(verdict, status="warn", message=message)
    return replace(verdict, status="info", message=f"{verdict.message} The {inference} errors allow for {fault}.")


def case_names(subject: Subject, rows: Ints) -> str:
    return listed([subject.case_name(row) for row in rows.tolist()], _NAMED)


def case_label(subject: Subject, row: int) -> str:
    name = subject.case_name(row)
    return name if name.startswith("row ") else f"case {name}"
