"""The overview of a fit, and its residuals against everything else."""

import numpy as np

from lmdiag_steps.plots import residuals as plots
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.distribution import in_order, normal_quantiles
from lmdiag_steps.stats.influence import cooks_distance
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.figures.sketch import Sketch


def draw(sketch: Sketch, everything: bool) -> None:
    if sketch.nothing_to_draw("overview", "Overview"):
        return
    fit, outlying, standardized = sketch.fit, sketch.outlying, sketch.standardized
    named = sketch.named(np.abs(fit.whitened_residuals)) | sketch.exact
    raw = sketch.smoothed("overview", sketch.fitted, sketch.raw, named)
    sketch.save("overview", plots.overview(_overview(sketch, raw)))
    if everything:
        studentized = Axis(fit.studentized, "Studentized residual", include=[0])
        by_fitted = [sketch.smoothed("fitted", sketch.fitted, y, outlying) for y in (standardized, studentized)]
        by_row = Cloud(sketch.row, standardized, outlying)
        sketch.save("fitted", plots.against_fitted(raw, by_fitted[0], by_fitted[1], by_row))

        def cloud(name: str) -> Cloud:
            return sketch.smoothed("predictors", sketch.predictors[name], standardized, outlying)

        names = sketch.variables(fit.standardized)
        sketch.pages("predictors", names, lambda some, page: plots.against_predictors(map(cloud, some), page))
    sketch.save_curves()


def _overview(sketch: Sketch, raw: Cloud) -> plots.Overview:
    fit, cook = sketch.fit, sketch.by_row(cooks_distance(sketch.fit), "Cook's distance")
    hat = np.where(fit.hat == 1, np.nan, fit.hat) if sketch.exact else fit.hat
    leverage = Predictor("leverage", Axis(hat, "Leverage", include=[0]))
    odds = Axis(hat / fit.one_minus_hat, "Leverage / (1 − leverage)", include=[0])
    return plots.Overview(
        raw=raw,
        standardized=Cloud(sketch.fitted.axis, sketch.standardized, sketch.outlying),
        quantiles=normal_quantiles(in_order(fit.standardized)),
        spread=sketch.smoothed("overview", sketch.fitted, sketch.spread, sketch.outlying),
        cook=cook,
        by_leverage=sketch.smoothed("overview", leverage, sketch.standardized, dict(cook.named)),
        cook_by_leverage=Cloud(odds, cook.y, cook.named),
        k=fit.k,
        note=sketch.exact_note,
    )
