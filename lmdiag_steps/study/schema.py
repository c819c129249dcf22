"""The study file as a whole. `lmdiag schema` prints the JSON Schema that follows from it."""

import json
from typing import Any

from pydantic import Field

from lmdiag_steps.study.base import Block, Text, Texts
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.gate import Gate
from lmdiag_steps.study.model import Figures, ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec
from lmdiag_steps.study.thresholds import Thresholds


class ModelBlock(ModelSpec):
    """A model, or a family of models."""

    for_each: dict[Text, Texts] = Field(default={})
    """One model for each value, which replaces `{name}` in this block."""
    by: dict[Text, Texts] | Texts = Field(default={})
    """One model for each level of these columns. A plain list takes the levels from the data."""


class StudyFile(Block):
    """An lmdiag-steps study."""

    name: Text | None = None
    """Default: the file's name without its extension."""
    output: Text | None = Field(default=None, min_length=1)
    """The results folder. Default: results/<name>, under the working directory."""
    figures: Figures = "all"
    """Which figures to draw: all, each fit's overview, or none."""
    datasets: dict[Text, DatasetSpec] = Field(min_length=1)
    thresholds: Thresholds = Thresholds()
    defaults: ModelBlock = ModelBlock()
    """Keys that every model gets unless it has its own."""
    models: dict[Text, ModelBlock] = Field(min_length=1)
    sensitivity: dict[Text, GridSpec] = Field(default={})
    gate: Gate | None = None


def json_schema() -> str:
    schema: dict[str, Any] = StudyFile.model_json_schema()
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"
