"""The `gate:` block."""

from typing import Literal

from pydantic import Field

from lmdiag_steps.study.base import Block, Text, Texts


class Acceptance(Block):
    """A finding that is known, and does not trip the gate."""

    model: Text = "*"
    """A model's name; `*` and `?` are wildcards."""
    check: Text
    """A check's name; `*` and `?` are wildcards."""
    term: Text | None = None
    """Only the finding about this term."""
    reason: Text = Field(min_length=1)
    """Why it is acceptable. The reports show this."""


class Gate(Block):
    """What makes a run exit non-zero, besides an error."""

    fail_on: Literal["fail", "warn"] = "fail"
    """The mildest status that trips the gate."""
    require: Texts = Field(default=[])
    """Conditions on each model's `fit/summary`, such as `n >= 2000`."""
    accept: list[Acceptance] = Field(default=[])
