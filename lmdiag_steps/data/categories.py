"""The functions that make factors: factor(), relevel() and cut()."""

from dataclasses import replace

import numpy as np

from lmdiag_steps import limits
from lmdiag_steps.data.arguments import Arguments
from lmdiag_steps.data.columns import Column, Factor, Numbers
from lmdiag_steps.data.values import (
    Value,
    by_level,
    levels_named,
    missing,
    to_number,
    with_levels,
    without_unused_levels,
)
from lmdiag_steps.errors import suggestion
from lmdiag_steps.language.nodes import quote_text
from lmdiag_steps.stats.blocks import Floats


def factor(arguments: Arguments) -> Value:
    given = arguments.x.factor()
    levels = arguments.learn(lambda: _levels(arguments, given))
    labels = _labels(arguments, len(levels)) or levels
    # Numbers print differently among other numbers, so new ones are matched by value.
    if isinstance(arguments.x.column, Numbers) and not arguments.x.is_date:
        by_value = {to_number(level): level for level in levels}
        given = replace(given, levels=[by_value.get(float(level), level) for level in given.levels])
    result = _labelled(with_levels(given, levels), labels, arguments.switch("ordered", given.ordered))
    return arguments.result(result)


def _levels(arguments: Arguments, given: Factor) -> list[str]:
    present = list(without_unused_levels(given).levels)
    if (option := arguments.option("levels")) is None:
        return present
    wanted = option.texts()
    if isinstance(arguments.x.column, Numbers) and not arguments.x.is_date:
        by_value = {float(level): level for level in present}
        points = zip(np.asarray(arguments.points("levels")).tolist(), wanted, strict=True)
        wanted = [by_value.get(point, text) for point, text in points]
    if len(set(wanted)) < len(wanted):
        raise arguments.mistake("a level is listed twice.")
    # Leaving a level out makes it missing, as in R. With an unknown one listed as well, it is a misspelling.
    unlisted = sorted(set(present) - set(wanted))
    if unlisted and (unknown := sorted(set(wanted) - set(given.levels))):
        raise arguments.mistake(
            f"{arguments.x} has no level {quote_text(unknown[0])}.{suggestion(unknown[0], unlisted)}"
        )
    return wanted


def _labels(arguments: Arguments, count: int) -> list[str] | None:
    if (option := arguments.option("labels")) is None:
        return None
    labels = option.texts()
    if len(labels) == 1 < count and arguments.call.function == "factor":
        return [f"{labels[0]}{number}" for number in range(1, count + 1)]
    if len(labels) != count:
        raise arguments.mistake(f"there are {count} levels but {len(labels)} labels.")
    return labels


def _labelled(coded: Factor, labels: list[str], ordered: bool) -> Factor:
    """Levels that get the same label become one."""
    return with_levels(Factor(coded.codes, labels, ordered), list(dict.fromkeys(labels)))


def relevel(arguments: Arguments) -> Value:
    x, reference = arguments.x, arguments.option("ref")
    if isinstance(x.column, Numbers):
        raise arguments.mistake(f"{x} holds numbers. Write factor({x}) in its place.")
    if x.column.ordered:
        raise arguments.mistake(f"{x} is ordered, so it has no reference level. Write factor({x}, ordered = FALSE).")
    levels = x.column.levels
    if reference is None or reference.size != 1 or missing(reference.column).any():
        raise arguments.mistake("ref must be one level.")
    if isinstance(reference.column, Numbers):
        position = float(reference.column.values[0])
        if position not in range(1, len(levels) + 1):
            raise arguments.mistake(f"a number as ref is a position, from 1 to {len(levels)}. Put a level in quotes.")
        first = int(position) - 1
    else:
        first = int(levels_named(reference, x).codes[0])
    return arguments.result(with_levels(x.column, [levels[first], *levels[:first], *levels[first + 1 :]]))


def cut(arguments: Arguments) -> Value:
    x, breaks = arguments.x.numbers(), arguments.learn(lambda: _breaks(arguments))
    right, closed = arguments.switch("right", not arguments.x.is_date), arguments.switch("include.lowest", False)
    count = len(breaks) - 1
    codes = np.searchsorted(breaks, x, side="left" if right else "right").astype(np.int32) - 1
    if closed:
        codes[x == breaks[0 if right else -1]] = 0 if right else count - 1
    codes[codes == count] = -1
    column: Column
    if arguments.is_switch("labels") and not arguments.switch("labels", True):
        column = Numbers(by_level(Factor(codes, ()), range(1, count + 1)))
    else:
        labels = _labels(arguments, count) or _intervals(arguments, breaks, right, closed)
        column = _labelled(Factor(codes, ()), labels, arguments.switch("ordered_result", False))
    # A number beyond the breaks is missing, but log(0) must not pass for one.
    undefined = (codes < 0) & ~np.isfinite(x) & ~arguments.x.absent
    return Value(arguments.call, column, arguments.x.constant, undefined if undefined.any() else None)


def _breaks(arguments: Arguments) -> Floats:
    breaks = np.sort(np.asarray(arguments.points("breaks")))
    if len(breaks) == 1:
        count, x = arguments.count("breaks", 2, limits.DESIGN_COLUMNS, least=2), arguments.finite_x()
        low, high = x.min(), x.max()
        margin = ((high - low) or abs(low) or 1) / 1000
        breaks = np.linspace(low, high, count + 1) if high > low else np.linspace(low - margin, low + margin, count + 1)
        breaks[[0, -1]] = low - margin, high + margin
    if not (breaks[1:] > breaks[:-1]).all():
        raise arguments.mistake("the breaks must all differ.")
    return breaks


def _intervals(arguments: Arguments, breaks: Floats, right: bool, closed: bool) -> list[str]:
    if arguments.x.is_date:
        return Value(arguments.call, Numbers(breaks[:-1], is_date=True)).texts()
    # R pads Inf to the width of -Inf, and the space is part of the coefficient's name.
    infinite = {np.inf: " Inf" if breaks[0] == -np.inf else "Inf", -np.inf: "-Inf"}
    least = arguments.count("dig.lab", 3, 17)
    for digits in range(least, max(least, 12) + 1):
        ends = [infinite.get(end) or f"{end + 0.0:.{digits}g}" for end in breaks.tolist()]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(breaks))]
    last = len(ends) - 2
    return [
        ("(" if right and not (closed and i == 0) else "[")
        + f"{ends[i]},{ends[i + 1]}"
        + ("]" if right or (closed and i == last) else ")")
        for i in range(last + 1)
    ]
