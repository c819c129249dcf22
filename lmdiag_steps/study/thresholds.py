"""The `thresholds:` block."""

from typing import Literal

from pydantic import Field

from lmdiag_steps.study.base import Block, Text


class Thresholds(Block):
    """Where a check turns from pass to warn or fail, and which rows are flagged."""

    preset: Literal["textbook", "r"] = "textbook"
    """The rules of thumb that flag rows."""
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The significance level."""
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


READ_BY_STEP: dict[str, tuple[str, ...]] = {
    "linearity": ("alpha",),
    "normality": ("alpha",),
    "vif": ("vif",),
    "heteroscedasticity": ("alpha",),
    "independence": ("alpha",),
    "outliers": ("alpha",),
    "leverage": ("preset", "leverage"),
    "influence": ("alpha", "preset", "leverage", "cooks_d", "dffits", "dfbetas", "covratio"),
}
