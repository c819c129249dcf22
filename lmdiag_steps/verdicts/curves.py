"""The search for a curve: in each numeric term, and in the fitted values."""

from math import nan
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import is_skewed, skewness_of
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.linearity import Bent, added_t, bend, bends, partial_correlations
from lmdiag_steps.stats.spread import residual_sizes
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.predictors import Batch, batches, dependence
from lmdiag_steps.verdicts.subject import Subject, once

LACK_OF_FIT_SHARE = 0.08
_TERMS, _FITTED = 0.7, 0.22  # shares of the level
_SHAPES = np.array([[0.75], [0.25]])  # the square's share, and the other bend's
_MERE_ROUNDING = 1e-4  # of the residual variation, left by a curve
_CLEAR_FUNNEL = 8  # chi-squared on 1 df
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


@once
def curves(subject: Subject) -> list[Curve]:
    """One for the fitted values, and then one for each numeric term."""
    numeric = sum(term.kind == "numeric" for term in subject.terms)
    is_single = numeric == len(subject.terms) == 1 and subject.fit.offset is None
    for_fitted, for_term = (
        _FITTED + _TERMS * (is_single or not numeric),
        (_TERMS + _FITTED * is_single) / (numeric or 1),
    )
    found: list[Curve] = []
    for terms, values, shifts, skewness in batches(subject):
        if m := sum(term is None or term.kind == "numeric" for term in terms):
            levels = _SHAPES * [level(subject, "linearity") * (for_term if term else for_fitted) for term in terms[:m]]
            found += _search(subject, Batch(terms[:m], values[:m], shifts[:m], skewness[:m]), levels)
    return found


def _search(subject: Subject, batch: Batch, levels: Floats) -> list[Curve]:
    terms, values, shifts, skewness = batch
    fit, shapes = judged_fit(subject), bends(values, shifts, skewness)
    df = fit.df_residual - 1
    correlations = partial_correlations(fit, shapes.reshape(-1, fit.n)).reshape(2, -1)
    shares = np.fmin(np.fmax(correlations**2, 0), 1)
    evidence = 2 * stdtr(df, -added_t(np.sqrt(shares), df)) / levels
    alarming = (evidence < 1) & (shares >= subject.spec.thresholds.curve)
    for shape, j in zip(*np.nonzero(alarming), strict=True):
        plain_t = float(added_t(correlations[shape, j], df))
        evidence[shape, j] = _robust_p(subject, values[j], shapes[shape, j], plain_t) / levels[shape, j]
    alarming &= evidence < 1
    found = []
    rows = zip(terms, *(values.T.tolist() for values in (correlations, shares, evidence, alarming)), strict=True)
    for j, (term, signed, sizes, chances, alarms) in enumerate(rows):
        # Of two alarming bends take the larger, and otherwise the one with more evidence.
        shape = int(sizes[1] * alarms[1] > sizes[0] * alarms[0] if any(alarms) else chances[1] < chances[0])
        words = "bends upward" if signed[shape] > 0 else "bends downward"
        if shape and alarms[shape] and not is_skewed(skewness[j]):
            words = "is S-shaped"
        found.append(Curve(term, chances[shape], sizes[shape], words, signed[0], shape if alarms[shape] else None))
    return found


def straightened(subject: Subject, fit: LinearFit) -> Bent | None:
    """A fit with the subject's largest alarming curve added, if there is one."""
    found = [(curve.share, curve.term, curve.alarming_bend) for curve in curves(subject)]
    _, term, shape = max(found, key=lambda curve: (curve[2] is not None, curve[0]))
    if shape is None:
        return None
    terms, values, shifts, skewness = next(batch for batch in batches(subject) if term in batch.terms)
    own = [terms.index(term)]
    return bend(fit, bends(values[own], shifts[own], skewness[own])[shape, 0])


@once
def errors(subject: Subject) -> tuple[Floats, Floats]:
    """The standardized residuals that spread and tails are judged on, and one less their leverages.

    A curve left in them would fake both an uneven spread and skew.
    """
    fit = judged_fit(subject)
    bent = straightened(subject, fit)
    if bent is None:
        return fit.standardized, fit.one_minus_hat
    is_exact = bent.residuals @ bent.residuals <= _MERE_ROUNDING * fit.rss or fit.df_residual < 3
    return np.full(fit.n, nan) if is_exact else bent.standardized(), bent.one_minus_hat


def _robust_p(subject: Subject, index: Floats, variable: Floats, plain_t: float) -> float:
    """The p-value of a bend once unequal variances and dependence, which can both fake one, are allowed for."""
    fit = judged_fit(subject)
    bent = bend(fit, variable)
    if bent is None:
        return nan
    # HC3 cannot see the noise in a few far rows that happen to agree, so also follow the spread out to them.
    sizes = residual_sizes(bent.standardized(), bent.one_minus_hat)
    if sizes and sizes.trends(index[None], skewness_of(index[None]))[0] > _CLEAR_FUNNEL:
        variances = sizes.along(index) ** 2
        plain_t /= max(float(bent.direction**2 @ variances / np.average(variances, weights=sizes.weights)), 1) ** 0.5
    scale = dependence(subject, bent.direction, bent.residuals) ** -0.5
    plain, robust = 2 * stdtr(fit.df_residual - 1, -scale * np.abs([plain_t, bent.robust_t]))
    return float(max(plain, robust / _ROBUST_SLACK))
