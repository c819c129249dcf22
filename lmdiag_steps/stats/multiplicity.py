"""P-values adjusted for the number of tests, as R's `p.adjust` gives them. NaN stays NaN, and is not counted."""

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints


def holm(p: Floats) -> Floats:
    """Bounds the chance of any false finding, however the tests depend on each other (Holm, 1979)."""
    order, adjusted = _rising(p), np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def benjamini_hochberg(p: Floats) -> Floats:
    """Bounds the expected share of false findings, for independent or positively dependent tests (1995)."""
    order, adjusted = _rising(p)[::-1], np.full(len(p), np.nan)
    adjusted[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted


def _rising(p: Floats) -> Ints:
    return np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
