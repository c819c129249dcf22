"""The variables two at a time, and the response by factors."""

from itertools import combinations

import numpy as np

from lmdiag_steps.plots import relations as plots
from lmdiag_steps.plots import style
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import box_statistics
from lmdiag_steps.stats.loess import Curve, Loess
from lmdiag_steps.steps.exploring.scene import Scene, part_of
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.output import texts

_MOST_COLOURED_POINTS = 2_000
_FEW_ROWS = 40


def write(scene: Scene) -> None:
    _pairs(scene)
    if scene.draws and scene.factors:
        _by_factor(scene)
        _by_group(scene)


def smooth(x: Floats, y: Floats, limits: tuple[float, float]) -> Curve | None:
    """Of a part of the data, within both its range and the `limits`. Few rows get the widest span."""
    if not len(x) or (low := max(x.min(), limits[0])) >= (high := min(x.max(), limits[1])):
        return None
    return Loess(x, (low, high), span=1 if len(x) < _FEW_ROWS else 0.75).curve(y)


def _pairs(scene: Scene) -> None:
    names = scene.leading(scene.shown, style.PAIRS_VARIABLES - 1)
    variables = [*(scene.predictors[name] for name in names), scene.outcome]
    numeric = [i for i, variable in enumerate(variables) if variable.codes is None]
    correlations = {(a, b): _correlation(variables[a], variables[b]) for a, b in combinations(numeric, 2)}
    columns = {name: texts(variables[pair[i]].name for pair in correlations) for i, name in enumerate(("x", "y"))}
    scene.out.table("pairs", columns | {"correlation": np.array(list(correlations.values()), float)})
    if scene.draws and names:
        curves = {(a, b): variables[a].smoother.curve(variables[b].axis.values) for a, b in correlations}
        axes = [variable.jittered() for variable in variables]
        scene.save("pairs", plots.pairs(axes, curves, correlations, part_of(names, scene.shown)))


def _correlation(x: Predictor, y: Predictor) -> float:
    if not (np.ptp(x.axis.values) and np.ptp(y.axis.values)):
        return np.nan
    return float(np.corrcoef(x.axis.values, y.axis.values)[0, 1])


def _by_factor(scene: Scene) -> None:
    def cloud(x: Predictor) -> Cloud:
        boxes = box_statistics(scene.design.y, x.codes, x.levels) if x.levels <= style.MOST_BOXES else None
        return Cloud(x.axis, scene.observed, boxes=boxes, title=x.name)

    names = scene.leading(scene.factors, style.PANELS_A_PAGE)
    clouds = (cloud(scene.predictors[name]) for name in names)
    scene.save("response_by_factor", plots.by_factor(clouds, part_of(names, scene.factors)))


def _by_group(scene: Scene) -> None:
    few_levels = [name for name in scene.factors if scene.predictors[name].levels <= len(style.SERIES)]
    factors, numeric = scene.leading(few_levels, 3), scene.leading(scene.numeric, style.COLUMNS)
    rows, y = scene.some_rows(_MOST_COLOURED_POINTS), scene.design.y

    def groups(x: Predictor, factor: Predictor) -> plots.Groups:
        assert factor.codes is not None
        levels = (factor.codes == level for level in range(factor.levels))
        curves = [smooth(x.axis.values[level], y[level], x.axis.extent) for level in levels]
        return plots.Groups(f"{x.name}, by {factor.name}", x.axis, scene.observed, factor.axis, rows, curves)

    if factors and numeric:
        panels = (groups(scene.predictors[x], scene.predictors[factor]) for factor in factors for x in numeric)
        scene.save("response_by_group", plots.by_group(panels, len(numeric), len(rows), scene.fit.n))
