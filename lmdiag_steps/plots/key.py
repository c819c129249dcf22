"""Legend entries. They stand above a panel or a figure, where they hide no data."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.canvas import Canvas, Shape
from lmdiag_steps.plots.style import Colour

Mark = Shape | Literal["line", "dashed", "band", "none"]

_HEIGHT = 17
_SPACE = 12


@lru_cache(256)
def entry(label: str, colour: Colour = style.MUTED, mark: Mark = "disc") -> Canvas:
    """A mark and what it means; with the mark `none`, a plain note."""
    words = text.bitmap(text.shorten(label, 370, style.SMALL_FONT), style.SMALL_FONT)
    indent = {"line": 23, "dashed": 23, "band": 23, "none": 0}.get(mark, 14)
    canvas = Canvas(indent + words.shape[1], _HEIGHT)
    canvas.stencil(words, indent, 1, style.MUTED)
    if mark == "line" or mark == "dashed":
        width = style.LINE if mark == "line" else style.THIN_LINE
        canvas.strokes(np.array([[1], [8.5]]), np.array([[18], [8.5]]), colour, width, mark == "dashed")
    elif mark == "band":
        canvas.rectangle(0, 3, 19, 14, colour, style.BAND_OPACITY)
    elif mark != "none":
        canvas.marks(np.array([5.5]), np.array([8.5]), colour, 4, shape=mark)
    return canvas


def colour_bar(label: str, low: str, high: str, ramp: Sequence[Colour]) -> Canvas:
    before, after = entry(f"{label}  {low}".strip(), mark="none"), entry(high, mark="none")
    step = max(80 // len(ramp), 1)
    canvas = Canvas(before.width + step * len(ramp) + 8 + after.width, _HEIGHT)
    canvas.paste(before, 0, 0)
    canvas.paste(after, canvas.width - after.width, 0)
    for i, colour in enumerate(ramp):
        canvas.rectangle(before.width + 4 + i * step, 3, before.width + 4 + (i + 1) * step, 14, colour)
    return canvas


def flow(entries: Sequence[Canvas], room: int) -> tuple[list[tuple[Canvas, int, int]], int]:
    """Each entry with its left and top, in as many lines as it takes, and their height."""
    placed, left, top = [], 0, 0
    for canvas in entries:
        if left and left + canvas.width > room:
            left, top = 0, top + _HEIGHT
        placed.append((canvas, left, top))
        left += canvas.width + _SPACE
    return placed, top + _HEIGHT if entries else 0
