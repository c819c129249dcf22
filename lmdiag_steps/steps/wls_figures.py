"""Draw the declared fit and the reweighted one side by side. Apart from `wls`, so that a new label refits nothing."""

import numpy as np

from lmdiag_steps.data.arrow import to_floats, to_numpy
from lmdiag_steps.stats.inference import Estimates
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.figures import wls
from lmdiag_steps.steps.figures.sketch import Sketch
from lmdiag_steps.steps.output import Output


def run(context: Context, out: Output) -> None:
    if context.is_fitted:
        wls.draw(Sketch(context, out), _snapshot(context, "base"), _snapshot(context, "wls"))


def _snapshot(context: Context, fit: str) -> wls.Snapshot:
    """From the tables: on large data there is room for only one Q."""
    rows = context.design.rows
    kept = to_numpy(context.read(f"{fit}/fit/decomposition", ["column"]).column(0), np.intp)
    coefficients = context.read(f"{fit}/fit/coefficients")
    return wls.Snapshot(
        fitted=to_floats(context.read(f"{fit}/fit/cases", ["fitted"]).column(0))[rows],
        standardized=to_floats(context.read(f"{fit}/residuals/cases", ["standardized"]).column(0))[rows],
        kept=kept,
        estimates=Estimates(*(to_floats(coefficients[name])[kept] for name in Estimates._fields)),
    )
