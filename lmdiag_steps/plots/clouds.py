"""Clouds of points: one by one, or as density. Both return how many points they pinned at the edge."""

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import Canvas, Shape, palette_index
from lmdiag_steps.plots.style import Colour
from lmdiag_steps.stats.blocks import Floats, row_blocks

_PIN_RADIUS = 4.5
_SPARSE = 4  # points in a cell and its eight neighbours, up to which they are drawn singly


def at_edge(canvas: Canvas, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    inset = _PIN_RADIUS + 1
    return x.clip(inset, canvas.width - inset), y.clip(inset, canvas.height - inset)


def singly(canvas: Canvas, x: Floats, y: Floats, colour: Colour, radius: float, opacity: float, shape: Shape) -> int:
    sides: dict[Shape, np.ndarray] = {"left": x < 0, "right": x > canvas.width, "up": y < 0, "down": y > canvas.height}
    beyond = np.logical_or.reduce(list(sides.values())) & ~np.isnan(x + y)
    canvas.marks(x[~beyond], y[~beyond], colour, radius, opacity, shape)
    pinned = int(beyond.sum())
    for side, rows in sides.items():
        if pinned and (rows := rows & beyond).any():
            canvas.marks(*at_edge(canvas, x[rows], y[rows]), _pin_colour(colour), _PIN_RADIUS, shape=side)
            beyond &= ~rows
    return pinned


def _pin_colour(colour: Colour) -> Colour:
    return style.PINNED if colour == style.DATA else colour


def density(canvas: Canvas, x_axis: Axis, y_axis: Axis, x: Floats, y: Floats, colour: Colour) -> int:
    """Cells shaded by the logarithm of their count. Where points are few, each is still a point."""
    cell = style.DENSITY_CELL
    across, down = -(-canvas.width // cell), -(-canvas.height // cell)
    column, row = x_axis.cells(x, across), y_axis.cells(y, down)
    counts = np.zeros((down + 3) * (across + 3), np.intp)
    for rows in row_blocks(len(x), 1):
        counts += np.bincount(row[rows] * np.int32(across + 3) + column[rows], minlength=len(counts))
    # The outer ring of cells holds what lies beyond the axes.
    grid = counts.reshape(down + 3, -1)[1:, 1:][:: 1 if y_axis.is_categorical else -1]
    inner = grid[1:-1, 1:-1]
    nearby = grid[:-2] + grid[1:-1] + grid[2:]
    crowded = (nearby[:, :-2] + nearby[:, 1:-1] + nearby[:, 2:] > _SPARSE) & (inner > 0)

    ramp = np.array([palette_index(shade) for shade in style.density_ramp(colour)], np.uint8)
    shades = np.zeros(inner.shape, np.uint8)
    shades[crowded] = ramp[(np.log(inner[crowded]) / np.log(max(inner.max(), 30) + 1) * len(ramp)).astype(int)]
    shades = shades.take(np.arange(canvas.width) * across // canvas.width, axis=1)
    shades = shades.take(np.arange(canvas.height) * down // canvas.height, axis=0)
    np.copyto(canvas.pixels, shades, where=shades > 0)

    alone = grid > 0
    alone[1:-1, 1:-1] &= ~crowded
    ys, xs = np.nonzero(alone)
    singly(canvas, (xs - 0.5) * canvas.width / across, (ys - 0.5) * canvas.height / down, colour, 1.7, 0.6, "disc")
    return int(grid.sum() - inner.sum())
