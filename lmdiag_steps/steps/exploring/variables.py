"""Each variable by itself."""

from collections.abc import Sequence

import numpy as np

from lmdiag_steps.plots import variables as plots
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats import distribution
from lmdiag_steps.steps.exploring.scene import Scene, part_of
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.output import texts

_A_PAGE = 4
_MOST_DRAWN = 11
_MOST_FACTORS = 12
_SUMMARY = ("minimum", "q1", "median", "q3", "maximum", "mean", "sd")


def write(scene: Scene) -> None:
    def variable(name: str) -> Predictor:
        return scene.outcome if name == scene.outcome.name else scene.predictors[name]

    names = [scene.outcome.name, *scene.numeric]
    summaries = np.array([_summary(variable(name)) for name in names])
    scene.out.table("variables", {"variable": texts(names)} | dict(zip(_SUMMARY, summaries.T, strict=True)))
    if not scene.draws:
        return
    numeric = scene.leading(scene.numeric, _MOST_DRAWN)

    def page(some: Sequence[str], _: str) -> bytes:
        return plots.variables(
            (panel for name in some for panel in _panels(variable(name))), part_of(numeric, scene.numeric)
        )

    scene.pages("variables", [scene.outcome.name, *numeric], page, _A_PAGE)
    if factors := scene.leading(scene.factors, _MOST_FACTORS):
        counts = ((x.name, x.axis, np.bincount(x.axis.values.astype(np.intp))) for x in map(variable, factors))
        scene.save("variables_factors", plots.level_counts(counts, part_of(factors, scene.factors)))


def _summary(x: Predictor) -> list[float]:
    ordered = distribution.in_order(x.axis.values)
    deviation = ordered.std(ddof=1) if len(ordered) > 1 else np.nan
    return [*distribution.quantiles(ordered, [0, 0.25, 0.5, 0.75, 1]), ordered.mean(), deviation]


def _panels(x: Predictor) -> list[Panel]:
    ordered = distribution.in_order(x.axis.values)
    edges, heights = distribution.histogram(ordered, *x.axis.extent)
    grid = np.linspace(edges[0], edges[-1], 120)
    return [
        plots.box(x.name, x.axis, distribution.box_statistics(ordered)),
        plots.quantiles(x.axis, distribution.normal_quantiles(ordered)),
        plots.histogram(x.axis, edges, heights, grid, distribution.kernel_density(ordered, grid)),
    ]
