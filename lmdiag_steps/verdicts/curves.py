"""The search for a curve: in each numeric term, and in the fitted values."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linearity import added_t, bend, bends, is_skewed, partial_correlations
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.predictors import batches, dependence, fitted_values
from lmdiag_steps.verdicts.subject import Subject, once

LACK_OF_FIT_SHARE = 0.08
_TERMS, _FITTED = 0.7, 0.22  # shares of the level
_SHAPES = np.array([[0.75], [0.25]])  # the square's share, and the other bend's
_ROBUST_SLACK = 3  # HC3 is only asked to second the plain test, which is exact for a sound model


class Curve(NamedTuple):
    term: Term | None
    evidence: float
    share: float
    """Of the residual variation, the part that the bend explains."""
    shape: str
    square_correlation: float
    """The partial correlation of the plain square; NaN if that is aliased."""
    variable: Callable[[], Floats] | None
    """Gives the bend, if it is significant and large enough for an alarm."""


@once
def curves(subject: Subject) -> list[Curve]:
    """One for each numeric term, and last one for the fitted values."""
    numeric = sum(term.kind == "numeric" for term in subject.terms)
    is_single = numeric == len(subject.terms) == 1 and subject.fit.offset is None
    found: list[Curve] = []
    for terms, values, shifts in batches(subject):
        if m := sum(term.kind == "numeric" for term in terms):
            found += _search(subject, [*terms[:m]], values[:m], shifts[:m], (_TERMS + _FITTED * is_single) / numeric)
    fitted, shift = fitted_values(subject)
    share = _FITTED + _TERMS * (is_single or not numeric)
    return found + _search(subject, [None], fitted[None], np.array([shift]), share)


def _search(subject: Subject, terms: list[Term | None], values: Floats, shifts: Floats, share: float) -> list[Curve]:
    fit, (shapes, skewness) = judged_fit(subject), bends(values, shifts)
    df, levels = fit.df_residual - 1, level(subject, "linearity") * share * _SHAPES
    correlations = partial_correlations(fit, shapes.reshape(-1, fit.n)).reshape(2, -1)
    shares = np.fmin(np.fmax(correlations**2, 0), 1)
    evidence = 2 * stdtr(df, -added_t(np.sqrt(shares), df)) / levels
    alarming = (evidence < 1) & (shares >= subject.spec.thresholds.curve)
    for shape, j in zip(*np.nonzero(alarming), strict=True):
        plain_t = float(added_t(correlations[shape, j], df))
        evidence[shape, j] = _robust_p(subject, shapes[shape, j], plain_t) / levels[shape, 0]
    alarming &= evidence < 1
    # Of two alarming bends take the larger, and otherwise the one with more evidence.
    second = np.where(alarming.any(axis=0), (shares * alarming).argmax(axis=0), evidence.argmin(axis=0)).tolist()
    found = []
    for j, (term, shape) in enumerate(zip(terms, second, strict=True)):
        words = "bends upward" if correlations[shape, j] > 0 else "bends downward"
        if shape and not is_skewed(skewness[j]):
            words = "is S-shaped"
        variable = shapes[shape, j].copy if alarming[shape, j] else None
        square = float(correlations[0, j])
        found.append(Curve(term, float(evidence[shape, j]), float(shares[shape, j]), words, square, variable))
    return found


def _robust_p(subject: Subject, variable: Floats, plain_t: float) -> float:
    """The p-value of a bend once unequal variances and dependence, which can both fake one, are allowed for."""
    fit = judged_fit(subject)
    bent = bend(fit, variable)
    if bent is None:
        return nan
    scale = dependence(subject, bent.direction, bent.residuals) ** -0.5
    plain, robust = 2 * stdtr(fit.df_residual - 1, -scale * np.abs([plain_t, bent.robust_t]))
    return float(max(plain, robust / _ROBUST_SLACK))
