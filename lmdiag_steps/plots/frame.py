"""What surrounds a panel's marks: grid, ticks, axis labels, title and legend, and the room that they take."""

import math

import numpy as np

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Canvas

_SMALL = style.SMALL_FONT
_TICK_HEIGHT = 15
_LABEL_HEIGHT = 17
_TICK_GAP = style.TICK + 3
_LONGEST_NAME = 260
_LONGEST_UPRIGHT_NAME = 90


class Frame:
    """It keeps nothing of the axes' values, so a finished panel is small."""

    def __init__(self, area: Canvas, x: Axis, y: Axis, title: str, hide: str, framed: bool) -> None:
        self.area, self.title, self.framed = area, title, framed
        self.entries: list[Canvas] = []
        self.pinned = 0
        self.x_label = [] if "x" in hide else text.two_lines(x.label, area.width + 4)
        self.y_label = [] if "y" in hide else text.two_lines(y.label, area.height + 4)
        self.x_ticks, self.upright = _x_ticks(x, area.width) if framed else ([], False)
        self.y_ticks = _y_ticks(y, area.height) if framed else []
        for at, _ in [] if x.is_categorical else self.x_ticks:
            area.rectangle(at, 0, at + 1, area.height, style.GRID)
        for at, _ in self.y_ticks:
            area.rectangle(0, at, area.width, at + 1, style.GRID)
        if "x" in hide:
            self.x_ticks = []
        if "y" in hide:
            self.y_ticks = []

    @property
    def left(self) -> int:
        names = max((text.width(name, _SMALL) + _TICK_GAP for _, name in self.y_ticks), default=0)
        return names + _label_height(self.y_label) + 1

    @property
    def top(self) -> int:
        height = self._legend()[1] + (style.LINE_HEIGHT if self.title else 0)
        return height + 4 if height else 1

    @property
    def bottom(self) -> int:
        heights = (text.width(name, _SMALL) if self.upright else _TICK_HEIGHT for _, name in self.x_ticks)
        return max((height + _TICK_GAP for height in heights), default=0) + _label_height(self.x_label) + 1

    def _legend(self) -> tuple[list[tuple[Canvas, int, int]], int]:
        far = f"{self.pinned:,} far value{'s' * (self.pinned > 1)} drawn at the edge"
        far = far if self.area.width > 250 else f"{self.pinned:,} at the edge"
        pins = [key.entry(far, style.PINNED, "right")] if self.pinned else []
        return key.flow(self.entries + pins, self.area.width)

    def draw(self, page: Canvas, left: int, top: int, title_top: int, label_left: int) -> None:
        """Put the panel on the page, with the corner of its area at `left` and `top`."""
        width, height = self.area.width, self.area.height
        right, bottom = left + width, top + height
        page.paste(self.area, left, top)
        if self.framed:
            page.outline(left - 1, top - 1, right + 1, bottom + 1, style.GREY)
        title = text.shorten(self.title, width, bold=True)
        page.stencil(text.bitmap(title, bold=True), left, title_top, style.INK)
        placed, legend_height = self._legend()
        for entry, x, y in placed:
            page.paste(entry, left + x, top - 3 - legend_height + y)
        for at, name in self.x_ticks:
            page.rectangle(left + at, bottom, left + at + 1, bottom + style.TICK + 1, style.GREY)
            words = np.rot90(text.bitmap(name, _SMALL)) if self.upright else text.bitmap(name, _SMALL)
            # A level name at either end moves inwards, clear of the next panel's. Upright ones have no room to.
            start = at - words.shape[1] / 2 + 1
            start = start if self.upright else max(min(start, width + 2 - words.shape[1]), -2)
            page.stencil(words, left + start, bottom + _TICK_GAP, style.MUTED)
        for at, name in self.y_ticks:
            page.rectangle(left - style.TICK - 1, top + at, left, top + at + 1, style.GREY)
            words = text.bitmap(name, _SMALL)
            page.stencil(words, left - _TICK_GAP - words.shape[1], top + at - 7, style.MUTED)
        for i, words in enumerate(map(text.bitmap, self.x_label)):
            start = bottom + self.bottom - (len(self.x_label) - i) * _LABEL_HEIGHT - 2
            page.stencil(words, left + (width - words.shape[1]) / 2, start, style.INK)
        for i, words in enumerate(map(text.bitmap, self.y_label)):
            start = max(label_left, left - self.left - 20) + i * _LABEL_HEIGHT
            page.stencil(np.rot90(words), start, top + (height - words.shape[1]) / 2, style.INK)


def _label_height(lines: list[str]) -> int:
    return len(lines) * _LABEL_HEIGHT + 6 if lines else 0


def _placed(axis: Axis, wanted: float, length: int, reverse: bool = False) -> list[tuple[int, str]]:
    shares = (((at - axis.low) / (axis.high - axis.low), name) for at, name in axis.ticks(wanted).items())
    return [(min(int((1 - share if reverse else share) * length), length - 1), name) for share, name in shares]


def _spacing(ticks: list[tuple[int, str]], length: int) -> float:
    return max(abs(ticks[-1][0] - ticks[0][0]), 1) / (len(ticks) - 1) if len(ticks) > 1 else length


def _thinned(ticks: list[tuple[int, str]], length: int, needed: float, room: float) -> list[tuple[int, str]]:
    kept = ticks[:: math.ceil(needed / _spacing(ticks, length))]
    return [(at, text.shorten(name, room, _SMALL)) for at, name in kept]


def _x_ticks(axis: Axis, length: int) -> tuple[list[tuple[int, str]], bool]:
    """The ticks, and whether their names stand upright."""
    ticks = _placed(axis, length / 70, length)
    widest, spacing = max((text.width(name, _SMALL) for _, name in ticks), default=0) + 8, _spacing(ticks, length)
    if not axis.is_categorical:
        # The names at the ends may move inwards by up to half their width.
        crowded = ticks and min(ticks[0][0], length - ticks[-1][0]) < widest / 2 - 6
        return _thinned(ticks, length, 1.5 * widest - 10 if crowded else widest, length), False
    if widest <= spacing or spacing > _LONGEST_UPRIGHT_NAME:
        return _thinned(ticks, length, 1, spacing - 8), False
    return _thinned(ticks, length, _TICK_HEIGHT, _LONGEST_UPRIGHT_NAME), True


def _y_ticks(axis: Axis, length: int) -> list[tuple[int, str]]:
    ticks = _placed(axis, length / 48, length, reverse=not axis.is_categorical)
    return _thinned(ticks, length, _TICK_HEIGHT - 2, _LONGEST_NAME)
