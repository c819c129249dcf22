"""The response over two predictors: a LOESS surface, and coplots."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lmdiag_steps.errors import Mistake, suggestion, under
from lmdiag_steps.language.nodes import deparse
from lmdiag_steps.language.syntax import parse_expression
from lmdiag_steps.plots import surface as plots
from lmdiag_steps.plots.relations import Coplot, coplot
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import in_order
from lmdiag_steps.stats.loess import Curve
from lmdiag_steps.stats.sampling import sorted_sample
from lmdiag_steps.stats.surface import Hull, SurfaceLoess, convex_hull, overlapping_intervals
from lmdiag_steps.steps.exploring.relations import smooth
from lmdiag_steps.steps.exploring.scene import Scene
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.output import texts

_GRID = 31
_FEWEST_VALUES = 3
_FEWEST_NEIGHBOURS = 8  # a quadratic has six terms, and the furthest row has no weight
_THINNEST_HULL = 0.05  # of the grid
_WILD = 0.5  # beyond the response's range, in widths of it
_MOST_POINTS_IN_3D = 250
_INTERVALS, _OVERLAP = 4, 0.25


def choose_pair(scene: Scene) -> tuple[Predictor, Predictor] | None:
    if scene.options.surface:
        with under("explore", "surface"):
            x, y = (_declared(scene, name) for name in scene.options.surface)
            if x.name == y.name:
                raise Mistake("name two different predictors.")
        if unfit := [one.name for one in (x, y) if not _can_be_smoothed(one)]:
            scene.note("surface", f"No surface or coplots: {unfit[0]} has missing values, or fewer than three values.")
            return None
        return x, y
    chosen: list[Predictor] = []
    for name in scene.strongest_first(scene.numeric):
        if _can_be_smoothed(candidate := scene.predictors[name]):
            chosen.append(candidate)
        if len(chosen) == 2:
            return chosen[0], chosen[1]
    scene.note("surface", "No surface or coplots: they need two numeric predictors, each with three values or more.")
    return None


def _declared(scene: Scene, name: str) -> Predictor:
    known = list(dict.fromkeys([*scene.predictors.names, *scene.strengths]))
    if name not in known:
        with suppress(Mistake):
            name = deparse(parse_expression(name))
    if name not in known:
        raise Mistake(f"'{name}' is not a predictor of this model.{suggestion(name, known)}")
    if (found := scene.predictors[name]).codes is not None:
        raise Mistake(f"'{name}' is a factor, and a surface needs two numeric predictors.")
    return found


def _can_be_smoothed(x: Predictor) -> bool:
    return len(np.unique(sorted_sample(x.axis.values))) >= _FEWEST_VALUES and bool(np.isfinite(x.axis.values).all())


def write_surface(scene: Scene, x: Predictor, y: Predictor) -> None:
    span, xs, ys = scene.options.span, x.axis.values, y.axis.values
    if not np.ptp(scene.design.y):
        scene.note("surface", "No surface: the response does not vary.")
        return
    if scene.fit.n * span < _FEWEST_NEIGHBOURS:
        scene.note(
            "surface", f"No surface: a span of {span:g} leaves fewer than {_FEWEST_NEIGHBOURS} rows to each fit."
        )
        return
    grid_x, grid_y = np.meshgrid(np.linspace(*x.axis.extent, _GRID), np.linspace(*y.axis.extent, _GRID))
    hull = convex_hull(xs, ys)
    if hull is None or (inside := hull.contains(grid_x, grid_y)).mean() < _THINNEST_HULL:
        scene.note("surface", f"No surface: {x.name} and {y.name} lie on or near one line, so the data cover no area.")
        return
    loess = SurfaceLoess(xs, ys, scene.design.y, span)
    fit = loess.at(grid_x, grid_y)
    low, high = scene.design.y.min(), scene.design.y.max()
    if np.fmax.reduce(np.maximum(low - fit, fit - high)[inside]) > _WILD * (high - low):
        cause = f"the data leave much of the area of {x.name} and {y.name} empty, and there a smooth runs wild"
        scene.note("surface", f"No surface: {cause}. Try the log of a skewed predictor, or name others under surface.")
        return
    names = {"x_name": texts([x.name] * fit.size), "y_name": texts([y.name] * fit.size)}
    values = {"x": grid_x.ravel(), "y": grid_y.ravel(), "fit": np.where(inside, fit, np.nan).ravel()}
    scene.out.table("surface", names | values)
    if scene.draws:
        view = plots.View(x.axis, y.axis, scene.observed, span)
        grid = np.array([grid_x, grid_y, fit])
        scene.save("contour", plots.contour(view, grid, hull))
        rows = scene.some_rows(_MOST_POINTS_IN_3D)
        cases = np.array([xs[rows], ys[rows], scene.design.y[rows], loess.at(xs[rows], ys[rows])])
        scene.save("surface", plots.surface(view, _trimmed(grid, inside, hull, loess), inside, cases))


def _trimmed(grid: Floats, inside: np.ndarray, hull: Hull, loess: SurfaceLoess) -> Floats:
    """The grid with its nodes outside the hull moved onto it, which gives the drawn surface a clean edge."""
    mesh, (low, high) = grid.copy(), grid[:2, [0, -1], [0, -1]].T
    moved = hull.nearest_on_edge(grid[0][~inside], grid[1][~inside], high - low).clip(low[:, None], high[:, None])
    mesh[:, ~inside] = *moved, loess.at(*moved)
    return mesh


def write_coplots(scene: Scene, first: Predictor, second: Predictor) -> None:
    given, ends, counts = [], [], []
    for name, x, by in (("coplot", first, second), ("coplot_reversed", second, first)):
        ordered = in_order(by.axis.values)
        intervals = overlapping_intervals(ordered, _INTERVALS, _OVERLAP)
        given += [by.name] * len(intervals)
        ends.append(intervals)
        counts.append(np.searchsorted(ordered, intervals[:, 1], "right") - np.searchsorted(ordered, intervals[:, 0]))
        if scene.draws:
            slices = _slices(x, scene.design.y, by.axis.values, intervals)
            scene.save(name, coplot(Coplot(x.axis, scene.observed, by.axis, intervals, slices)))
    low, high = np.concatenate(ends).T
    scene.out.table("coplot_intervals", {"given": texts(given), "low": low, "high": high, "n": np.concatenate(counts)})


def _slices(x: Predictor, y: Floats, given: Floats, intervals: Floats) -> Iterator[tuple[Floats, Floats, Curve | None]]:
    for low, high in intervals:
        rows = (given >= low) & (given <= high)
        xs, ys = x.axis.values[rows], y[rows]
        yield xs, ys, smooth(xs, ys, x.axis.extent)
