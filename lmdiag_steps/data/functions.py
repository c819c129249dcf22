"""The functions of the expression language, by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from lmdiag_steps.data import bases, categories
from lmdiag_steps.data.arguments import Arguments
from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.data.values import (
    Value,
    alphabetical,
    check_sizes,
    computed,
    logical,
    missing,
    with_levels,
)
from lmdiag_steps.language.signatures import BASES


def _each_number(function: np.ufunc) -> Callable[[Arguments], Value]:
    return lambda arguments: computed(arguments.call, Numbers(function(arguments.x.numbers())), arguments.x)


def _log(arguments: Arguments) -> Value:
    if (base := arguments.named.get("base")) is None:
        return _each_number(np.log)(arguments)
    check_sizes(arguments.x, base)
    if base.constant and (exact := {(2.0,): np.log2, (10.0,): np.log10}.get(tuple(base.numbers().tolist()))):
        return _each_number(exact)(arguments)
    return computed(arguments.call, Numbers(np.log(arguments.x.numbers()) / np.log(base.numbers())), arguments.x, base)


def _offset(arguments: Arguments) -> Value:
    value = arguments.named["object"]
    return replace(value, node=arguments.call, column=Numbers(value.numbers()))


def _extreme(arguments: Arguments) -> Value:
    values = arguments.listed
    check_sizes(*values)
    strict, lenient = (np.minimum, np.fmin) if arguments.call.function == "pmin" else (np.maximum, np.fmax)
    extreme = reduce(lenient if arguments.switch("na.rm", False) else strict, [value.numbers() for value in values])
    return computed(arguments.call, Numbers(extreme, values[0].is_date), *values)


def _scale(arguments: Arguments) -> Value:
    def given(name: str) -> float | None:
        if arguments.is_switch(name) or (points := arguments.points(name)) is None:
            return None
        if len(points) != 1:
            raise arguments.mistake(f"{name} must be TRUE, FALSE or one number.")
        return float(points[0])

    def centre_and_spread() -> tuple[float, float]:
        x = arguments.finite_x()
        if (centre := given("center")) is None:
            centre = float(x.mean()) if arguments.switch("center", True) else 0
        if (spread := given("scale")) is None and arguments.switch("scale", True):
            if "center" not in arguments.named and x.min() == x.max():
                raise arguments.mistake(f"{arguments.x} is constant, so it has no spread to divide by.")
            largest = np.abs(x - centre).max()
            spread = float(largest * np.sqrt((((x - centre) / largest) ** 2).sum() / max(len(x) - 1, 1)))
        return centre, 1 if spread is None else spread

    centre, spread = arguments.learn(centre_and_spread)
    return computed(arguments.call, Numbers((arguments.x.numbers() - centre) / spread), arguments.x)


def _merge(values: list[Value], join: Callable[[list[np.ndarray]], np.ndarray]) -> Column:
    """Values of several types take the most general among them, as in R: conditions, then numbers, then text."""
    typed = [value for value in values if not (value.constant and missing(value.column).all())]
    if all(isinstance(value.column, Factor) and value.column.logical for value in typed):
        codes = join([value.truth() for value in values])
        return logical(codes == 1, codes < 0)
    if not any(value.is_text for value in values):
        return Numbers(join([value.numbers() for value in values]), all(value.is_date for value in typed))
    # A column's own order of levels, and so its reference level, survives.
    inherited = next((list(v.factor().levels) for v in values if v.is_text and not v.constant), [])
    levels = alphabetical(level for value in typed for level in value.factor().levels)
    if inherited != alphabetical(inherited):
        levels = list(dict.fromkeys(inherited + levels))
    return Factor(join([with_levels(value.factor(), levels).codes for value in values]), levels)


def _combine(arguments: Arguments) -> Value:
    for value in arguments.listed:
        if not value.constant:
            hint = "For a categorical term, write factor(x)." if len(arguments.listed) == 1 else "Put text in quotes."
            raise arguments.mistake(f"c() lists constants, but {value} is a column. {hint}")
    return Value(arguments.call, _merge(arguments.listed, np.concatenate), constant=True)


def _ifelse(arguments: Arguments) -> Value:
    test, yes, no = (arguments.named[name] for name in ("test", "yes", "no"))
    check_sizes(test, yes, no)
    truth = test.truth()

    def choose(branches: list[np.ndarray]) -> np.ndarray:
        unknown = np.nan if branches[0].dtype.kind == "f" else -1
        return np.where(truth < 0, unknown, np.where(truth == 1, *branches))

    column = _merge([yes, no], choose)
    undefined = missing(column) & ~np.where(truth < 0, test.absent, np.where(truth == 1, yes.absent, no.absent))
    constant = test.constant and yes.constant and no.constant
    return Value(arguments.call, column, constant, undefined if undefined.any() else None)


FUNCTIONS: dict[str, Callable[[Arguments], Value]] = {
    **{name: _each_number(getattr(np, name)) for name in ("abs", "exp", "log10", "log1p", "log2", "sqrt")},
    **dict.fromkeys(BASES, bases.basis),
    **dict.fromkeys(("pmin", "pmax"), _extreme),
    "I": lambda arguments: replace(arguments.x, node=arguments.call),
    "is.na": lambda arguments: Value(arguments.call, logical(missing(arguments.x.column)), arguments.x.constant),
    "log": _log,
    "offset": _offset,
    "scale": _scale,
    "c": _combine,
    "ifelse": _ifelse,
    "factor": categories.factor,
    "relevel": categories.relevel,
    "cut": categories.cut,
}
