"""A tried change as YAML that is right for the block that it goes in."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf
from typing import Any, NamedTuple

import yaml

from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.families import PLACEHOLDER, WORD, Membership, fill


class Paste(NamedTuple):
    lines: str
    where: str = ""
    """For a member of a family: sentences on where the lines go."""


def paste(changes: Mapping[str, Any], model: str, member: Membership | None) -> Paste:
    if member is None:
        return Paste(_yaml(changes))
    shared = {key: _for_family(key, value, member) for key, value in changes.items()}
    if None not in shared.values():
        where = (
            f"In the block of {member.family}, these lines change the whole family; they were tried on {model} alone."
        )
        return Paste(_yaml(shared), where)
    where = f"This does not carry over to the rest of {member.family}, so add the lines under models, as a new model."
    block = _yaml(member.alone | dict(changes)).replace("\n", "\n  ")
    return Paste(f"{_yaml({model.replace('.', '_'): None}).removesuffix(' null')}\n  {block}", where)


def _yaml(block: Mapping[str, Any]) -> str:
    def entry(key: str, value: Any) -> str:
        inline = None if isinstance(value, list | dict) else False
        return yaml.safe_dump({key: value}, allow_unicode=True, default_flow_style=inline, width=inf)

    return "".join(entry(key, value) for key, value in block.items()).rstrip()


def _for_family(key: str, value: Any, member: Membership) -> Any:
    """The setting that gives this member `value`, and the others its like. None if there is none."""
    # Weights are estimated from one member's residuals.
    if key == "weights" or (key != "formula" and key in member.templates):
        return None
    if key == "inference" or "formula" not in member.templates:
        return value
    template = _Template(member)
    if key == "formula":
        return template.changed_to(value)
    return [template.restore(term) for term in value] if template.slots <= set(member.variables) else None


class _Template:
    """A family's formula. Its slots are the words that hold a placeholder."""

    def __init__(self, member: Membership) -> None:
        self._member, self._text = member, member.templates["formula"]
        self._words = _words(self._text)
        self.slots = {word for word in self._words if PLACEHOLDER.search(word)}
        self._places = {(word, *_around(self._words, i, i + 1)) for i, word in enumerate(self._words)}
        filled = {slot: _words(fill(slot, member.values)) for slot in sorted(self.slots)}
        self._longest_first = sorted(filled.items(), key=lambda item: -len(item[1]))

    def changed_to(self, formula: str) -> str | None:
        """None unless each slot is still there, and can be told from the words around it."""
        if _words(self.restore(fill(self._text, self._member.values))) != self._words:
            return None
        restored = self.restore(formula)
        # A `.` stands for other columns in each member, so it cannot be written out.
        needed = Counter(word for word in self._words if word in self.slots or word == ".")
        lost = needed - Counter(_words(restored))
        if any(word not in self._member.variables or word not in _words(restored) for word in lost):
            return None
        try:
            return restored if _words(fill(restored, self._member.values)) == _words(formula) else None
        except Mistake:  # braces in a column's name
            return None

    def restore(self, text: str) -> str:
        """With the slots back in the place of this member's values."""
        matches = list(WORD.finditer(text))
        for start, stop, slot in reversed(list(self._found([match[0] for match in matches]))):
            text = text[: matches[start].start()] + slot + text[matches[stop - 1].end() :]
        return text

    def _found(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        start = 0
        while start < len(words):
            fits = ((slot, len(value)) for slot, value in self._longest_first if self._fits(slot, value, words, start))
            slot, length = next(fits, ("", 1))
            if slot:
                yield start, start + length, slot
            start += length

    def _fits(self, slot: str, value: list[str], words: list[str], start: int) -> bool:
        """A sum or a number, unlike a variable, means the same only in a place like its own."""
        if not value or words[start : start + len(value)] != value:
            return False
        before, after = _around(words, start, start + len(value))
        return (slot, before, after) in self._places or (slot in self._member.variables and after not in ("(", "="))


def _words(text: str) -> list[str]:
    return [match[0] for match in WORD.finditer(text)]


def _around(words: list[str], start: int, stop: int) -> tuple[str, str]:
    """The neighbours of some words. The ends of the right side count as a `+`."""
    before = words[start - 1] if start else ""
    return "+" if before == "~" else before, words[stop] if stop < len(words) else "+"
