"""The residuals against one term of a missing interaction, within groups of the other."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lmdiag_steps.plots import linearity as plots
from lmdiag_steps.plots import text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.distribution import box_statistics
from lmdiag_steps.stats.patterns import straight_line
from lmdiag_steps.stats.sampling import sorted_sample
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.figures.sketch import Sketch
from lmdiag_steps.verdicts.interactions import Strongest

_FEW_VALUES = 4


def draw(sketch: Sketch, found: Strongest) -> None:
    pair = [sketch.predictors[sketch.predictors.names_in(term)[0]] for term in found.pair]
    by, x = sorted(pair, key=lambda one: len(np.unique(sorted_sample(one.axis.values))))
    y = sketch.standardized

    def cloud(group: str, rows: Ints) -> Cloud:
        residuals, title = Axis(y.values[rows], y.label, include=y.extent), f"{by.name} {group}"
        if x.codes is not None:
            axis = x.among_levels(x.codes[rows])
            return Cloud(axis, residuals, boxes=box_statistics(residuals.values, x.codes[rows], x.levels), title=title)
        axis = Axis(x.axis.values[rows], x.axis.label, include=x.axis.extent, pin=True, dates=x.axis.dates)
        return Cloud(axis, residuals, curve=straight_line(axis.values, residuals.values, axis.extent), title=title)

    sketch.save("interaction", plots.interaction((cloud(*group) for group in _groups(by) if len(group[1])), found.name))


def _groups(by: Predictor) -> Iterator[tuple[str, Ints]]:
    """Its levels or few values, or else its thirds."""
    values, sample = by.axis.values, sorted_sample(by.axis.values)
    if by.codes is not None or len(np.unique(sample)) <= _FEW_VALUES:
        names = by.axis.fixed_ticks or {value: text.number(value, 4) for value in np.unique(sample).tolist()}
        yield from ((f"= {name}", np.flatnonzero(values == value)) for value, name in names.items())
        return
    below_top = sample[sample < sample[-1]][-1]  # many ties at the top would otherwise leave one group
    cuts = pairwise([-np.inf, *np.quantile(sample, [1 / 3, 2 / 3]).clip(None, below_top), np.inf])
    for name, (low, high) in zip(("low", "middling", "high"), cuts, strict=True):
        yield name, np.flatnonzero((values > low) & (values <= high))
