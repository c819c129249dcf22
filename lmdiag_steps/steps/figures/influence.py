"""Index plots of the deletion measures, and all of them side by side for the most influential cases."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import fdtri

from lmdiag_steps.plots import influence as plots
from lmdiag_steps.plots import style
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats import influence
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import half_normal_quantiles, in_order
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.steps.figures.sketch import Sketch, ranked
from lmdiag_steps.verdicts.flags import influence_limits, leverage_limit

_LISTED_CASES = 50
_LISTED_COEFFICIENTS = 7
_RANKING_CASES = 500


def draw(sketch: Sketch, measures: Mapping[str, Floats]) -> None:
    if sketch.nothing_to_draw("influence", "Influence"):
        return
    fit, names = sketch.fit, sketch.coefficient_names
    limits = influence_limits(sketch.subject)._asdict()
    cook = sketch.by_row(measures["cooks_d"], "Cook's distance")
    usual = {"4 / (n − k)": 4 / fit.df_residual, "1": 1.0, "median of F": float(fdtri(fit.k, fit.df_residual, 0.5))}
    png = plots.influence(
        cook,
        half_normal_quantiles(in_order(measures["cooks_d"])),
        sketch.by_row(measures["dffits"], "DFFITS"),
        sketch.by_row(measures["covratio"], "COVRATIO", centre=1),
        limits,
        usual,
        sketch.exact_note,
    )
    sketch.save("influence", png)

    def scaled(position: int) -> Cloud:
        values = influence.dfbetas(fit, slice(position, position + 1))[:, 0]
        return sketch.by_row(values, "DFBETAS (standard errors)", title=names[position])

    def change(position: int) -> tuple[Cloud, float, float]:
        values = -influence.dfbeta(fit, slice(position, position + 1))[:, 0]
        cloud = sketch.by_row(values, "Change in the coefficient", title=names[position])
        return cloud, fit.coefficients[position], fit.sigma * fit.unscaled_errors[position]

    order = ranked_coefficients(sketch, range(fit.k))
    sketch.pages("dfbetas", order, lambda some, page: plots.dfbetas(map(scaled, some), limits["dfbetas"], page))
    focus = ranked_coefficients(sketch, sketch.focus_positions)
    sketch.pages("focus_change", focus, lambda some, page: plots.focus_changes(map(change, some), page))
    _every_measure(sketch, measures, limits)


def _every_measure(sketch: Sketch, measures: Mapping[str, Floats], limits: Mapping[str, float]) -> None:
    fit = sketch.fit
    cases = np.arange(fit.n)
    if fit.n > _LISTED_CASES:
        cases = largest(np.where(fit.hat == 1, np.inf, measures["cooks_d"]), style.LINES_A_PAGE)
    positions = ranked_coefficients(sketch, range(fit.k), _LISTED_COEFFICIENTS)[:_LISTED_COEFFICIENTS]
    scaled = influence.dfbetas(fit, np.array(positions, np.intp), cases).T
    columns = [
        *(
            plots.Measure(sketch.coefficient_names[position], values, 0, limits["dfbetas"])
            for position, values in zip(positions, scaled, strict=True)
        ),
        plots.Measure("DFFITS", measures["dffits"][cases], 0, limits["dffits"]),
        plots.Measure("COVRATIO", measures["covratio"][cases], 1, limits["covratio"]),
        plots.Measure("Cook's D", measures["cooks_d"][cases], 0, limits["cooks_d"]),
        plots.Measure("Leverage", fit.hat[cases], 0, leverage_limit(sketch.subject)),
    ]
    names = [sketch.subject.case_name(case) for case in cases.tolist()]
    sketch.save("measures", plots.every_measure(names, columns, fit.n))


def ranked_coefficients(sketch: Sketch, positions: Sequence[int], room: int = style.PANELS_A_PAGE) -> list[int]:
    """The worst are those that one case moves most."""
    if len(positions) <= room:
        return list(positions)
    cases = largest(influence.cooks_distance(sketch.fit), _RANKING_CASES)
    moved = np.fmax.reduce(np.abs(influence.dfbetas(sketch.fit, rows=cases)), axis=0, initial=0)
    return ranked(positions, set(sketch.focus_positions).__contains__, lambda position: moved[position], room)
