"""Expand `for_each` and `by` into ordinary models."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.formula import narrow_dot
from lmdiag_steps.language.nodes import Call, Name
from lmdiag_steps.language.syntax import parse_expression, quote_name, quote_text
from lmdiag_steps.study.names import distinct_slugs

PLACEHOLDER = re.compile(r"\{(\w+)\}")
WORD = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*+\1?|[\w.{}]+|\S""")
"""A name, number, quoted text or symbol of an expression that may hold placeholders."""
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")

GroupFinder = Callable[[str, list[str], str | None], list[tuple[str, ...]]]
"""From a dataset's name, some of its columns and a subset, to the combinations of levels that occur."""


class Membership(NamedTuple):
    """What a change to one member needs to know of its family. A further member seldom alters it."""

    family: str
    templates: dict[str, Any]
    """The family's settings that hold a placeholder."""
    values: dict[str, str]
    variables: list[str]
    """The formula's words with a placeholder that are one variable in every member, and so may stand anywhere."""
    alone: dict[str, Any]
    """The block that would declare this member as a model of its own."""


@dataclass(frozen=True)
class Origin:
    """The block of the study file that a model comes from."""

    block: str
    choices: dict[str, str] = field(default_factory=dict)
    """A family member's value of each `for_each` and `by` key."""
    membership: Membership | None = None


def members(
    name: str, block: dict[str, Any], defaults: dict[str, Any], find_groups: GroupFinder
) -> Iterator[tuple[str, Origin, dict[str, Any]]]:
    """Each model of a block, which is the block itself unless it is a family. `defaults` are already merged into it."""
    settings = dict(block)
    for_each = settings.pop("for_each", {})
    for variable in for_each:
        if f"{{{variable}}}" not in repr(settings):
            raise Mistake(f"{{{variable}}} stands nowhere in this model, so its members would be equal.", ("for_each",))
    combinations = _combinations(for_each, "for_each")
    templates = {key: value for key, value in settings.items() if PLACEHOLDER.search(repr(value))} if for_each else {}
    variables = _variables(templates.get("formula", ""), for_each)
    no_family: dict[str, Any] = {key: {} for key in ("for_each", "by") if defaults.get(key)}
    for filled_in, values in combinations:
        filled = fill(settings, values)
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
            alone = {key: value for key, value in member.items() if value != defaults.get(key)} | no_family
            membership = Membership(name, templates, values, variables, alone) if values or levels else None
            yield ".".join([name, *filled_in, *grouped]), Origin(name, values | levels, membership), member


def _variables(formula: str, for_each: dict[str, list[str]]) -> list[str]:
    first = {key: values[0] for key, values in for_each.items()}
    found = []
    for word in dict.fromkeys(match[0] for match in WORD.finditer(formula)):
        choices = [{key: value} for key in PLACEHOLDER.findall(word) for value in for_each.get(key, ())]
        with suppress(Mistake):
            if choices and all(isinstance(parse_expression(fill(word, first | c)), Name | Call) for c in choices):
                found.append(word)
    return found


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


def fill(value: Any, values: dict[str, str], key: str = "") -> Any:
    def replacement(match: re.Match[str]) -> str:
        if match[1] not in values:
            raise Mistake(f"{match[0]} is not a key of `for_each`.{suggestion(match[1], values)}", (key,))
        return values[match[1]]

    if isinstance(value, dict):
        return {name: fill(inner, values, key or name) for name, inner in value.items()}
    if isinstance(value, list):
        return [fill(inner, values, key) for inner in value]
    return PLACEHOLDER.sub(replacement, value) if values and isinstance(value, str) else value


def _literal(level: str) -> str:
    return level if _NUMBER.fullmatch(level) or level in ("TRUE", "FALSE") else quote_text(level)
