"""The `datasets:` block."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field, field_validator

from lmdiag_steps.errors import Key, Mistake, suggestion
from lmdiag_steps.study.base import Block, Text, Texts


class DatasetSpec(Block):
    """A data file, and how to read its columns."""

    path: str
    """The data file, relative to the study file."""
    id: Text | None = None
    """The column that labels cases in tables and figures. It need not be unique."""
    factors: dict[Text, list[Text]] = Field(default={})
    """Levels of categorical columns. The first is the reference. An empty list takes the values found, sorted."""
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
    delimiter: Literal[",", ";", "|", "tab", "whitespace"] | None = None
    """What separates the cells of a text file. By default it is found from the file."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers written as text. It settles whether 1,234 is a thousand."""
    encoding: str | None = None
    """The encoding of the file's text, such as cp1250. By default: UTF-8, UTF-16 or Windows-1252."""
    header: int | None = Field(default=None, ge=0)
    """The line, or row of a sheet, that holds the column names. With 0 there is none, and they are V1, V2, ..."""
    last_line: int | None = Field(default=None, ge=1)
    """The last line, or row of a sheet, that holds data."""
    dates: dict[Text, str] = Field(default={})
    """Formats of date columns that could be read in two ways, such as "%d/%m/%Y"."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            if name is not None:
                "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f"'{name}' is not an encoding. Try utf-8, cp1250, cp1251 or shift_jis") from None
        return name

    def no_column(self, name: str, columns: Collection[str], key: Key) -> Mistake:
        return Mistake(f"{self.path} has no column '{name}'.{suggestion(name, columns)}", key)

    def unknown_labels(self, dataset: str, columns: Collection[str]) -> list[Mistake]:
        """Apart from reading the file, so that a changed label does not read it again."""
        unknown = (name for name in self.labels if name not in columns)
        return [self.no_column(name, columns, ("datasets", dataset, "labels", name)) for name in unknown]
