"""The fitted mean along each predictor's column, with the other columns held at typical values."""

from dataclasses import replace

import numpy as np

from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.data.values import date_texts, entries
from lmdiag_steps.language.nodes import names_in, quote_name
from lmdiag_steps.language.syntax import parse_expression
from lmdiag_steps.plots import relations as plots
from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.distribution import in_order
from lmdiag_steps.stats.loess import Curve
from lmdiag_steps.stats.prediction import mean_curve
from lmdiag_steps.stats.sampling import sorted_sample
from lmdiag_steps.steps.exploring.scene import Scene, part_of
from lmdiag_steps.steps.output import texts
from lmdiag_steps.verdicts.phrases import listed

_GRID = 60


def write(scene: Scene) -> None:
    design, sources = scene.design, list(scene.strengths)
    if not sources:
        return
    held = {name: _typical(design.variable(name), _is_used_as_levels(scene, name)) for name in design.sources}
    names = scene.leading(sources, style.PANELS_A_PAGE * style.PAGES)
    found = {name: _effect(scene, name, held) for name in names}
    curves = [curve for curve, _ in found.values()]
    x, fit, error, margin = np.concatenate([[c.x, c.fit, c.std_error, c.margin] for c in curves], axis=1)
    levels = [_level(held[name], at) for name, (curve, _) in found.items() for at in curve.x]
    scene.out.table(
        "effects",
        {"predictor": texts(name for name, (curve, _) in found.items() for _ in curve.x), "level": texts(levels)}
        | {"x": np.where([level is None for level in levels], x, np.nan), "fit": fit, "std_error": error}
        | {"conf_low": fit - margin, "conf_high": fit + margin},
    )
    in_response = names_in(parse_expression(design.response))
    others = [name for name in held if name in sources or name not in in_response]
    typical = [f"{name} = {_words(held[name])}" for name in others] if len(others) > 1 else []
    if values := listed(typical, 12):
        scene.note(
            "effects", f"Each fitted curve holds the other columns at their median or commonest level: {values}."
        )
    if scene.fit.k < len(design.names):
        scene.note("effects", "Some coefficients are aliased, so a curve may show what the data cannot tell apart.")

    def effect(name: str) -> tuple[Cloud, bool]:
        curve, is_discrete = found[name]
        x = scene.predictors[name].jittered()
        if _is_logged(scene, name) and not is_discrete:
            x = Axis.logarithmic(scene.predictors[name].axis.values, x.label)
            curve = replace(curve, x=np.log10(curve.x))
        return Cloud(x, scene.observed, curve=curve, title=name), is_discrete

    if scene.draws:
        part = part_of(names, sources)
        scene.pages("effects", names, lambda some, _: plots.effects(map(effect, some), listed(typical, 4), part))


def _is_used_as_levels(scene: Scene, name: str) -> bool:
    return {term.kind for term in scene.design.terms if term.sources == (name,)} == {"factor"}


def _typical(column: Column, as_levels: bool) -> Column:
    """Always a value that occurs, since a formula may treat the numbers as levels."""
    if isinstance(column, Factor):
        counts = np.bincount(column.codes[column.codes >= 0])
        return replace(column, codes=np.array([counts.argmax() if len(counts) else -1], np.int32))
    ordered = in_order(column.values)
    if as_levels and len(ordered):
        values, counts = np.unique(ordered, return_counts=True)
        return replace(column, values=values[[counts.argmax()]])
    return replace(column, values=np.array([ordered[(len(ordered) - 1) // 2] if len(ordered) else np.nan]))


def _effect(scene: Scene, name: str, held: dict[str, Column]) -> tuple[Curve, bool]:
    """The curve, and whether it exists only at separate values."""

    def along(column: Column) -> Curve:
        return mean_curve(scene.fit, entries(column).astype(float), *scene.design.matrix_at(held | {name: column}))

    column = scene.design.variable(name)
    if isinstance(column, Factor):
        return along(replace(column, codes=np.unique(column.codes[column.codes >= 0]))), True
    observed = np.unique(sorted_sample(column.values))
    if len(observed) > 2:
        curve = along(Numbers(_grid(scene, name, observed)))
        if np.isnan(curve.fit).mean() < 0.5:
            return curve, False
    return along(Numbers(observed[:: len(observed) // (2 * _GRID) + 1])), True


def _is_logged(scene: Scene, name: str) -> bool:
    """Whether the model sees a column only through its log."""
    logs = tuple(f"{log}({quote_name(name)})" for log in ("log", "log2", "log10"))
    terms = (term for term in scene.design.terms if name in term.sources)
    is_positive = scene.predictors[name].axis.values.min() > 0
    return bool(is_positive) and all(any(log in term.name for log in logs) for term in terms)


def _grid(scene: Scene, name: str, observed: Floats) -> Floats:
    """Even along the axis, with more points where the data crowd, since a curve can turn quickly there."""
    axis = scene.predictors[name].axis
    if _is_logged(scene, name):
        return np.geomspace(axis.values.min(), axis.values.max(), _GRID)
    crowded = np.quantile(observed, np.linspace(0, 1, _GRID // 3)).clip(*axis.extent)
    return np.union1d(np.linspace(*axis.extent, _GRID), crowded)


def _level(column: Column, code: float) -> str | None:
    return column.levels[int(code)] if isinstance(column, Factor) and code >= 0 else None


def _words(held: Column) -> str:
    value = entries(held)[0]
    if isinstance(held, Factor) or np.isnan(value):
        return _level(held, value) or "NA"
    return date_texts(held.values)[0] if held.is_date else text.number(value, 4)
