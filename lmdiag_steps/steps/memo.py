"""What a worker keeps between jobs, so that a model's steps share one design and one Q."""

import gc
import threading
from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")

_BUDGET_BYTES = 200_000_000
_MOST_ENTRIES = 64
_entries: dict[Hashable, tuple[Any, int]] = {}
_lock = threading.RLock()  # a large model's steps share a worker


def remember(key: Hashable, size: int, build: Callable[[], Value], keep: Collection[Hashable] = ()) -> Value:
    """Keys are cache keys, so an entry is never stale. The new entry and those in `keep` may pass the budget."""
    with _lock:
        if key in _entries:
            _entries[key] = _entries.pop(key)
        else:
            make_room(size, keep)
            _entries[key] = build(), size
        return _entries[key][0]


def make_room(size: int, keep: Collection[Hashable]) -> None:
    """The entries that were used longest ago go first."""
    with _lock:
        before = held = size + sum(held for _, held in _entries.values())
        for key in [key for key in _entries if key not in keep]:
            if held > _BUDGET_BYTES or len(_entries) > _MOST_ENTRIES:
                held -= _entries.pop(key)[1]
    if before - held > _BUDGET_BYTES // 2:
        gc.collect()  # a finished step's objects refer to each other, and so would keep its fit


def forget() -> None:
    _entries.clear()
