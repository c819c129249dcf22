"""Mistakes that a user can mend, as opposed to faults of the program."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Key = tuple[str | int, ...]


class Mistake(Exception):
    """A cause and its likely fix, in a sentence or two.

    `key` is the path to the entry of the study file that is to blame. It becomes a line number only when the
    mistake is shown, so that adding a comment to the file changes no result.
    """

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(message, key)
        self.message = message
        self.key = key

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.key))}: {self.message}" if self.key else self.message


class Mistakes(Mistake):
    """Several mistakes found in one pass, so that they can be mended in one pass."""

    def __init__(self, found: list[Mistake]) -> None:
        self.found = [single for mistake in found for single in each(mistake)]
        super().__init__("\n".join(map(str, self.found)))
        self.args = (self.found,)

    def __str__(self) -> str:
        return "\n".join(map(str, self.found))


def each(mistake: Mistake) -> list[Mistake]:
    return mistake.found if isinstance(mistake, Mistakes) else [mistake]


@contextmanager
def under(*key: str | int) -> Iterator[None]:
    """Place mistakes raised inside the block under `key`, unless they already name a top-level section."""
    try:
        yield
    except Mistake as mistake:
        placed = [m if m.key[:1] in _SECTIONS else Mistake(m.message, key + m.key) for m in each(mistake)]
        raise (placed[0] if len(placed) == 1 else Mistakes(placed)) from None


_SECTIONS = (("datasets",), ("models",), ("sensitivity",), ("gate",))


@contextmanager
def collecting(found: list[Mistake]) -> Iterator[None]:
    """Add mistakes raised inside the block to `found`, and carry on."""
    try:
        yield
    except Mistake as mistake:
        found.extend(each(mistake))


def raise_all(found: list[Mistake]) -> None:
    if found:
        raise found[0] if len(found) == 1 else Mistakes(found)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest choice, or listing the first few. It starts with a space."""
    names = list(choices)
    by_lower = {name.lower(): name for name in reversed(names)}
    if near := difflib.get_close_matches(word.lower(), by_lower, n=1):
        return f" Did you mean '{by_lower[near[0]]}'?"
    return f" Choose from: {', '.join(names[:12])}{', ...' if len(names) > 12 else ''}." if names else ""
