"""What a worker keeps between jobs, so that a model's steps share one design and one Q."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")

_BUDGET_BYTES = 400_000_000
_MOST_ENTRIES = 200
_entries: dict[Hashable, tuple[Any, int]] = {}


def remember(key: Hashable, size: int, build: Callable[[], Value]) -> Value:
    """Keys are cache keys, so an entry is never stale. One large entry is kept even if it is past the budget."""
    if key in _entries:
        _entries[key] = _entries.pop(key)
    else:
        make_room(size)
        _entries[key] = build(), size
    return _entries[key][0]


def make_room(size: int) -> None:
    held = sum(held for _, held in _entries.values())
    for key, (_, freed) in list(_entries.items()):
        if len(_entries) > _MOST_ENTRIES or (size and freed and held + size > _BUDGET_BYTES):
            held -= freed
            del _entries[key]


def forget() -> None:
    _entries.clear()
