"""Turn pydantic's errors into short mistakes, one for each entry that is wrong."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from lmdiag_steps.errors import Key, Mistake, raise_all, suggestion

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "dict_type": "a block of keys",
    "model_type": "a block of keys",
    "list_type": "a list, such as [a, b]",
    "string_type": "a single value",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "float_type": "a number",
    "float_parsing": "a number",
    "int_parsing": "a whole number",
}


def validated(model: type[Model], content: Any, key: Key = ()) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems: dict[Key, Mistake] = {}
        misspelt = {details["loc"][:-1] for details in error.errors() if details["type"] == "extra_forbidden"}
        for details in error.errors():
            if details["type"] != "missing" or details["loc"][:-1] not in misspelt:
                where = _key_of(details, content)
                problems.setdefault(where, Mistake(_explain(details, model, where), key + where))
        # Each branch of a union reports; the one that got furthest is the one that the user meant.
        around = {where[:n] for where in problems for n in range(len(where))}
        raise_all([mistake for where, mistake in problems.items() if where not in around])
        raise


def _key_of(details: ErrorDetails, content: Any) -> Key:
    """The error's location without the names that pydantic gives to a union's branches."""
    key: list[str | int] = []
    for part in details["loc"]:
        if (isinstance(content, dict) and part in content) or (isinstance(content, list) and isinstance(part, int)):
            key.append(part)
            content = content[part]  # type: ignore[index]
    return (*key, details["loc"][-1]) if details["type"] == "missing" else tuple(key)


def _explain(details: ErrorDetails, model: type[BaseModel], key: Key) -> str:
    kind, given = details["type"], details["input"]
    if kind == "extra_forbidden":
        if given is None and str(key[-1]).count(")") > str(key[-1]).count("("):
            return "a comma inside { } ends the value before it. Put the whole value in quotes."
        return f"unknown key '{key[-1]}'.{suggestion(str(key[-1]), _keys_at(model, key[:-1]))}"
    if kind == "missing":
        return "this key is required."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", details["ctx"]["expected"])
        return f"'{given}' is not one of {', '.join(choices)}."
    if given is None:
        return "this key has no value. Give it one, or remove it."
    if kind in _EXPECTED:
        found = "a block of keys" if isinstance(given, dict) else "a list" if isinstance(given, list) else f"'{given}'"
        return f"expected {_EXPECTED[kind]}, but found {found}."
    message = details["msg"].removeprefix("Value error, ").replace(" after validation", "")
    return re.sub("^(Input|Dictionary|List|String|Value) should", "should", message).rstrip(".") + "."


def _keys_at(model: type[BaseModel], key: Key) -> list[str]:
    parts = list(key)
    while parts:
        annotation = model.model_fields[str(parts.pop(0))].annotation
        model, depth = next(_blocks_in(annotation), (model, len(parts)))
        parts = parts[depth:]
    return list(model.model_fields)


def _blocks_in(annotation: Any, depth: int = 0) -> Iterator[tuple[type[BaseModel], int]]:
    """The blocks inside a type, each with the number of lists and mappings around it."""
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation, depth
    for inner in get_args(annotation):
        yield from _blocks_in(inner, depth + (getattr(annotation, "__origin__", None) in (dict, list)))
