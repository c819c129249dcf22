"""Aids to reading the diagnostics: simulated Q-Q plots, and the hat matrix."""

import numpy as np

from lmdiag_steps.plots import variables as plots
from lmdiag_steps.plots.relations import hat_matrix
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import QuantilePlot, in_order, normal_quantiles
from lmdiag_steps.steps.exploring.scene import Scene

_SIMULATED = 8
_SAMPLES_A_SHAPE = 2
_LARGEST_REFERENCE = 100_000  # larger samples look the same
_LARGEST_HAT_MATRIX = 60


def write(scene: Scene) -> None:
    if scene.fit.n <= _LARGEST_HAT_MATRIX:
        _hat_matrix(scene)
    if scene.draws and len(residuals := in_order(scene.fit.standardized)) >= 3:
        _simulations(scene, residuals)


def _hat_matrix(scene: Scene) -> None:
    hat, rows = scene.fit.q @ scene.fit.q.T, scene.design.rows + 1
    scene.out.table(
        "hat_matrix", {"row": rows.repeat(len(rows)), "other_row": np.tile(rows, len(rows)), "hat": hat.ravel()}
    )
    if scene.draws:
        scene.save("hat_matrix", hat_matrix(hat, [scene.subject.case_name(case) for case in range(len(rows))]))


def _simulations(scene: Scene, residuals: Floats) -> None:
    random, n = np.random.default_rng(0), len(residuals)
    simulated = [_plot(random.standard_normal(n)) for _ in range(_SIMULATED)]
    scene.save("qq_among_normal", plots.among_normal_samples(normal_quantiles(residuals), simulated, n))
    n, grid, edge = min(n, _LARGEST_REFERENCE), np.linspace(-4, 4, 320), np.sqrt(3)
    size = _SAMPLES_A_SHAPE, n
    shapes = {
        "Skewed: log-normal": (_bell(np.log(np.abs(grid))) / grid * (grid > 0), random.lognormal(size=size)),
        "Long tails: Cauchy": (1 / np.pi / (1 + grid**2), random.standard_cauchy(size)),
        "Short tails: uniform": ((np.abs(grid) < edge) / (2 * edge), random.uniform(-edge, edge, size)),
    }
    drawn = [plots.Shape(name, density, list(map(_plot, samples))) for name, (density, samples) in shapes.items()]
    scene.save("qq_other_shapes", plots.reference_shapes(grid, _bell(grid), drawn, n))


def _plot(sample: Floats) -> QuantilePlot:
    return normal_quantiles(np.sort(sample))


def _bell(z: Floats) -> Floats:
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
