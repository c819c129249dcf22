"""The `datasets:` block."""

from pydantic import Field

from lmdiag_steps.study.base import Block, Text, Texts


class DatasetSpec(Block):
    """A data file, and how to read its columns."""

    path: str
    """The data file, relative to the study file."""
    id: Text | None = None
    """The column that labels cases in tables and figures. It need not be unique."""
    factors: dict[Text, list[Text]] = Field(default={})
    """Levels of categorical columns. The first is the reference."""
    ordered: dict[Text, list[Text]] = Field(default={})
    """Levels of ordered columns, which get polynomial contrasts."""
    na: dict[Text, Texts] | Texts = Field(default=[])
    """Further missing codes, by column. A plain list applies to every column."""
    derive: dict[Text, Text] = Field(default={})
    """New columns, as expressions."""
    labels: dict[Text, Text] = Field(default={})
    """Axis labels, with units."""
    sheet: Text | None = None
    """The sheet of a workbook."""
    object: Text | None = None
    """The data frame of an RData file."""
