"""The search for a curve: in each numeric term, and in the fitted values."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtr

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.column_bank import BankFit
from lmdiag_steps.stats.linearity import Bent, added_t, bend, partial_correlations
from lmdiag_steps.stats.sampling import sampled_rows
from lmdiag_steps.stats.spread import residual_sizes
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.stats.waves import is_only_a_wave, wave_test
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit, once_a_fit
from lmdiag_steps.verdicts.predictors import Axis, batches, dependence, numeric_axes, predictor, time_series
from lmdiag_steps.verdicts.subject import Subject, once

LACK_OF_FIT_SHARE = 0.08
_TERMS, _FITTED = 0.7, 0.22  # shares of the level
_SHAPES = np.array([[0.75], [0.25]])  # the square's share, and the other bend's
_CLEAR_FUNNEL = 8  # chi-squared on 1 df
_FAR_MORE = 3  # times a bend's share, what a wave must explain
_SLIGHT = 0.08  # the least share that counts in that
_ROBUST_SLACK = 4  # HC3 is only asked to second the plain test, which is exact for a sound model


class Curve(NamedTuple):
    term: Term | None
    evidence: float
    share: float
    """Of the residual variation, the part that the bend explains."""
    shape: str
    square_correlation: float
    """The partial correlation of the plain square; NaN if that is aliased."""
    alarming_bend: int | None
    """Which of the two `bends` it is, if it is significant and large enough for an alarm."""


def _bends(subject: Subject, axis: Axis) -> Floats:
    return predictor(subject, axis).bends


def _batch_correlations(subject: Subject, batch: Sequence[Axis]) -> Floats:
    shapes = [_bends(subject, axis) for axis in batch]
    return partial_correlations(judged_fit(subject), np.concatenate(shapes) if len(shapes) > 1 else shapes[0])


def _bank_correlations(subject: Subject, fit: BankFit, axes: Sequence[Axis]) -> Floats:
    """A term's bends are the same for all of a bank's fits, so they need no pass over the rows."""
    keys = [(fit.columns[axis.column], fit.has_intercept) for axis in axes]
    return partial_correlations(fit.condensed, fit.bank.condense(keys, lambda at: _bends(subject, axes[at])))


@once_a_fit
def _correlations(subject: Subject) -> Floats:
    """Of each bend with the response, given the design: a row for each shape, a column for each numeric axis."""
    fit, axes = judged_fit(subject), numeric_axes(subject)
    if isinstance(fit, BankFit) and len(axes) > 1:
        found = [_batch_correlations(subject, axes[:1]), _bank_correlations(subject, fit, axes[1:])]
    else:
        found = [_batch_correlations(subject, batch) for batch in batches(subject, axes)]
    return np.concatenate(found).reshape(-1, 2).T


def _levels(subject: Subject) -> Floats:
    numeric = len(numeric_axes(subject)) - 1
    is_single = numeric == len(subject.terms) == 1 and subject.fit.offset is None
    for_fitted, for_term = _FITTED + _TERMS * (is_single or not numeric), _TERMS + _FITTED * is_single
    return _SHAPES * (level(subject, "linearity") * np.array([for_fitted, *[for_term / (numeric or 1)] * numeric]))


@once
def curves(subject: Subject) -> list[Curve]:
    """One for the fitted values, and then one for each numeric term."""
    axes, correlations, levels = numeric_axes(subject), _correlations(subject), _levels(subject)
    df = judged_fit(subject).df_residual - 1
    shares = np.fmin(np.fmax(correlations**2, 0), 1)
    evidence = 2 * stdtr(df, -added_t(np.sqrt(shares), df)) / levels
    alarming = (evidence < 1) & (shares >= subject.spec.thresholds.curve)
    for shape, j in zip(*np.nonzero(alarming), strict=True):
        plain_t = float(added_t(correlations[shape, j], df))
        evidence[shape, j] = _bend_p(subject, axes[j], shape, plain_t) / levels[shape, j]
    alarming &= evidence < 1
    found = []
    rows = zip(axes, *(values.T.tolist() for values in (correlations, shares, evidence, alarming)), strict=True)
    for axis, signed, sizes, chances, alarms in rows:
        # Of two alarming bends take the larger, and otherwise the one with more evidence.
        # With three values both are the same bend, and that is no S.
        shape = int(
            sizes[1] * alarms[1] > sizes[0] * alarms[0] * (1 + 1e-6) if any(alarms) else chances[1] < chances[0]
        )
        words = "bends upward" if signed[shape] > 0 else "bends downward"
        if shape and alarms[shape] and not predictor(subject, axis).is_skewed:
            words = "is S-shaped"
        curve = Curve(axis.term, chances[shape], sizes[shape], words, signed[0], shape if alarms[shape] else None)
        found.append(_as_wave(subject, axis, curve) if alarms[shape] else curve)
    return found


@once
def alarming_curves(subject: Subject) -> list[tuple[Axis, Curve]]:
    """Bends that are all too slight for an alarm need no test."""
    if np.fmax.reduce(_correlations(subject) ** 2, axis=None, initial=0) < subject.spec.thresholds.curve:
        return []
    found = zip(numeric_axes(subject), curves(subject), strict=True)
    return [(axis, curve) for axis, curve in found if curve.alarming_bend is not None]


def _bend_p(subject: Subject, axis: Axis, shape: int, plain_t: float) -> float:
    bent = bend(judged_fit(subject), _bends(subject, axis)[shape])
    if bent is None:
        return nan
    plain_f = plain_t**2 / _funnel_factor(subject, axis, bent)
    return robust_p(subject, bent, plain_f, is_dependent=_could_be_dependence(subject, axis))


def _could_be_dependence(subject: Subject, axis: Axis) -> bool:
    """A curve of several turns, left in the residuals, would pass for the dependence that excuses it."""
    rows, errors = time_series(subject), judged_fit(subject).whitened_residuals
    if subject.clusters is not None or rows is None:
        return subject.clusters is not None
    return not is_only_a_wave(errors, predictor(subject, axis).values, rows)


def _as_wave(subject: Subject, axis: Axis, curve: Curve) -> Curve:
    """A bend that is only a small part of a curve of several turns gives way to it."""
    if _FAR_MORE * curve.share > 1 or _could_be_dependence(subject, axis):
        return curve
    rows = sampled_rows(subject.fit.n)
    wave = wave_test(judged_fit(subject).whitened_residuals[rows], predictor(subject, axis).values[rows])
    if wave.share <= _FAR_MORE * max(curve.share, _SLIGHT):
        return curve
    evidence = min(curve.evidence, wave.p_value / _levels(subject).min())
    return curve._replace(evidence=evidence, share=wave.share, shape="rises and falls")


def robust_p(subject: Subject, bent: Bent, plain_f: float, df: int = 1, is_dependent: bool = True) -> float:
    """The p-value of an added shape once unequal variances and dependence, which can both fake one, are allowed for."""
    statistics = np.array([plain_f, bent.robust_t() ** 2 / df])
    if is_dependent:
        statistics /= dependence(subject, bent.direction, bent.residuals())
    plain, robust = fdtrc(df, bent.fit.df_residual - df, statistics)
    return float(max(plain, robust / _ROBUST_SLACK))


def _funnel_factor(subject: Subject, axis: Axis, bent: Bent) -> float:
    """HC3 cannot see the noise in a few far rows that happen to agree, so also follow the spread out to them."""
    sizes = residual_sizes(bent.standardized(), bent.one_minus_hat())
    if not sizes or sizes.trend(predictor(subject, axis).near) <= _CLEAR_FUNNEL:
        return 1.0
    variances = sizes.along(predictor(subject, axis)) ** 2
    return max(float((bent.direction**2).dot(variances) * sizes.total / sizes.weights.dot(variances)), 1)
