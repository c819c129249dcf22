"""Are the errors close enough to normal?"""

from math import inf
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats import normality
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.verdicts.binary import NOT_JUDGED, is_binary
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import grade, level, not_computable, nothing_found, reported
from lmdiag_steps.verdicts.gross import judged_fit, noting_outliers, unjudged
from lmdiag_steps.verdicts.phrases import amount, listed
from lmdiag_steps.verdicts.predictors import dependence
from lmdiag_steps.verdicts.straightening import errors, straightened
from lmdiag_steps.verdicts.subject import Subject, once
from lmdiag_steps.verdicts.unevenness import is_uneven, local_spread


def checks(subject: Subject) -> list[Check]:
    fit, verdict = subject.fit, unjudged(subject, "") or judge(subject)
    ordered = _sorted(fit.whitened_residuals if subject.spec.normality.residuals == "raw" else fit.standardized)
    if verdict.status == "not_computable" or not normality.varies(ordered):
        reason = verdict.message if verdict.status == "not_computable" else "The residuals are all equal."
        return [not_computable(name, reason) for name in ("shapiro_wilk", "anderson_darling")]
    shapiro = normality.shapiro_wilk(ordered) if len(ordered) in normality.SHAPIRO_WILK_ROWS else None
    anderson = normality.anderson_darling(ordered) if len(ordered) >= normality.ANDERSON_DARLING_ROWS else None
    return [
        reported(verdict, "shapiro_wilk", shapiro, "The Shapiro-Wilk test takes from 3 to 5,000 residuals."),
        reported(verdict, "anderson_darling", anderson, "The Anderson-Darling test needs at least 8 residuals."),
    ]


def _sorted(values: Floats) -> Floats:
    ordered = np.sort(values)
    return ordered[: ordered.searchsorted(np.nan)]


def could_fail(subject: Subject) -> bool:
    """A failure must also show in the residuals as they stand, before an uneven spread is taken out."""
    ordered = _sorted(errors(subject)[0])
    return normality.varies(ordered) and normality.tails(ordered).gap >= subject.spec.thresholds.tail_fail


def could_alarm(subject: Subject) -> bool:
    """Tails that are near enough to a normal's need no test."""
    found = _shape_of(subject)
    return found is not None and found.tails.gap >= subject.spec.thresholds.tail


class _Shape(NamedTuple):
    n: int
    tails: normality.Tails
    ordered: Floats
    """Evenly spaced order statistics, if there are too many for Shapiro and Wilk's test."""


def _evened(subject: Subject) -> Floats:
    spread = local_spread(subject)
    return errors(subject)[0] if spread is None else errors(subject)[0] / spread


@once
def _shape_of(subject: Subject) -> _Shape | None:
    ordered = _sorted(_evened(subject))
    n, most = len(ordered), normality.SHAPIRO_WILK_ROWS[-1]
    if n < 4 or not normality.varies(ordered):
        return None
    spaced = ordered[((np.arange(most) + 0.5) * (n / most)).astype(int)] if n > most else ordered
    return _Shape(n, normality.tails(ordered), spaced)


def judge(subject: Subject) -> Check:
    """A funnel, a curve or an outlier also gives long tails, so the errors are judged with those taken out."""
    if is_binary(subject):
        return Check("shapiro_wilk", "info", NOT_JUDGED)
    limits, found = subject.spec.thresholds, _shape_of(subject)
    if found is None:
        return Check("shapiro_wilk", "info", "Not judged: too few residuals differ, apart from any curve or outlier.")
    tails = found.tails
    evidence = _p_value(subject, found) / level(subject, "normality")
    status = grade(evidence, tails.gap, limits.tail, limits.tail_fail if evidence < 1 and could_fail(subject) else inf)
    if status != "pass" and _is_overcorrected(subject, tails):
        status, message = "pass", f"No heavy tail is left{_allowances(subject)}."
    elif status != "pass":
        message = _described(tails, found.n, limits.tail, _allowances(subject))
    elif evidence < 1:
        near = f"their tails are within {tails.gap:.2f} SD of a normal's"
        message = f"The residuals are not exactly normal, but {near}{_allowances(subject)}."
    else:
        message = nothing_found(subject, "a departure from normal errors")
    return noting_outliers(subject, Check("shapiro_wilk", status, message, effect=tails.gap, threshold=limits.tail))


def _is_overcorrected(subject: Subject, tails: normality.Tails) -> bool:
    """Whether tails are short only once they are adjusted, which no Q-Q plot of the residuals would show."""
    if not _allowances(subject) or max(tails.lower, tails.upper) - tails.normal >= subject.spec.thresholds.tail:
        return False
    plain = normality.tails(_sorted(judged_fit(subject).standardized))
    return (plain.lower if tails.lower < tails.upper else plain.upper) > plain.normal


@once
def _allowances(subject: Subject) -> str:
    spread = "the uneven spread" if is_uneven(subject) else "a faint change in spread"
    faults = {spread: local_spread(subject), "the misfit": straightened(subject, judged_fit(subject))}
    names = [name for name, found in faults.items() if found is not None]
    return f" after allowing for {listed(names)}" if names else ""


def _p_value(subject: Subject, shape: _Shape) -> float:
    fit, n, most = judged_fit(subject), shape.n, len(shape.ordered)
    # With a dummy for each pair, every residual has a mirror image, and the sample is half as large as it looks.
    share = min(1.25 * fit.df_residual / n, 1.0) if n < 60 else fit.df_residual / n
    if subject.order is not None or subject.clusters is not None:
        cubes = np.nan_to_num(_evened(subject)).clip(-3, 3)
        cubes *= cubes**2 - 3
        cubes -= cubes.mean()
        share /= dependence(subject, np.broadcast_to(1.0, fit.n), cubes)
    return normality.shapiro_wilk(shape.ordered, min(share * n / most, 1.0) if n > most else share).p_value


def _described(tails: normality.Tails, n: int, limit: float, allowances: str) -> str:
    lower, upper = tails.lower - tails.normal, tails.upper - tails.normal
    side, reach = ("high", tails.upper) if abs(upper) >= abs(lower) else ("low", tails.lower)
    if min(lower, upper) > max(limit, tails.gap) / 2:
        shape = "heavy tails on both sides"
    elif max(lower, upper) > max(limit, tails.gap) / 2:
        shape = f"a heavy {'upper' if upper > lower else 'lower'} tail"
        side, reach = ("high", tails.upper) if upper > lower else ("low", tails.lower)
    else:
        shape = (
            "short tails"
            if max(lower, upper) < -limit / 2
            else f"a short {'upper' if side == 'high' else 'lower'} tail"
        )
    which = f"the {side}est 1% lie beyond" if n >= 100 else f"the {side}est reaches"
    # That is not the SD by which outliers are measured, which long tails inflate.
    size = f"on the scale of their middle half, {which} {amount(reach)}, against {tails.normal:.1f} for normal errors"
    return f"The residuals have {shape}{allowances}: {size}."
