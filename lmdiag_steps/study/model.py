"""One entry of the `models:` block."""

from typing import Literal

from pydantic import Field

from lmdiag_steps.study.base import Block, Text, Texts
from lmdiag_steps.study.thresholds import Thresholds

Figures = Literal["all", "summary", "none"]
Inference = Literal["classical", "hc3", "cluster", "hac"]


class VarianceModel(Block):
    """How the reweighted fit models the variance."""

    formula: str
    """A one-sided formula such as `~ age + albu`."""


class Normality(Block):
    """Options of the normality step."""

    residuals: Literal["standardized", "raw"] = "standardized"
    """The residuals that are tested."""


class Explore(Block):
    """Options of the exploratory figures."""

    surface: list[Text] | None = Field(default=None, min_length=2, max_length=2)
    """The two numeric predictors of the LOESS surface and the coplots. Default: the two strongest."""
    span: float = Field(default=0.75, gt=0, le=1)
    """The share of the rows in each local fit of the surface."""


class ModelSpec(Block):
    """A linear model, and how to diagnose it."""

    dataset: Text = ""
    """The name of a dataset. It may be left out when there is only one."""
    formula: str = ""
    """An R formula such as `y ~ x + log(z)`."""
    focus: Texts = Field(default=[])
    """The terms that the study is about."""
    benchmark: Text | None = None
    """The term that an omitted confounder of `focus` is compared with. Default: the strongest other term."""
    subset: Text | None = None
    """A condition that picks the rows."""
    weights: Text | None = None
    """Precision weights, as an expression."""
    order_by: Text | None = None
    """The column that puts rows in time order. Without it, independence is reported and not judged."""
    cluster: Text | None = None
    """The column that groups related rows."""
    inference: Inference = "classical"
    """The standard errors that conclusions rest on."""
    wls: bool | VarianceModel = True
    """Whether to refit with estimated weights, or the variance model to use."""
    normality: Normality = Normality()
    explore: bool | Explore = False
    """Whether to draw the exploratory figures, or their options."""
    figures: Figures = "all"
    """Which figures to draw. Default: the study's."""
    thresholds: Thresholds = Thresholds()
    """Overrides of the study's thresholds, key by key."""
