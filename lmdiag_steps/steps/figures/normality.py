"""The Q-Q plot, histogram and box plot of the residuals that the normality checks test."""

import numpy as np

from lmdiag_steps.plots import normality as plots
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.stats import distribution
from lmdiag_steps.steps.figures.sketch import Sketch


def draw(sketch: Sketch) -> None:
    if sketch.nothing_to_draw("normality", "Normality of the residuals"):
        return
    y = sketch.raw if sketch.subject.spec.normality.residuals == "raw" else sketch.standardized
    ordered = distribution.in_order(y.values)
    low, high = Axis(y.values, pin=True).extent
    edges, heights = distribution.histogram(ordered, low, high)
    grid = np.linspace(edges[0], edges[-1], 120)
    density, normal = distribution.kernel_density(ordered, grid), distribution.normal_density(ordered, grid)
    left_out = len(ordered) - int(np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low))
    bars = plots.Histogram(edges, heights, grid, density, normal, left_out)
    quantiles, box = distribution.normal_quantiles(ordered), distribution.box_statistics(ordered)
    sketch.save("normality", plots.normality(y, sketch.named(np.abs(y.values)), quantiles, bars, box))
