"""Tests that a row follows the same model as the others."""

import numpy as np
from scipy.special import ndtr, stdtr

from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit


def two_sided_p(t: Floats, df: int) -> Floats:
    """Student's two-sided p-values. Many df take Hill's (1970) normalizing transformation, which is far quicker."""
    if df < 1000:
        return 2 * stdtr(df, -np.abs(t))
    p, a = np.empty(len(t)), df - 0.5
    for rows in row_blocks(len(t), 4):
        y = a * np.log1p(np.minimum(np.abs(t[rows]), 10) ** 2 / df)
        correction = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + 48 * a * a) + y + 3
        p[rows] = 2 * ndtr(-(correction / (48 * a * a) + 1) * np.sqrt(y))
    far = np.abs(t) > 10
    p[far] = 2 * stdtr(df, -np.abs(t[far]))
    return p


def outlier_p_values(fit: LinearFit) -> tuple[Floats, Floats]:
    """Each studentized residual's p-value under normal errors, and that times the number of rows that have one."""
    p = two_sided_p(fit.studentized, fit.df_residual - 1)
    return p, np.minimum(p * np.count_nonzero(~np.isnan(p)), 1)
