"""The verdict on a fit in brief, for judging thousands: the steps' own judgements, without what cannot change them."""

from collections.abc import Mapping
from math import nan
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.collinearity import inflation
from lmdiag_steps.stats.heteroscedasticity import breusch_pagan
from lmdiag_steps.verdicts import (
    binary,
    codes,
    groups,
    heteroscedasticity,
    identification,
    independence,
    influence,
    linearity,
    normality,
    outliers,
    vif,
)
from lmdiag_steps.verdicts.check import Check, Status
from lmdiag_steps.verdicts.grading import why_unreadable
from lmdiag_steps.verdicts.gross import extremes, unjudged
from lmdiag_steps.verdicts.overall import findings, worst_status
from lmdiag_steps.verdicts.subject import Judge, Subject

SHORTCUTS = {
    "linearity": {"reset", "curvature", "interaction", "lack_of_fit", "box_cox"},
    "heteroscedasticity": {"breusch_pagan", "ncv_score", "white", "binary_response"},
    "normality": {"shapiro_wilk", "anderson_darling"},
    "independence": {"durbin_watson", "breusch_godfrey", "cluster_correlation"},
    "vif": {"vif", "identified", "condition_index"},
    "outliers": {"bonferroni_outlier", "missing_code"},
    "influence": {"single_case", "outlying_group", "influential_rows"},
}
"""The checks that `screen` allows for without calling their step. A test fails if one of these steps gains another."""


class Screening(NamedTuple):
    status: Status
    message: str
    """The lead finding's; empty for a pass."""
    max_vif: float
    """The largest squared adjusted GVIF."""
    max_cooks_d: float
    breusch_pagan_p: float
    reset_p: float


def screen(subject: Subject, judges: Mapping[str, Judge]) -> Screening:
    """Of the steps' `judges`, those that have no shortcut here are called in full."""
    fit, inflated = subject.fit, inflation(subject.fit, subject.terms)
    squares = inflated.gvif_adjusted**2
    checks: list[Check] = [
        vif.verdict(subject, subject.terms[j], *(values[j].item() for values in inflated))
        for j in (squares >= subject.spec.thresholds.vif).nonzero()[0].tolist()
    ]
    checks += [codes.judge(subject), identification.judge(subject)]
    if single_case := influence.judge(subject):
        checks.append(single_case)
    reason, spread, curve = why_unreadable(fit), None, None
    if not reason:
        spread, curve = breusch_pagan(fit), linearity.reset_outcome(subject)
        checks += _residual_checks(subject)
        if groups.alarming_group(subject):
            checks.append(groups.judge(subject))
    checks += [check for step, judge in judges.items() if step not in SHORTCUTS for check in judge(subject)]
    found = findings(checks)
    return Screening(
        worst_status(found) if found else "not_computable" if reason else "pass",
        found[0].message if found else reason or "",
        float(np.fmax.reduce(squares, initial=nan)),
        extremes(subject).cooks_d,
        spread.p_value if spread else nan,
        curve.p_value if curve else nan,
    )


def _residual_checks(subject: Subject) -> list[Check]:
    if unjudged(subject, ""):
        return [outliers.judge(subject), binary.judge(subject)]
    checks = [*linearity.alarms(subject), *heteroscedasticity.alarms(subject), binary.judge(subject)]
    if subject.order is not None or subject.clusters is not None:
        checks += independence.judge(subject)
    # An alarm so far comes before a warning about tails or outliers, so only their failures would still count.
    is_settled = any(check.is_alarm for check in checks)
    return checks + [
        step.judge(subject)
        for step in (normality, outliers)
        if (step.could_fail if is_settled else step.could_alarm)(subject)
    ]
