"""One entry of the `sensitivity:` block."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lmdiag_steps.study.base import Block, Text, Texts, as_list

Exclusion = Literal["none", "outliers", "high_leverage", "influential"]
Estimator = Literal["classical", "hc3", "cluster", "hac", "wls"]


def _each_once(choices: Sequence[Any]) -> Sequence[Any]:
    if not choices or len(set(map(str, choices))) < len(choices):
        raise ValueError("list at least one choice, and each only once")
    return choices


_Once = AfterValidator(_each_once)
_Listed = BeforeValidator(as_list)
_Sorted = AfterValidator(lambda mapping: dict(sorted(mapping.items())))


class Vary(Block):
    """The axes of a grid, which is their product."""

    covariates: Annotated[list[Annotated[Texts, _Once]], _Listed, _Once] | None = None
    """Terms of which every subset is added to the formula. An inner list moves as one."""
    response: Annotated[Texts, _Once] | None = None
    """Responses to use in place of the model's."""
    terms: Annotated[dict[Text, Annotated[Texts, _Once]], _Sorted] = Field(default={})
    """For a variable of the formula, the forms that take its place, in interactions too."""
    subset: Annotated[dict[Text, Text | None], _Sorted] = Field(default={})
    """Named conditions, each applied on top of the model's `subset`. null keeps every row."""
    exclude: Annotated[list[Exclusion], _Listed, _Once] | None = None
    """Which flagged rows to leave out. The flags come from each specification's own fit."""
    estimator: Annotated[list[Estimator], _Listed, _Once] | None = None
    """Standard errors, or `wls` for the reweighted fit. Default: the model's `inference`."""

    def size(self) -> int:
        axes = (self.response, self.subset, self.exclude, self.estimator, *self.terms.values())
        return math.prod(len(axis) for axis in axes if axis) << len(self.covariates or ())


class Listed(Block):
    """One specification, as its differences from the model."""

    name: Text | None = None
    """A label for the table and the figure."""
    formula: str | None = None
    """A formula to start from in place of the model's."""
    covariates: Texts = Field(default=[])
    """Terms to add."""
    response: Text | None = None
    """A response to use in place of the model's."""
    terms: Annotated[dict[Text, Text], _Sorted] = Field(default={})
    """For a variable of the formula, the form that takes its place."""
    subset: Text | None = None
    """A condition, applied on top of the model's `subset`."""
    exclude: Exclusion = "none"
    """Which flagged rows to leave out."""
    estimator: Estimator | None = None
    """Default: the model's `inference`."""


class GridSpec(Block):
    """A grid of specifications around one model."""

    model: Text
    """The model that is varied."""
    focus: Texts = Field(default=[])
    """The terms whose estimates are followed. Default: the model's `focus`."""
    rows: Literal["common", "available"] = "common"
    """The rows that are complete in every specification, or all that each can use."""
    vary: Vary = Vary()
    specifications: list[Listed] = Field(default=[])
    """Specifications one by one, in place of `vary`."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.specifications and self.vary != Vary():
            raise ValueError("give either `vary` or `specifications`. For both, declare two grids")
        if not self.specifications and self.vary == Vary():
            raise ValueError("say what to vary with `vary:`, or list the `specifications:`")
        return self

    def size(self) -> int:
        """The number of specifications."""
        return len(self.specifications) or self.vary.size()
