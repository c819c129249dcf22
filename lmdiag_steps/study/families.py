"""Expand `for_each` and `by` into ordinary models."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.formula import narrow_dot
from lmdiag_steps.language.syntax import quote_name, quote_text
from lmdiag_steps.study.names import distinct_slugs

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")

GroupFinder = Callable[[str, list[str], str | None], list[tuple[str, ...]]]
"""From a dataset's name, some of its columns and a subset, to the combinations of levels that occur."""


@dataclass(frozen=True)
class Origin:
    """The block of the study file that a model comes from."""

    block: str
    choices: dict[str, str] = field(default_factory=dict)
    """A family member's value of each `for_each` and `by` key."""


def members(name: str, block: dict[str, Any], find_groups: GroupFinder) -> Iterator[tuple[str, Origin, dict[str, Any]]]:
    """Each model of a block, which is the block itself unless it is a family."""
    settings = dict(block)
    for_each = settings.pop("for_each", {})
    for variable in for_each:
        if f"{{{variable}}}" not in repr(settings):
            raise Mistake(f"{{{variable}}} stands nowhere in this model, so its members would be equal.", ("for_each",))
    for filled_in, values in _combinations(for_each, "for_each"):
        filled = _fill(settings, values)
        if by := filled.pop("by", None) or {}:
            # A column that splits the rows is constant in each member.
            with suppress(Mistake):  # a broken formula is reported with its model, and stops no other
                filled["formula"] = narrow_dot(filled.get("formula", ""), by)
        if isinstance(by, dict):
            groups = _combinations(by, "by")
        else:
            groups = _named(by, find_groups(filled["dataset"], by, filled.get("subset")))
        for grouped, levels in groups:
            conditions = [f"{quote_name(column)} == {_literal(level)}" for column, level in levels.items()]
            if conditions and filled.get("subset"):
                conditions.insert(0, f"({filled['subset'].strip()})")
            member = filled | {"subset": " & ".join(conditions)} if conditions else filled
            yield ".".join([name, *filled_in, *grouped]), Origin(name, values | levels), member


def _combinations(axes: dict[str, list[str]], key: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    for axis, values in axes.items():
        if not values or len(set(values)) < len(values):
            raise Mistake("list at least one value, and each only once.", (key, axis))
    if (size := math.prod(map(len, axes.values()))) > limits.MODELS:
        raise Mistake(f"this makes {size:,} models, and a study may have at most {limits.MODELS:,}.", (key,))
    return _named(list(axes), list(itertools.product(*axes.values())))


def _named(axes: list[str], combinations: list[tuple[str, ...]]) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Each combination as the parts of a member's name, and as values by axis."""
    slugs = [distinct_slugs(set(values)) for values in zip(*combinations, strict=True)]
    for chosen in combinations:
        yield [named[value] for named, value in zip(slugs, chosen, strict=True)], dict(zip(axes, chosen, strict=True))


def _fill(value: Any, values: dict[str, str], key: str = "") -> Any:
    def replacement(match: re.Match[str]) -> str:
        if match[1] not in values:
            raise Mistake(f"{match[0]} is not a key of `for_each`.{suggestion(match[1], values)}", (key,))
        return values[match[1]]

    if isinstance(value, dict):
        return {name: _fill(inner, values, key or name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_fill(inner, values, key) for inner in value]
    return _PLACEHOLDER.sub(replacement, value) if values and isinstance(value, str) else value


def _literal(level: str) -> str:
    return level if _NUMBER.fullmatch(level) or level in ("TRUE", "FALSE") else quote_text(level)
