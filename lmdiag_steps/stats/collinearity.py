"""Collinearity, from the fit's triangle alone."""

from collections.abc import Sequence
from math import log, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.terms import Term


class Inflation(NamedTuple):
    """One value for each term; NaN, with a df of 0, for a term that is wholly aliased."""

    gvif: Floats
    df: Ints
    gvif_adjusted: Floats
    """GVIF to the power 1 / (2 df): the factor by which a standard error grows."""


def _log_volume(columns: Floats) -> float:
    """The log determinant of the columns' cross products."""
    return 2 * float(np.log(np.abs(np.diagonal(np.linalg.qr(columns, mode="r")))).sum())


def inflation(fit: LinearFit, terms: Sequence[Term]) -> Inflation:
    """Fox and Monette's (1992) generalized variance inflation, among the columns that are not aliased.

    Without an intercept the columns are not centred, so a mean far from 0 counts as collinearity.
    """
    centred = fit.r[int(fit.has_intercept) :]
    single = (np.hypot.reduce(centred, axis=0, initial=0) * fit.unscaled_errors).tolist()
    places = {column: place for place, column in enumerate(fit.kept.tolist())}
    logs, counts = [], []
    for term in terms:
        own = [places[column] for column in term.columns if column in places]
        counts.append(len(own))
        if len(own) > 1:
            logs.append(_log_volume(centred[:, own]) + _log_volume(fit.r_inverse[own].T))
        else:
            logs.append(2 * log(single[own[0]]) if own else nan)
    volumes, df = np.maximum(logs, 0), np.array(counts, np.intp)
    with np.errstate(over="ignore"):
        return Inflation(np.exp(volumes), df, np.exp(volumes / (2 * np.maximum(df, 1))))


def inflation_among(fit: LinearFit, term: Term, others: Sequence[Term]) -> float:
    """A term's squared adjusted GVIF in a model that holds only it and `others`."""
    centred, own = fit.r[int(fit.has_intercept) :], fit.positions(term.columns)
    rest = fit.positions(tuple(column for other in others for column in other.columns))
    diagonal = np.diagonal(np.linalg.qr(centred[:, np.concatenate([rest, own])], mode="r"))[len(rest) :]
    return float(np.exp((_log_volume(centred[:, own]) - 2 * np.log(np.abs(diagonal)).sum()) / len(own)))


def chance_of_inflation(fit: LinearFit, gvif_adjusted: float, df: int) -> float:
    """Bartlett's p-value that a term is unrelated to the others: 1 / GVIF is Wilks's lambda."""
    others = fit.k - fit.has_intercept - df
    return float(chdtrc(df * others, (fit.n - 1.5 - (df + others) / 2) * 2 * df * np.log(gvif_adjusted)))


class Conditioning(NamedTuple):
    indices: Floats
    """Ascending, from 1."""
    proportions: Floats
    """A row for each index and a column for each kept coefficient; each column sums to 1."""


def condition_indices(fit: LinearFit) -> Conditioning:
    """Belsley, Kuh and Welsch's (1980) indices of the whitened design, with columns of unit length and not centred."""
    if not fit.k:
        return Conditioning(np.empty(0), np.empty((0, 0)))
    _, singular, directions = np.linalg.svd(fit.r / np.hypot.reduce(fit.r, axis=0))
    indices = singular[0] / np.maximum(singular, 1e-100)
    parts = (directions * indices[:, None]) ** 2
    return Conditioning(indices, parts / parts.sum(axis=0))


def ingredients(fit: LinearFit, aliased: Floats) -> NDArray[np.bool_]:
    """Which of the kept columns an aliased one is a combination of."""
    whitened = fit.whiten(aliased)
    # Each one's share is measured by what it alone adds, so that neither units nor rounding decide.
    shares = np.abs(fit.r_inverse @ (whitened @ fit.q)) / fit.unscaled_errors
    return shares > 1e-8 * np.linalg.norm(whitened)
