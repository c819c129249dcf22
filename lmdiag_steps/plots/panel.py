"""One panel. Marks are drawn at once, in the order given, in the units of the data; NaN is left out."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lmdiag_steps.plots import clouds, key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Canvas, Shape, palette_index
from lmdiag_steps.plots.frame import Frame
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import Boxes

_Box = tuple[float, float, float, float]  # left, top, right, bottom


def _vectors(*values: ArrayLike) -> Sequence[Floats]:
    return np.broadcast_arrays(*(np.atleast_1d(np.asarray(value, float)) for value in values))


class Panel:
    """`size` is the area inside the frame. `hide` names the axes (`"x"`, `"y"`, `"xy"`) whose text a neighbour
    shows. A panel that is not `framed` has no frame, grid or ticks.
    """

    def __init__(
        self,
        x: Axis,
        y: Axis,
        title: str = "",
        *,
        size: tuple[int, int] = style.PANEL,
        hide: str = "",
        framed: bool = True,
    ) -> None:
        self.x, self.y = x, y
        self.canvas = Canvas(*size)
        self.frame = Frame(self.canvas, x, y, title, hide, framed)
        self._taken: list[_Box] = []

    @classmethod
    def note(cls, message: str, title: str = "", size: tuple[int, int] = style.PANEL) -> "Panel":
        """In place of a plot, the reason why there is none."""
        blank = Axis(limits=(0, 1), ticks={})
        panel = cls(blank, blank, title, size=size)
        panel.message(message)
        return panel

    def finished(self) -> "Panel":
        """Lets go of the axes' values, for a panel that waits while others are drawn."""
        del self.x, self.y
        return self

    def message(self, message: str, colour: Colour = style.MUTED) -> None:
        lines = text.wrap(message, self.canvas.width - 24)[: self.canvas.height // style.LINE_HEIGHT]
        for i, line in enumerate(lines):
            top = self.canvas.height / 2 + (i - len(lines) / 2) * style.LINE_HEIGHT
            self.canvas.stencil(text.bitmap(line), (self.canvas.width - text.width(line)) / 2, top, colour)

    def legend(self, label: str, colour: Colour = style.MUTED, mark: key.Mark = "disc") -> None:
        self.frame.entries.append(key.entry(label, colour, mark))

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour = style.DATA,
        *,
        radius: float | None = None,
        opacity: float | None = None,
        shape: Shape = "disc",
    ) -> None:
        """Many points turn into density. Pass an axis's own `values`, and their binning is done only once."""
        xs, ys = _vectors(x, y)
        usual_radius, usual_opacity = style.point_look(len(xs))
        if len(xs) > style.DENSITY_FROM:
            self.frame.pinned += clouds.density(self.canvas, self.x, self.y, xs, ys, colour)
        else:
            (xs, ys), radius, opacity = self._pixels(xs, ys), radius or usual_radius, opacity or usual_opacity
            self.frame.pinned += clouds.singly(self.canvas, xs, ys, colour, radius, opacity, shape)

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: Colour = style.SMOOTH, width: float = style.LINE, dashed: bool = False
    ) -> None:
        """NaN breaks the line."""
        path = np.array(self._pixels(x, y))
        self.canvas.strokes(path[:, :-1], path[:, 1:], colour, width, dashed)

    def segments(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        colour: Colour = style.DATA,
        width: float = style.THIN_LINE,
    ) -> None:
        x0, y0, x1, y1 = _vectors(x0, y0, x1, y1)
        # On pixel centres, upright and level segments are sharp and all equally wide.
        start, end = np.floor([self._pixels(x0, y0), self._pixels(x1, y1)]) + 0.5
        self.canvas.strokes(start, end, colour, width)

    def hline(self, y: float, colour: Colour = style.REFERENCE, dashed: bool = True) -> None:
        if self.y.covers(y):
            row = min(int(self._pixels(0, y)[1][0]), self.canvas.height - 1)
            _rule(self.canvas.pixels[row], colour, dashed)

    def vline(self, x: float, colour: Colour = style.REFERENCE, dashed: bool = True) -> None:
        if self.x.covers(x):
            column = min(int(self._pixels(x, 0)[0][0]), self.canvas.width - 1)
            _rule(self.canvas.pixels[:, column], colour, dashed)

    def abline(self, intercept: float, slope: float, colour: Colour = style.INK, dashed: bool = False) -> None:
        ends = np.array([self.x.low, self.x.high])
        self.line(ends, intercept + slope * ends, colour, style.THIN_LINE, dashed)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        colour: Colour = style.SMOOTH,
        opacity: float = style.BAND_OPACITY,
    ) -> None:
        """NaN breaks the band."""
        x, low, high = _vectors(x, low, high)
        ends = np.flatnonzero(np.diff(np.isnan(low) | np.isnan(high), prepend=True, append=True))
        for run in map(slice, ends[::2], ends[1::2]):
            self.polygon(np.append(x[run], x[run][::-1]), np.append(low[run], high[run][::-1]), colour, opacity)

    def polygon(self, x: ArrayLike, y: ArrayLike, colour: Colour, opacity: float = 1) -> None:
        xs, ys = self._pixels(x, y)
        known = ~(np.isnan(xs) | np.isnan(ys))
        if known.sum() > 2:
            self.canvas.polygon(xs[known], ys[known], colour, opacity)

    def bars(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        colour: Colour = style.DATA,
        opacity: float = 1,
        edge: Colour | None = None,
    ) -> None:
        """Rectangles between opposite corners, never thinner than a pixel."""
        x0, y0, x1, y1 = _vectors(x0, y0, x1, y1)
        corners = np.sort([self._pixels(x0, y0), self._pixels(x1, y1)], axis=0).reshape(4, -1).T
        corners = corners[~np.isnan(corners).any(axis=1)].clip(-9, 1e5).astype(int)
        for left, top, right, bottom in corners.tolist():
            self.canvas.rectangle(left, top, right + 1, bottom + 1, colour, opacity)
            if edge:
                self.canvas.outline(left, top, right + 1, bottom + 1, edge)

    def boxes(self, boxes: Boxes, colour: Colour = style.DATA) -> None:
        """Upright box plots at 0, 1, 2 and so on."""
        at = np.arange(len(boxes.median))
        half = min(0.32, 45 * (self.x.high - self.x.low) / self.canvas.width)
        self.segments(at, boxes.low, at, boxes.lower_hinge, colour)
        self.segments(at, boxes.upper_hinge, at, boxes.high, colour)
        self.bars(at - half, boxes.lower_hinge, at + half, boxes.upper_hinge, colour, 0.25, colour)
        self.segments(at - half, boxes.median, at + half, boxes.median, style.SMOOTH, style.LINE)
        radius, opacity = style.point_look(int(boxes.count.sum()))
        self.points(boxes.outside_group, boxes.outside_value, colour, radius=radius, opacity=opacity)

    def image(
        self,
        values: Floats,
        limits: tuple[float, float],
        ramp: Sequence[Colour] = style.SEQUENTIAL,
        *,
        extent: tuple[float, float, float, float] | None = None,
        label: str | None = None,
    ) -> None:
        """Colour `values[y, x]` in equal steps between `limits`; a `label` adds a colour bar.

        `extent` is the outer edges (first x, last x, first y, last y); without it cells centre on 0, 1, 2 and so on.
        """
        rows, columns = values.shape
        x0, x1, y0, y1 = extent or (-0.5, columns - 0.5, -0.5, rows - 0.5)
        (left, right), (first, last) = self._pixels([x0, x1], [y0, y1])
        column = np.floor((np.arange(self.canvas.width) + 0.5 - left) / (right - left) * columns).astype(int)
        row = np.floor((np.arange(self.canvas.height) + 0.5 - first) / (last - first) * rows).astype(int)
        shown = np.pad(values.astype(float), 1, constant_values=np.nan)
        shown = shown[row.clip(-1, rows) + 1][:, column.clip(-1, columns) + 1]
        known = ~np.isnan(shown)
        steps = ((shown[known] - limits[0]) / (limits[1] - limits[0] or 1) * len(ramp)).clip(0, len(ramp) - 1)
        self.canvas.pixels[known] = np.array([palette_index(colour) for colour in ramp])[steps.astype(int)]
        if label is not None:
            self.frame.entries.append(key.colour_bar(label, text.number(limits[0]), text.number(limits[1]), ramp))

    def text(self, x: float, y: float, words: str, colour: Colour = style.INK, size: int = style.SMALL_FONT) -> None:
        """Centred on a place, but kept inside the panel."""
        bitmap = text.bitmap(text.shorten(words, self.canvas.width, size), size)
        (height, width), centre = bitmap.shape, np.ravel(self._pixels(x, y))
        if not np.isnan(centre).any():
            room = self.canvas.width - width, self.canvas.height - height
            left, top = np.clip(centre - (width / 2, height / 2), 0, room)
            self.canvas.stencil(bitmap, left, top, colour)

    def labels(self, x: ArrayLike, y: ArrayLike, names: Sequence[str], colour: Colour = style.INK) -> None:
        """Name points, the most important first. A name with no free place beside its point is left out."""
        xs, ys = clouds.at_edge(self.canvas, *self._pixels(x, y))
        places = list(zip(xs.tolist(), ys.tolist(), strict=True))
        self._taken += [(px - 3, py - 3, px + 3, py + 3) for px, py in places]
        for (px, py), name in zip(places, names, strict=True):
            words = text.shorten(name, self.canvas.width / 3, style.SMALL_FONT)
            bitmap = text.bitmap(words, style.SMALL_FONT)
            height, width = bitmap.shape
            beside = [(side, py - height * up) for up in (0.5, 1, 0, 1.3, -0.3) for side in (px + 7, px - 6 - width)]
            beside += [(px - width / 2, py - 4 - height), (px - width / 2, py + 4), (px - 18 - width, py - height / 2)]
            if place := self._claim((left, top + 2, left + width, top + height - 2) for left, top in beside):
                self.canvas.stencil(text.halo(words, style.SMALL_FONT), place[0], place[1] - 2, style.WHITE)
                self.canvas.stencil(bitmap, place[0], place[1] - 2, colour)

    def cases(self, x: ArrayLike, y: ArrayLike, names: Sequence[str]) -> None:
        """Ring points and name them, so that it is plain which point of a crowd is meant."""
        self.canvas.marks(*self._pixels(x, y), style.INK, 4.2, shape="ring")
        self.labels(x, y, names)

    def _claim(self, places: Iterable[_Box]) -> _Box | None:
        """Of the places that are inside the panel and clear of other names, the one that hides the fewest marks."""
        best, least = None, np.inf
        for left, top, right, bottom in places:
            inside = left >= 1 and top >= 1 and right < self.canvas.width and bottom < self.canvas.height
            if inside and not any(left < r and right > lf and top < b and bottom > t for lf, t, r, b in self._taken):
                under = self.canvas.pixels[int(top) : int(bottom), int(left) : int(right)]
                hidden = int(np.count_nonzero(under >= style.BACKDROP_COLOURS))
                if hidden < least:
                    best, least = (left, top, right, bottom), hidden
                if hidden < 8:
                    break
        self._taken += [best] if best else []
        return best

    def _pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        across, up = (share.clip(-1e9, 1e9) for share in _vectors(self.x.share(x), self.y.share(y)))
        return across * self.canvas.width, (up if self.y.is_categorical else 1 - up) * self.canvas.height


def _rule(pixels: np.ndarray, colour: Colour, dashed: bool) -> None:
    inked = np.arange(len(pixels)) % sum(style.DASH) < style.DASH[0] if dashed else slice(None)
    pixels[inked] = palette_index(colour)
