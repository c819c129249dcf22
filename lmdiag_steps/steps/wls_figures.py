"""The declared fit and the reweighted one, side by side."""

from typing import NamedTuple

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.inference import Estimates, estimates
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output


class Snapshot(NamedTuple):
    """What the figures need of a fit, without its Q."""

    fitted: Floats
    standardized: Floats
    kept: Ints
    estimates: Estimates


def snapshot(fit: LinearFit) -> Snapshot:
    return Snapshot(fit.fitted, fit.standardized, fit.kept, estimates(fit))


def draw(context: Context, out: Output, base: Snapshot) -> None:
    """`context` is that of the reweighted fit."""
    from lmdiag_steps.steps.figures import sketch, wls

    wls.draw(sketch.Sketch(context, out), base, snapshot(context.fit))
