"""Join a grid's batches, and say what they show."""

from collections.abc import Sequence
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.grid import notes
from lmdiag_steps.grid.choices import Choice, choices
from lmdiag_steps.grid.summary import Curve, Shares, Shift, curves, first_of_its_kind
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.inputs import GridInputs
from lmdiag_steps.steps.output import Columns, Output

_MOST_OPTIONS = 40
_TYPES = {float: pa.float64(), int: pa.int64(), bool: pa.bool_()}


def run(inputs: GridInputs, out: Output) -> None:
    spec, axes = inputs.model.spec, choices(inputs.grid)
    alpha = spec.thresholds.alpha
    table = pa.concat_tables(read_table(folder / "specifications.parquet") for folder in inputs.batches)
    out.table("specifications", table.combine_chunks())

    is_first = first_of_its_kind(table)
    # A list has one axis, its names, and that is no choice to weigh against others.
    found = [(curve, [] if inputs.grid.specifications else curve.shifts(axes)) for curve in curves(table, is_first)]
    about: dict[str, Any] = {"term": str, "scale": str}
    shares = [_summary_row(curve, among, alpha) for curve, _ in found for among in ("all", "sound")]
    reference = {"reference_estimate": float, "reference_p_value": float, "reference_changes": int, "meaning": str}
    out.table(
        "summary", _columns(about | {"among": str, "reference": int} | get_type_hints(Shares) | reference, shares)
    )
    moves = [(curve.term, curve.scale, *shift) for curve, shifts in found for shift in shifts]
    out.table("choices", _columns(about | get_type_hints(Shift), moves))

    shown = found[: notes.MOST_CURVES]
    said = [notes.about_curve(curve, alpha) for curve, _ in shown]
    if len(found) > len(shown):
        message = (
            f"Only the first {len(shown)} of {len(found):,} coefficients and scales are shown. summary.parquet has all."
        )
        said.append(notes.Note("estimate", None, message))
    declared_n = Context(inputs.model).read("base/fit/summary", ["n"])["n"][0].as_py()
    said += notes.about_grid(table, is_first, inputs.grid.rows, declared_n, alpha)
    out.table("notes", _columns(get_type_hints(notes.Note), said))
    if spec.figures != "none":
        _draw(out, [(curve, shifts) for curve, shifts in shown if curve.is_first.sum() > 1], axes, alpha)


def _summary_row(curve: Curve, among: str, alpha: float) -> tuple:
    at = curve.reference
    reference = float(curve.estimate[at]), float(curve.p_value[at]), int(curve.changes[at]), curve.meaning
    return curve.term, curve.scale, among, int(curve.number[at]) + 1, *curve.shares(alpha, among == "sound"), *reference


def _columns(types: dict[str, Any], rows: Sequence[tuple]) -> Columns:
    return {
        name: to_arrow([row[position] for row in rows], _TYPES.get(hint, pa.string()))
        for position, (name, hint) in enumerate(types.items())
    }


def _draw(out: Output, shown: Sequence[tuple[Curve, list[Shift]]], axes: Sequence[Choice], alpha: float) -> None:
    from lmdiag_steps.plots.specification_curve import Estimates, Option, choice_bars, specification_curve

    for position, (curve, shifts) in enumerate(shown, 1):
        rows = curve.is_first.copy()
        rows[curve.reference] = True
        estimates = Estimates(
            curve.estimate[rows],
            curve.conf_low[rows],
            curve.conf_high[rows],
            curve.status[rows],
            curve.p_value[rows] < alpha,
            (curve.drops_rows | np.isnan(curve.p_value))[rows],
            int(rows[: curve.reference].sum()),
            curve.reference_name,
        )
        rank = {shift.choice: place for place, shift in enumerate(shifts)}
        options = []
        for axis in sorted(axes, key=lambda axis: rank.get(axis.column, len(rank))):
            taken = axis.taken(curve.number[rows])
            if len(used := np.unique(taken)) > 1:
                named = [(name, at) for at in used[:_MOST_OPTIONS] if (name := _option_name(axis, axis.options[at]))]
                options += [Option(axis.column, name, taken == at) for name, at in named]
        title, label = f"Specification curve: {notes.title(curve)}", f"{curve.term}, with 95% interval"
        out.figure(f"curve_{position}", specification_curve(title, label, estimates, options[:_MOST_OPTIONS]))
    bars = [
        (notes.title(curve), [notes.choice_name(s.choice) for s in shifts], [s.shift for s in shifts])
        for curve, shifts in shown
        if len(shifts) > 1
    ]
    if bars:
        out.figure("shifts", choice_bars("Which choice moves the estimate", "Mean change in the estimate", bars))


def _option_name(axis: Choice, option: str | bool) -> str | None:
    kind, _, name = axis.column.partition(":")
    if kind == "covariates":
        return f"+ {name}" if option else None
    return str(option) if kind == "name" else f"{name or kind}: {option}"
