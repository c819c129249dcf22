"""The `thresholds:` block."""

from typing import Literal

from pydantic import Field

from lmdiag_steps.study.base import Block, Text


class Thresholds(Block):
    """Where a check turns from pass to warn or fail, and which rows are flagged."""

    preset: Literal["textbook", "r"] = "textbook"
    """The rules of thumb that flag rows."""
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The significance level. The checks share it out, so that a sound model draws any alarm less often than this."""
    curve: float = Field(default=0.02, ge=0, le=1)
    """The share of the residual variation that a curve or a missing interaction must explain to raise a warning."""
    curve_fail: float = Field(default=0.2, ge=0, le=1)
    """The same, for a failure."""
    power: float = Field(default=0.25, ge=0)
    """The distance of the best Box-Cox power from 1 that raises a warning, in a model that is curved."""
    spread: float = Field(default=1.5, ge=1)
    """The ratio of the residuals' spread in the top and bottom fifths of a predictor that raises a warning."""
    spread_fail: float = Field(default=3, ge=1)
    """The same, for a failure."""
    tail: float = Field(default=0.5, ge=0)
    """The gap in standard deviations between the residuals' 1st or 99th percentile and a normal's that warns."""
    tail_fail: float = Field(default=2.5, ge=0)
    """The same, for a failure."""
    correlation: float = Field(default=0.2, ge=0, le=1)
    """The correlation between neighbouring errors that raises a warning."""
    correlation_fail: float = Field(default=0.5, ge=0, le=1)
    """The same, for a failure."""
    cluster_effect: float = Field(default=1.15, ge=1)
    """The factor by which correlation within clusters must be able to inflate a standard error to raise a warning."""
    harmless_df: float = Field(default=30, gt=2)
    """A residual is no outlier if t errors with these degrees of freedom could have given it."""
    outlier_fail: float = Field(default=0.5, ge=0, le=1)
    """The share of the residual variation that an outlier must hold for a failure."""
    code_gap: float = Field(default=1, gt=0)
    """The distance of a repeated value such as 99 from a column's others, in widths of their range, that warns."""
    code_gap_fail: float = Field(default=3, gt=0)
    """The same, for a failure."""
    shift: float = Field(default=1, gt=0)
    """The move of a slope, in standard errors, by one discordant row that raises a warning."""
    shift_fail: float = Field(default=3, gt=0)
    """The same, for a failure."""
    group_shift: float = Field(default=2, gt=0)
    """The move of a slope, in standard errors, by a group of outliers that hide each other that raises a warning."""
    reliance: float = Field(default=25, gt=1)
    """The growth of a slope's standard error without one row that raises a warning."""
    vif: float = Field(default=5, ge=1)
    """The variance inflation that raises a warning."""
    leverage: Text | None = None
    """The leverage that flags a row: a number or an expression in n and k."""
    cooks_d: Text | None = None
    """The Cook's distance that flags a row: a number or an expression in n and k."""
    dffits: Text | None = None
    """The absolute DFFITS that flags a row: a number or an expression in n and k."""
    dfbetas: Text | None = None
    """The absolute DFBETAS that flags a row: a number or an expression in n and k."""
    covratio: Text | None = None
    """The distance of COVRATIO from 1 that flags a row: a number or an expression in n and k."""
