"""A smooth over two predictors, from above and in three dimensions."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.plots.relations import range_ends
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.sampling import finite_range, sampled_rows
from lmdiag_steps.stats.surface import Hull

_CONTOUR = 620, 520
_BANDS = 12
_RAMP = style.SEQUENTIAL[6:]  # points would vanish on the darkest colours
_MOST_POINTS = 800
_LINE = 16  # pixels of height that a contour's number takes
_VIEW = 560, 470
_AZIMUTHS = (35, 125, 215, 305)
_ELEVATION = np.radians(24)
_HEIGHT = 0.8  # of the box, whose floor is a unit square


class View(NamedTuple):
    x: Axis
    y: Axis
    z: Axis
    span: float

    @property
    def method(self) -> str:
        return f"LOESS of degree 2 and span {self.span:g}, within the data's convex hull. It ignores the model."


def contour(view: View, grid: Floats, hull: Hull) -> bytes:
    """`grid` stacks the x, y and fit of even rows and columns."""
    x, y = np.linspace(*view.x.extent, _CONTOUR[0]), np.linspace(*view.y.extent, _CONTOUR[1])
    fit = _stretch(grid[1, :, 0], y) @ grid[2] @ _stretch(grid[0, 0], x).T
    fit[~hull.contains(x, y[:, None])] = np.nan
    numbers = Axis(limits=finite_range(fit)).ticks(_BANDS)
    levels = list(numbers)
    step = levels[1] - levels[0]
    limits = levels[0] - step, levels[-1] + step
    ramp = [_RAMP[i] for i in np.linspace(0, len(_RAMP) - 1, len(levels) + 1).round().astype(int)]
    panel = Panel(view.x, view.y, size=_CONTOUR)
    panel.image(fit, limits, ramp, extent=(*view.x.extent, *view.y.extent))
    panel.frame.entries.append(key.colour_bar(view.z.label, *range_ends(*limits), ramp))
    panel.legend(f"in bands of {text.number(step)}", mark="none")
    rows = sampled_rows(len(view.x.values))
    rows = rows[:: len(rows) // _MOST_POINTS + 1]
    radius = style.point_look(len(rows))[0]
    panel.points(view.x.values[rows], view.y.values[rows], style.WHITE, radius=radius, opacity=1)
    panel.points(view.x.values[rows], view.y.values[rows], style.INK, radius=radius - 1, opacity=1)
    panel.frame.pinned //= 2
    panel.legend("cases" if len(rows) == len(view.x.values) else f"{len(rows):,} random cases", style.INK)
    for level, row, column in _number_places(fit, numbers):
        panel.text(x[column], y[row], numbers[level], style.WHITE if level < sum(limits) / 2 else style.INK)
    return figure(f"Contours of {view.z.label}", view.method, [panel])


def _number_places(fit: Floats, numbers: dict[float, str]) -> Iterator[tuple[float, int, int]]:
    """A pixel on each contour that has room for its number, inside the hull and clear of the other numbers."""
    half = max(text.width(words, style.SMALL_FONT) for words in numbers.values()) * 3 // 5 + 4
    inside = np.pad(~np.isnan(fit), ((_LINE // 2,), (half,)))
    free = inside[_LINE:] & inside[:-_LINE]
    free = free[:, 2 * half :] & free[:, : -2 * half]
    for level in numbers:
        rows, columns = np.nonzero(((fit[1:, 1:] > level) != (fit[:-1, :-1] > level)) & free[1:, 1:])
        if len(rows):
            row, column = int(rows[len(rows) // 2]), int(columns[len(rows) // 2])
            free[max(row - _LINE, 0) : row + _LINE + 1, max(column - 2 * half, 0) : column + 2 * half + 1] = False
            yield level, row, column


def _stretch(known: Floats, wanted: Floats) -> Floats:
    """The matrix of linear interpolation."""
    return np.column_stack([np.interp(wanted, known, unit) for unit in np.eye(len(known))])


def surface(view: View, mesh: Floats, inside: NDArray[np.bool_], cases: Floats) -> bytes:
    """`mesh` stacks the x, y and fit of a grid's nodes; `cases` stacks x, y, the response and the fit."""
    cells = inside[1:, 1:] | inside[:-1, 1:] | inside[1:, :-1] | inside[:-1, :-1]
    corners = np.stack([mesh[:, :-1, :-1], mesh[:, 1:, :-1], mesh[:, 1:, 1:], mesh[:, :-1, 1:]], axis=-1)[:, cells]
    limits = finite_range(corners[2])
    axes = view.x, view.y, Axis(view.z.extent, view.z.label, include=limits)
    corners = np.array([axis.share(values) for axis, values in zip(axes, corners, strict=True)])
    shown = np.array([axis.share(values) for axis, values in zip((*axes, axes[2]), cases, strict=True)])
    shown = shown[:, ((shown >= 0) & (shown <= 1)).all(axis=0)]
    heights = corners[2].mean(axis=1)
    colours = ((heights - heights.min()) / (np.ptp(heights) + 1e-9) * len(_RAMP)).astype(int)
    legend = [
        key.colour_bar(view.z.label, *range_ends(*limits), _RAMP),
        key.entry("case above the surface", style.VERMILION),
        key.entry("below it", style.INK, "ring"),
    ]
    if shown.shape[1] < len(view.z.values):
        legend.append(key.entry(f"{shown.shape[1]:,} of {len(view.z.values):,} cases are drawn", mark="none"))
    panels = (_Camera(azimuth).draw(axes, corners, colours, shown) for azimuth in _AZIMUTHS)
    return figure(f"Surface of {view.z.label}, from four sides", view.method, panels, legend=legend, gap=0)


class _Camera:
    """A parallel projection of the unit box. Nearer things are painted over further ones."""

    def __init__(self, azimuth: float) -> None:
        self._cos, self._sin = np.cos(np.radians(azimuth)), np.sin(np.radians(azimuth))
        self._panel = Panel(Axis(limits=(-1, 0.9)), Axis(limits=(-0.48, 1.12)), size=_VIEW, hide="xy", framed=False)

    def draw(self, axes: tuple[Axis, Axis, Axis], corners: Floats, colours: np.ndarray, cases: Floats) -> Panel:
        self._box(axes)
        across, up = self._place(*corners)
        for cell in np.argsort(-self._depth(*corners[:2]).mean(axis=1), kind="stable"):
            self._panel.polygon(across[cell], up[cell], _RAMP[colours[cell]])
        x, y, observed, fitted = cases
        radius = style.point_look(len(x))[0]
        (across, up), below = self._place(x, y, observed), observed < fitted
        self._panel.segments(across, up, *self._place(x, y, fitted), style.INK, 0.7)
        self._panel.points(across[below], up[below], style.WHITE, radius=radius, opacity=1)
        self._panel.points(across[below], up[below], style.INK, radius=radius + 0.4, opacity=1, shape="ring")
        self._panel.points(across[~below], up[~below], style.VERMILION, radius=radius, opacity=1)
        return self._panel

    def _depth(self, x: Floats | float, y: Floats | float) -> Floats:
        return (x - 0.5) * self._sin + (y - 0.5) * self._cos

    def _place(self, x: Floats | float, y: Floats | float, z: Floats | float) -> tuple[Floats, Floats]:
        up = self._depth(x, y) * np.sin(_ELEVATION) + z * _HEIGHT * np.cos(_ELEVATION)
        return (x - 0.5) * self._cos - (y - 0.5) * self._sin, up

    def _box(self, axes: tuple[Axis, Axis, Axis]) -> None:
        """The floor and the two far walls, with ticks on the near edges and the left one."""
        far = np.array([self._sin > 0, self._cos > 0, 0], float)
        left = min(product((0.0, 1.0), repeat=2), key=lambda corner: float(self._place(corner[0], corner[1], 0)[0]))
        for along, axis in enumerate(axes):
            ticks = axis.ticks(4)
            shares = axis.share(list(ticks))
            for places, colour in ((shares, style.GRID), (np.array([0.0, 1.0]), style.GREY)):
                for other in {0, 1, 2} - {along}:
                    ends = np.tile(far[:, None], (2, 1, len(places)))
                    ends[:, along], ends[:, other] = places, [[0], [1]]
                    self._panel.segments(*self._place(*ends[0]), *self._place(*ends[1]), colour)
            edge = np.array([*left, 0.0]) if along == 2 else np.array([*(1 - far[:2]), 0.0])
            for share, words in zip(shares, ticks.values(), strict=True):
                edge[along] = share
                self._beside(edge, words, 0.02, 0 if along == 2 else -0.045, style.MUTED)
            edge[along] = 1.1 if along == 2 else 0.5
            words = text.shorten(axis.label, 170, style.SMALL_FONT)
            widest = max(map(self._width, ticks.values()), default=0)
            outwards, upwards = (-0.12, 0) if along == 2 else (max(widest - 0.02, 0.06), -0.13)
            self._beside(edge, words, outwards, upwards, style.INK)

    def _beside(self, at: Floats, words: str, outwards: float, upwards: float, colour: style.Colour) -> None:
        across, up = self._place(*at)
        side = np.sign(across) if at[2] else self._side(at)
        self._panel.text(float(across + side * (self._width(words) / 2 + outwards)), float(up + upwards), words, colour)

    def _width(self, words: str) -> float:
        return text.width(words, style.SMALL_FONT) * (self._panel.x.high - self._panel.x.low) / _VIEW[0]

    def _side(self, at: Floats) -> float:
        """Whether a place on a near edge of the floor is left (-1) or right (1) of the nearest corner."""
        return float(np.sign(self._place(*at)[0] - self._place(self._sin <= 0, self._cos <= 0, 0)[0]))
