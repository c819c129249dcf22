"""The rules of thumb that list rows to look at. A flag is no alarm: sound data has many."""

from math import inf, isnan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtri, stdtrit

from lmdiag_steps.data.expressions import evaluate_scalar
from lmdiag_steps.errors import Mistake, under
from lmdiag_steps.stats import influence
from lmdiag_steps.stats.blocks import row_blocks
from lmdiag_steps.study.thresholds import Thresholds
from lmdiag_steps.verdicts.subject import Subject, once

Flags = NDArray[np.bool_]


class InfluenceLimits(NamedTuple):
    cooks_d: float
    dffits: float
    dfbetas: float
    covratio: float
    """A distance from 1."""


def _limit(thresholds: Thresholds, n: int, k: int, name: str, default: float) -> float:
    text = getattr(thresholds, name)
    if text is None:
        return default
    with under("thresholds", name):
        value = evaluate_scalar(text, {"n": n, "k": k})
        if value < 0 or isnan(value):
            raise Mistake(f"'{text}' must be 0 or more, and is {value:g} for n = {n}, k = {k}.")
    return value


def outlier_limit(subject: Subject) -> float:
    df = subject.fit.df_residual - 1
    return -float(stdtrit(df, subject.spec.thresholds.alpha / 2)) if df > 0 else inf


def leverage_limit(subject: Subject) -> float:
    thresholds, n, k = subject.spec.thresholds, subject.fit.n, subject.fit.k
    return _limit(thresholds, n, k, "leverage", (3 if thresholds.preset == "r" else 2) * k / n)


def influence_limits(subject: Subject) -> InfluenceLimits:
    return influence_limits_for(subject.spec.thresholds, subject.fit.n, subject.fit.k)


def influence_limits_for(thresholds: Thresholds, n: int, k: int) -> InfluenceLimits:
    df = n - k
    if not df or not k:
        return InfluenceLimits(inf, inf, inf, inf)
    if thresholds.preset == "r":
        defaults = (float(fdtri(k, df, 0.5)), 3 * sqrt(k / df), 1.0, 3 * k / df)
    else:
        defaults = (4 / df, 2 * sqrt((k + 1) / (df - 1)) if df > 1 else inf, 2 / sqrt(n), 3 * k / df)
    named = zip(InfluenceLimits._fields, defaults, strict=True)
    return InfluenceLimits(*(_limit(thresholds, n, k, name, default) for name, default in named))


def outlier_flags(subject: Subject) -> Flags:
    return np.abs(subject.fit.studentized) > outlier_limit(subject)


def leverage_flags(subject: Subject) -> Flags:
    # In a balanced design a leverage can equal the limit, and rounding must not decide.
    return (subject.fit.hat > leverage_limit(subject) * (1 + 1e-12)) | (subject.fit.hat == 1)


@once
def influence_flags(subject: Subject) -> Flags:
    fit, limits = subject.fit, influence_limits(subject)
    flags = (fit.hat == 1) | (influence.cooks_distance(fit) > limits.cooks_d)
    flags |= np.abs(influence.covratio(fit) - 1) > limits.covratio
    sizes = np.abs(influence.dffits(fit))
    flags |= sizes > limits.dffits
    # No DFBETAS exceeds its row's DFFITS.
    open_rows = np.flatnonzero((sizes > limits.dfbetas) & ~flags)
    for block in row_blocks(len(open_rows), fit.k):
        rows = open_rows[block]
        flags[rows] = (np.abs(influence.dfbetas(fit, rows=rows)) > limits.dfbetas).any(axis=1)
    return flags
