"""Outliers and high-leverage cases, and where they lie among the variables."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from lmdiag_steps.plots import cases as plots
from lmdiag_steps.plots import style
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import half_normal_quantiles, in_order
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.steps.figures.sketch import Sketch
from lmdiag_steps.verdicts.flags import leverage_limit, outlier_limit

_MOST_MARKED = 400  # more would hide the other cases


def draw_outliers(sketch: Sketch, flagged: NDArray[np.bool_]) -> None:
    if sketch.nothing_to_draw("outliers", "Outliers"):
        return
    fit, alpha = sketch.fit, sketch.subject.spec.thresholds.alpha
    tested = np.count_nonzero(~np.isnan(fit.studentized)) or 1
    limit, family_limit = outlier_limit(sketch.subject), -stdtrit(fit.df_residual - 1 or np.nan, alpha / 2 / tested)
    by_row = sketch.by_row(fit.studentized, "Studentized residual", include=[-limit, limit])
    by_fitted = Cloud(sketch.fitted.axis, by_row.y, by_row.named)
    sketch.save("outliers", plots.outliers(by_fitted, by_row, limit, family_limit, alpha))
    _pairs(sketch, flagged, np.abs(fit.studentized), "outliers")


def draw_leverage(sketch: Sketch, flagged: NDArray[np.bool_]) -> None:
    hat, limit = sketch.fit.hat, leverage_limit(sketch.subject)
    by_row = sketch.by_row(hat, "Leverage", include=[min(limit, 1)])
    sketch.save("leverage", plots.leverage(by_row, half_normal_quantiles(in_order(hat)), limit))
    _pairs(sketch, flagged, hat, "high-leverage cases")


def _pairs(sketch: Sketch, flagged: NDArray[np.bool_], extremeness: Floats, kind: str) -> None:
    room = style.PAIRS_VARIABLES - 1
    if names := sketch.variables(flagged, room)[:room]:
        variables = [*(sketch.predictors[name].jittered() for name in names), sketch.observed]
        cases = np.flatnonzero(flagged)
        worst = cases[largest(extremeness[cases], _MOST_MARKED)]
        named = {case: sketch.subject.case_name(case) for case in worst[: style.CASE_LABELS].tolist()}
        sketch.save("pairs", plots.pairs(variables, worst, len(cases), named, kind))
