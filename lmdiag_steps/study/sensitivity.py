"""One entry of the `sensitivity:` block."""

from pydantic import Field

from lmdiag_steps.study.base import Block, Text, Texts


class GridSpec(Block):
    """A grid of specifications around one model."""

    model: Text
    """The model that is varied."""
    focus: Texts = Field(default=[])
    """The terms whose estimates are followed. Default: the model's `focus`."""

    def size(self) -> int:
        """The number of specifications."""
        return 1
