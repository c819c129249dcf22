"""A picture in the style's palette, and the few anti-aliased marks that everything else is made of.

Coordinates are pixels from the top left. A panel costs a fraction of a matplotlib Axes this way.
"""

import io
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from lmdiag_steps.plots import style
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats, Ints

Bytes = NDArray[np.uint8]
Shape = Literal["disc", "ring", "square", "diamond", "up", "down", "left", "right"]

_OPAQUE = 16  # opacity comes in sixteenths
_GUARD = 12  # hidden pixels on each side, so that a mark at the edge needs no clipping
_PHASES = 4  # marks are placed to a quarter of a pixel
_PALETTE = np.array(style.PALETTE, np.float32)


def _nearest(colours: NDArray) -> Bytes:
    # Whole numbers this small are exact in float32, so ties break alike on every machine.
    distance = colours.round().astype(np.float32) @ (-2 * _PALETTE.T)
    distance += (_PALETTE**2).sum(axis=1)
    return distance.argmin(axis=-1).astype(np.uint8)


@cache
def palette_index(colour: Colour) -> int:
    return int(_nearest(np.array(colour)))


@cache
def _blends(colour: Colour) -> Bytes:
    """At `256 * opacity + under`: the palette's entry for `colour` laid over the entry `under`."""
    table = np.zeros((_OPAQUE + 1, 256), np.uint8)
    for level in range(_OPAQUE + 1):
        table[level, : len(_PALETTE)] = _nearest(_PALETTE + level / _OPAQUE * (np.array(colour) - _PALETTE))
    return table.ravel()


@cache
def _stamp(shape: Shape, radius: float) -> tuple[Ints, Ints, Bytes]:
    """The rows and columns that a mark touches and its cover of them, for each position within a pixel."""
    reach = int(radius * 1.3 + 2)
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, 1, -1)
    phase_y, phase_x = (np.mgrid[:_PHASES, :_PHASES].reshape(2, -1, 1) + 0.5) / _PHASES
    x, y = columns + 0.5 - phase_x, rows + 0.5 - phase_y
    if shape in ("disc", "ring"):
        inside = radius - np.hypot(x, y)
        inside = np.minimum(inside, 1.3 - inside) if shape == "ring" else inside
    elif shape == "square":
        inside = 0.9 * radius - np.maximum(abs(x), abs(y))
    elif shape == "diamond":
        inside = (1.25 * radius - abs(x) - abs(y)) / np.sqrt(2)
    else:
        along, across = {"right": (x, y), "left": (-x, y), "down": (y, x), "up": (-y, x)}[shape]
        inside = np.minimum(along + 0.8 * radius, (radius - along) / 2 - 0.866 * abs(across))
    cover = (np.clip(inside + 0.5, 0, 1) * _OPAQUE).round().astype(np.uint8)
    touched = np.argsort(cover == 0, axis=1, kind="stable")[:, : (cover > 0).sum(axis=1).max()]
    return rows[0][touched], columns[0][touched], np.take_along_axis(cover, touched, axis=1)


@cache
def _piled(opacity: float) -> NDArray[np.uint16]:
    """The opacity of see-through marks that lie on each other, by their summed cover. Even steps compress well."""
    piled = 1 - (1 - opacity) ** (np.arange(16 * _OPAQUE) / _OPAQUE)
    return ((piled * _OPAQUE / 2).round() * 2 * 256).astype(np.uint16)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._guarded = np.zeros((height + 2 * _GUARD, width + 2 * _GUARD), np.uint8)
        self.pixels = self._guarded[_GUARD:-_GUARD, _GUARD:-_GUARD]

    def png(self) -> bytes:
        image, file = Image.fromarray(self.pixels), io.BytesIO()
        image.putpalette(_PALETTE.astype(np.uint8).tobytes())
        image.save(file, "png", compress_level=2)
        return file.getvalue()

    def paste(self, other: "Canvas", left: int, top: int) -> None:
        region = self.pixels[top : top + other.height, left : left + other.width]
        region[:] = other.pixels[: region.shape[0], : region.shape[1]]

    def rectangle(self, left: int, top: int, right: int, bottom: int, colour: Colour, opacity: float = 1) -> None:
        region = self.pixels[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        region[:] = palette_index(colour) if opacity == 1 else _blends(colour)[round(opacity * _OPAQUE) << 8 :][region]

    def outline(self, left: int, top: int, right: int, bottom: int, colour: Colour) -> None:
        for x in (left, right - 1):
            self.rectangle(x, top, x + 1, bottom, colour)
        for y in (top, bottom - 1):
            self.rectangle(left, y, right, y + 1, colour)

    def stencil(self, cover: Bytes, left: float, top: float, colour: Colour) -> None:
        """Paint through a bitmap, such as a text's."""
        left, top = round(left), round(top)
        cover = cover[max(-top, 0) : max(self.height - top, 0), max(-left, 0) : max(self.width - left, 0)]
        region = self.pixels[max(top, 0) :, max(left, 0) :][: cover.shape[0], : cover.shape[1]]
        region[:] = _blends(colour).take(((cover + np.uint16(8)) >> 4 << 8) + region)

    def marks(
        self, x: Floats, y: Floats, colour: Colour, radius: float, opacity: float = 1, shape: Shape = "disc"
    ) -> None:
        """Marks that darken where they overlap. The radius is 6 at most."""
        where, cover = self._stamped(x, y, shape, radius)
        if opacity == 1:
            self._paint(where, cover, colour)
            return
        total = np.zeros(self._guarded.size, np.int32)
        np.add.at(total, where, cover.astype(np.int32))
        flat = self._guarded.ravel()
        flat[where] = _blends(colour).take(_piled(opacity).take(total.take(where), mode="clip") + flat.take(where))

    def strokes(self, start: Floats, end: Floats, colour: Colour, width: float, dashed: bool = False) -> None:
        """Straight strokes between the columns (x, y) of two arrays. Dashes run on from one to the next."""
        start, step = self._visible(start, end)
        if not start.size:
            return
        length = np.hypot(*step)
        counts = (length * max(3.6 / width, 1.2)).astype(np.intp) + 1
        stroke = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(stroke)) - (counts.cumsum() - counts)[stroke] + 0.5) / counts[stroke]
        if dashed:
            inked = (length.cumsum()[stroke] - (1 - share) * length[stroke]) % sum(style.DASH) < style.DASH[0] - 1
            stroke, share = stroke[inked], share[inked]
        x, y = start.take(stroke, axis=1) + share * step.take(stroke, axis=1)
        self._paint(*self._stamped(x, y, "disc", width / 2), colour)

    def polygon(self, x: Floats, y: Floats, colour: Colour, opacity: float = 1) -> None:
        """An opaque polygon has hard edges, so that neighbours meet without a seam."""
        x, y = np.clip(x, -1e5, 1e5), np.clip(y, -1e5, 1e5)
        left, top = max(int(x.min()), 0), max(int(y.min()), 0)
        size = min(int(x.max()) + 1, self.width) - left, min(int(y.max()) + 1, self.height) - top
        if min(size) <= 0:
            return
        fine = 1 if opacity == 1 else 2
        mask = Image.new("L", (size[0] * fine, size[1] * fine))
        corners = np.column_stack([x - left, y - top]) * fine
        ImageDraw.Draw(mask).polygon(corners.ravel().tolist(), round(255 * opacity))
        self.stencil(np.asarray(mask.reduce(fine)), left, top, colour)

    def _stamped(self, x: Floats, y: Floats, shape: Shape, radius: float) -> tuple[Ints, Bytes]:
        seen = (x > -2) & (x < self.width + 2) & (y > -2) & (y < self.height + 2)
        column, phase_x = np.divmod(((x[seen] + _GUARD) * _PHASES).astype(np.intp), _PHASES)
        row, phase_y = np.divmod(((y[seen] + _GUARD) * _PHASES).astype(np.intp), _PHASES)
        rows, columns, cover = _stamp(shape, radius)
        phase, stride = phase_y * _PHASES + phase_x, self._guarded.shape[1]
        where = (rows * stride + columns).take(phase, axis=0)
        where += (row * stride + column)[:, None]
        return where.ravel(), cover.take(phase, axis=0).ravel()

    def _paint(self, where: Ints, cover: Bytes, colour: Colour) -> None:
        most, flat = np.zeros(self._guarded.size, np.uint8), self._guarded.ravel()
        np.maximum.at(most, where, cover)
        flat[where] = _blends(colour).take((most.take(where).astype(np.uint16) << 8) + flat.take(where))

    def _visible(self, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """The start and extent of the part of each stroke that is on the canvas (Liang and Barsky's clipping)."""
        with np.errstate(all="ignore"):
            step = end - start
            near, far = (-2 - start) / step, ([[self.width + 2], [self.height + 2]] - start) / step
            enter = np.maximum(np.minimum(near, far).max(axis=0), 0)
            leave = np.minimum(np.maximum(near, far).min(axis=0), 1)
            seen = (enter < leave) & np.isfinite(step).all(axis=0)
            return (start + enter * step)[:, seen], ((leave - enter) * step)[:, seen]
