"""R's operators, with its rules for missing values."""

import numpy as np

from lmdiag_steps import limits
from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.data.values import (
    Value,
    alphabetical,
    by_level,
    check_sizes,
    computed,
    levels_named,
    logical,
    missing,
    numbers_like,
    raise_doubt,
    with_levels,
)
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import Chain, Node, Number, brief
from lmdiag_steps.stats.blocks import Floats

_ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def unary(node: Node, operator: str, operand: Value) -> Value:
    if operator == "!":
        truth = operand.truth()
        return computed(node, logical(truth == 0, truth < 0), operand)
    return computed(node, Numbers(-operand.numbers() if operator == "-" else operand.numbers()), operand)


def binary(node: Node, operator: str, left: Value, right: Value) -> Value:
    if operator == ":":
        return Value(node, _sequence(node, left, right), constant=True)
    if operator == "%in%":
        return Value(node, _is_among(left, right), left.constant)
    check_sizes(left, right)
    column: Column
    if operator in _ARITHMETIC:
        column = _arithmetic(operator, left, right)
    elif operator in _COMPARISONS:
        a, b = _comparable(left, right, ranking=operator not in ("==", "!="))
        column = logical(_COMPARISONS[operator](a, b), np.isnan(a) | np.isnan(b))
    else:
        # One operand can settle the result even when the other is missing.
        settles, p, q = int(operator == "|"), left.truth(), right.truth()
        settled = (p == settles) | (q == settles)
        column = logical(settled == settles, ~settled & ((p < 0) | (q < 0)))
    return computed(node, column, left, right)


def _arithmetic(operator: str, left: Value, right: Value) -> Numbers:
    if operator == "-" and left.is_date and right.constant and right.is_text:
        return Numbers(left.numbers() - numbers_like(right, left))
    a, b = left.numbers(), right.numbers()
    is_date = left.is_date != right.is_date and (operator == "+" or (operator == "-" and left.is_date))
    # numpy squares exactly, and much faster, when the exponent is a plain number.
    return Numbers(a ** float(b[0]) if operator == "^" and b.size == 1 else _ARITHMETIC[operator](a, b), is_date)


def _comparable(left: Value, right: Value, ranking: bool) -> tuple[Floats, Floats]:
    """Numbers that compare as the two values do."""
    if _leads(right) > _leads(left):
        b, a = _comparable(right, left, ranking)
        return a, b
    if ranking:
        raise_doubt(left.column, right.column)
    _refuse_unquoted_date(left, right.node)
    owner = left.column
    if isinstance(owner, Numbers) or (owner.logical and not right.is_text):
        return numbers_like(left, right), numbers_like(right, left)
    if not left.constant and not right.constant and isinstance(right.column, Numbers):
        return numbers_like(left, right), right.column.values
    if ranking and not owner.ordered:
        raise Mistake(f"{left} holds categories without an order. Use == or %in%, or declare it under ordered.")
    if right.constant and not left.constant:
        other_levels = levels_named(right, left)
    elif ranking and tuple(right.factor().levels) != tuple(owner.levels):
        raise Mistake(f"{left} and {right} have different levels, so neither can be called the greater.")
    else:
        levels = owner.levels if ranking else alphabetical([*owner.levels, *right.factor().levels])
        owner, other_levels = with_levels(owner, levels), with_levels(right.factor(), levels)
    ranks = np.arange(len(owner.levels), dtype=float)
    return by_level(owner, ranks), by_level(other_levels, ranks)


def _leads(value: Value) -> tuple[bool, bool]:
    """A column decides how a constant is read, and text how anything else is."""
    return not value.constant, value.is_text


def _refuse_unquoted_date(date: Value, other: Node) -> None:
    match other:
        case Chain(Number(year), (("-" | "/", Number()), ("-" | "/", Number()))) if date.is_date:
            raise Mistake(f'{brief(other)} is arithmetic. Put a date in quotes, as in "{max(year, 1900):.0f}-01-31".')
        case Number(year) if date.is_date and 1900 <= year <= 2100:
            raise Mistake(f'{date} holds dates, not years. Compare it with a date, such as "{year:.0f}-01-01".')


def _is_among(left: Value, right: Value) -> Factor:
    a, b = _comparable(left, right, ranking=False)
    found = np.isin(a, b)
    if missing(right.column).any():
        found |= np.isnan(a)
    return logical(found)


def _sequence(node: Node, left: Value, right: Value) -> Numbers:
    if not all(end.constant and end.size == 1 for end in (left, right)):
        raise Mistake(
            f"Inside a function, : makes a range such as 1:3, so {brief(node)} has no meaning. Multiply with *."
        )
    start, stop = float(left.numbers()[0]), float(right.numbers()[0])
    if not abs(stop - start) < limits.EXPRESSION_LENGTH:
        raise Mistake(f"{brief(node)} must have at most {limits.EXPRESSION_LENGTH:,} values. Compare with >= and <=.")
    return Numbers(start + np.copysign(np.arange(int(abs(stop - start) + 1e-10) + 1), stop - start))
