"""The declared fit and the reweighted one, side by side."""

from typing import NamedTuple

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots import wls as plots
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.distribution import in_order, normal_quantiles
from lmdiag_steps.stats.inference import Estimates
from lmdiag_steps.stats.loess import Curve
from lmdiag_steps.stats.patterns import group_means
from lmdiag_steps.steps.figures.predictors import fitted_predictor
from lmdiag_steps.steps.figures.sketch import SPREAD, Z_95, Sketch, ranked, spread_of


class Snapshot(NamedTuple):
    """What the figures need of a fit, without its Q."""

    fitted: Floats
    standardized: Floats
    kept: Ints
    estimates: Estimates


def draw(sketch: Sketch, declared: Snapshot, reweighted: Snapshot) -> None:
    if sketch.nothing_to_draw("spread", "Spread before and after reweighting"):
        return
    _spread(sketch, declared, reweighted)
    quantiles = [normal_quantiles(in_order(fit.standardized)) for fit in (declared, reweighted)]
    sketch.save("qq", plots.quantile_plots(quantiles))
    _coefficients(sketch, declared, reweighted)
    sketch.save_curves()


def _spread(sketch: Sketch, declared: Snapshot, reweighted: Snapshot) -> None:
    spreads = [spread_of(declared.standardized), spread_of(reweighted.standardized)]

    def curves(name: str | None) -> tuple[str, Axis, list[Curve | None]]:
        # Both fits are set against the declared one's fitted values, so that a place means the same rows.
        x = sketch.predictors[name] if name else fitted_predictor(declared.fitted, sketch.response, sketch.fit.y)
        if x.codes is None:
            pairs = zip(spreads, plots.FITS, strict=True)
            return x.name, x.axis, [sketch.curve("spread", x, y, f"{SPREAD}, {fit}", True) for y, fit in pairs]
        means = [group_means(y, x.codes) for y in spreads]
        margins = [Z_95 * np.sqrt(level.variance / level.counts) for level in means]
        pairs_of = zip(means, margins, strict=True)
        return x.name, x.axis, [Curve(level.groups.astype(float), level.means, margin=m) for level, m in pairs_of]

    names = [None, *sketch.variables(spreads[0], style.PANELS_A_PAGE - 1)]
    sketch.pages("spread", names, lambda some, page: plots.spread_curves(map(curves, some), SPREAD, page))


def _coefficients(sketch: Sketch, declared: Snapshot, reweighted: Snapshot) -> None:
    names = sketch.subject.names
    values = np.full((len(names), 3, 2), np.nan)
    for j, fit in enumerate((declared, reweighted)):
        values[fit.kept, :, j] = np.column_stack(
            [fit.estimates.estimate, fit.estimates.conf_low, fit.estimates.conf_high]
        )
    focus = {column for term in sketch.subject.focus for column in term.columns}

    def shift(column: int) -> float:
        estimates, lows, highs = values[column]
        return abs(estimates[1] - estimates[0]) / (highs[0] - lows[0] or np.nan)

    def interval(column: int) -> tuple[str, Floats]:
        return names[column], values[column]

    order = ranked(declared.kept.tolist(), focus.__contains__, shift)
    sketch.pages("coefficients", order, lambda some, page: plots.coefficients(map(interval, some), page))
