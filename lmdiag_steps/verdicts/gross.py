"""The rows that could fake other faults, and the fit without them, on which the other assumptions are judged."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import inf, sqrt
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import stdtr, stdtrit

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.columns import standardized
from lmdiag_steps.stats.influence import cooks_distance
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.linearity import bend, reset
from lmdiag_steps.stats.reduced_fit import ReducedFit, set_aside
from lmdiag_steps.verdicts.binary import is_binary
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import case_label, level, why_unreadable
from lmdiag_steps.verdicts.subject import Result, Subject, once

_ABLE_TO_FAKE = 0.04  # of the residual variation, in one row
_HARMLESS_SHARE = 0.25  # of alpha
_MOST_MASKED = 5
_ROUNDS = 4
_FEW_DF = range(8, 60)
_HALF_HIDDEN = 0.15  # of the residual variation, in one row
_WELL_BEYOND = 1.25  # times the bar, as this is a second look
_STEEP = 2  # the last row's error over the first's
_MOSTLY_CURVE = 2  # of the other rows' variation, what a curve explains over what it leaves


def _yardsticks(subject: Subject, fit: LinearFit) -> tuple[tuple[float, float, float], ...]:
    """An outlier is too large both for normal errors and for harmless long tails: the df, scale and level of each."""
    limits = subject.spec.thresholds
    harmless = limits.harmless_df, sqrt(1 - 2 / limits.harmless_df), limits.alpha * _HARMLESS_SHARE
    return (fit.df_residual - 1, 1, level(subject, "outliers")), harmless


def outlier_bar(subject: Subject, fit: LinearFit) -> float:
    """The studentized residual beyond which a row is an outlier, allowing for the number of rows."""
    return _bar(_yardsticks(subject, fit), fit.n)


@lru_cache(256)
def _bar(yardsticks: tuple[tuple[float, float, float], ...], n: int) -> float:
    return max(-scale * float(stdtrit(df, chance / (2 * n))) for df, scale, chance in yardsticks)


def largest_studentized(fit: LinearFit) -> float:
    return float(np.fmax.reduce(np.abs(fit.studentized)))


def outlier_evidence(subject: Subject, fit: LinearFit, size: float) -> float:
    return max(2 * fit.n * float(stdtr(df, -size / scale)) / chance for df, scale, chance in _yardsticks(subject, fit))


class Extremes(NamedTuple):
    standardized_square: float
    cooks_d: float
    studentized_bound: float
    dffits_bound: float


@once
def extremes(subject: Subject) -> Extremes:
    """The largest of each, or bounds on them that spare most fits the deletion measures."""
    return _extremes(subject.fit)


def _extremes(fit: LinearFit) -> Extremes:
    square, cooks_d = float(np.fmax.reduce(fit.standardized**2)), float(np.fmax.reduce(cooks_distance(fit)))
    df = fit.df_residual
    growth = (df - 1) / (df - square) * (1 + 1e-6) if square < df / 2 else inf
    return Extremes(square, cooks_d, sqrt(square * growth), sqrt(cooks_d * fit.k * growth))


def pulling_rows(fit: LinearFit, shift: float) -> Ints:
    """The rows whose DFFITS reaches `shift`; no other can move a coefficient by that many standard errors."""
    with np.errstate(invalid="ignore"):
        return (fit.studentized**2 * fit.hat >= shift**2 * fit.one_minus_hat).nonzero()[0]


def pull_evidence(subject: Subject, fit: LinearFit, rows: Ints, sizes: Floats) -> Floats:
    """An outlier test that spends its level on the rows of high leverage, where an error does most harm."""
    hat = fit.hat[fit.hat < 1]
    levels = level(subject, "influence") * fit.hat[rows] ** 2 / (hat @ hat)
    return 2 * stdtr(min(fit.df_residual - 1, subject.spec.thresholds.harmless_df), -sizes) / levels


def _beyond(fit: LinearFit, bar: float) -> Ints:
    """The rows beyond the bar, or a few that would all be if they did not inflate each other's sigma (Rosner, 1983)."""
    rows, most = np.flatnonzero(np.abs(fit.studentized) > bar), min(fit.df_residual // 7, _MOST_MASKED)
    if len(rows) >= most or most < 2:
        return rows
    squares = np.fmax(fit.standardized**2, 0)
    top = (squares >= np.partition(squares, -most)[-most]).nonzero()[0]
    top = top[np.argsort(-squares[top], kind="stable")[:most]]
    # Plain residuals, since the standardized ones of a pair would count their common error twice.
    removed = np.cumsum((fit.whitened_residuals[top] / fit.sigma) ** 2)
    others = (fit.df_residual - removed) / (fit.df_residual - np.arange(1, most + 1))
    return np.union1d(rows, top[: np.flatnonzero(squares[top] > bar**2 * others).max(initial=-1) + 1])


def _gross_rows(subject: Subject, fit: LinearFit) -> Ints:
    most = extremes(subject) if fit is subject.fit else _extremes(fit)
    if most.dffits_bound < 1 and most.studentized_bound**2 < _ABLE_TO_FAKE * fit.df_residual:
        return np.empty(0, np.intp)
    gross = pulling_rows(fit, 1)
    if len(gross):
        gross = gross[pull_evidence(subject, fit, gross, np.abs(fit.studentized[gross])) < 1]
    if largest_studentized(fit) ** 2 > _ABLE_TO_FAKE * fit.df_residual and not is_binary(subject):
        return np.union1d(gross, _beyond(fit, outlier_bar(subject, fit)))
    return gross


@once
def beside_a_curve(subject: Subject) -> Ints:
    """Among few rows, an outlier and a curve can each inflate sigma so much that the other goes unseen."""
    fit, none = subject.fit, np.empty(0, np.intp)
    if fit.df_residual not in _FEW_DF or extremes(subject).standardized_square < _HALF_HIDDEN * fit.df_residual:
        return none
    if (bent := bend(fit, standardized(fit.fitted)[0] ** 2)) is None:
        return none
    squares, df = np.fmax(bent.standardized() ** 2, 0), fit.df_residual - 1
    row = int(squares.argmax())
    is_far = squares[row] * (df - 1) > (_WELL_BEYOND * outlier_bar(subject, fit)) ** 2 * (df - squares[row])
    return np.array([row]) if is_far and row == np.nanargmax(np.abs(fit.standardized)) else none


def judged_fit(subject: Subject) -> LinearFit:
    """The subject's own fit, unless it has gross outliers."""
    return _lean(subject, _without_gross_rows(subject))


def once_a_fit(compute: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    """Like `once`, for work that depends on no setting, so that the steps that are given one fit can share it."""
    results: WeakKeyDictionary[LinearFit, Result] = WeakKeyDictionary()

    def shared(subject: Subject) -> Result:
        if (fit := judged_fit(subject)) not in results:
            results[fit] = compute(subject)
        return results[fit]

    return once(shared)


def _lean(subject: Subject, fit: LinearFit) -> LinearFit:
    """A copy has none of the vectors that the original has worked out, and takes its own with it when it goes."""
    return replace(fit) if fit is not subject.fit and subject.is_long else fit


@once
def _without_gross_rows(subject: Subject) -> LinearFit:
    """A second round finds the outliers that the first ones hid."""
    fit, rows = subject.fit, np.empty(0, np.intp)
    for _ in range(_ROUNDS):
        if why_unreadable(fit):
            break
        if not len(found := _gross_rows(subject, fit)) and (len(rows) or not len(found := beside_a_curve(subject))):
            break
        rows, before = np.union1d(rows, found), fit.sigma
        del fit
        fit = set_aside(subject.fit, rows)
        if fit.sigma > 0.8 * before:
            break
    return subject.fit if _is_a_steep_end(subject.fit, fit, rows) else _lean(subject, fit)


def _is_a_steep_end(fit: LinearFit, without: LinearFit, rows: Ints) -> bool:
    """Whether rows only carry on a curve. In nearly exact data, each end row that is set aside exposes the next."""
    if len(rows) < 2 or why_unreadable(without):
        return False
    errors = fit.y[rows] - without.y[rows]
    order = np.abs(errors).argsort()
    errors, fitted = errors[order] * np.sign(errors[order[-1]]), fit.fitted[rows[order]]
    outward = np.sign(fitted[-1] - fitted[0])
    is_steep = (errors > 0).all() and errors[-1] > _STEEP * errors[0] and (outward * np.diff(fitted) > 0).all()
    is_end = is_steep and np.count_nonzero(outward * fit.fitted >= outward * fitted[0]) == len(rows)
    if not (is_end and (bent := reset(without))):
        return False
    return bent.p_value < 0.01 and bent.statistic * bent.df > _MOSTLY_CURVE * (without.df_residual - bent.df)


def rows_set_aside(subject: Subject) -> Ints:
    fit = judged_fit(subject)
    return fit.left_out if isinstance(fit, ReducedFit) else np.empty(0, np.intp)


def _named(subject: Subject, rows: Ints) -> str:
    return case_label(subject, int(rows[0])) if len(rows) == 1 else f"the {len(rows):,} most extreme cases"


def unjudged(subject: Subject, check: str) -> Check | None:
    """The verdict when there is nothing to judge: no residuals, or none but the outliers'."""
    if reason := why_unreadable(subject.fit):
        return Check(check, "not_computable", reason)
    if (fit := judged_fit(subject)) is not subject.fit and why_unreadable(fit):
        rows = _named(subject, rows_set_aside(subject))
        return Check(check, "info", f"Not judged: without {rows}, there are no residuals to speak of.")
    return None


def noting_outliers(subject: Subject, verdict: Check) -> Check:
    if not len(rows := rows_set_aside(subject)):
        return verdict
    which = f"{_named(subject, rows)}, which the other rows predict badly"
    return replace(verdict, message=f"{verdict.message} This is judged without {which}.")
