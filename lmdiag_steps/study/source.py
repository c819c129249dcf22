"""Read a study file's YAML as the user typed it, remembering the line of every entry.

YAML's own typing would read the level `no` as false and `01` as 1, and keep the last of two equal keys. Here a scalar
is text unless it is null, true or false, and the study's models convert what should be a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lmdiag_steps import limits
from lmdiag_steps.errors import Key, Mistake

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS |= {spelling(word): _WORDS[word] for word in ("true", "false") for spelling in (str.upper, str.title)}
_QUOTE = (
    "Put the value in quotes if it starts with one of ! ` { [ * & % @, holds ': ', or has a comma inside [ ] or { }."
)


@dataclass
class Source:
    """The merged content of a study's files."""

    content: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, tuple[Path, int]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    def add_file(self, path: Path) -> None:
        try:
            if path.stat().st_size > limits.STUDY_BYTES:
                raise Mistake(f"{shown(path)}: a study file may have at most {limits.STUDY_BYTES:,} bytes.")
            text = path.read_bytes()
        except OSError as error:
            raise Mistake(f"{shown(path)}: cannot read the study file: {error.strerror}.") from None
        self.add_text(text, path)

    def add_text(self, text: bytes, path: Path) -> None:
        try:
            content = _Reader(text, path, self.places).read()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise Mistake(
                f"{shown(path)}:{line}: not valid YAML: {error.problem}. Indent with spaces. {_QUOTE}"
            ) from None
        except yaml.YAMLError:
            raise Mistake(f"{shown(path)}: the study file is not UTF-8 text. Save it with that encoding.") from None
        if not isinstance(content, dict):
            raise Mistake(f"{shown(path)}:1: a study file starts with keys such as `datasets:` and `models:`.")
        self.files.append(path)
        self.override(content)

    def override(self, content: dict[str, Any]) -> None:
        self.content = merged(self.content, content)

    def place(self, key: Key) -> tuple[Path, int] | None:
        """The file and line of `key`, or of the nearest entry around it."""
        return next((self.places[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.places), None)

    def describe(self, mistake: Mistake, declared: Key) -> str:
        place = self.place(declared)
        return f"{shown(place[0])}:{place[1]}: {mistake}" if place else str(mistake)


def shown(path: Path) -> Path:
    """As short as the working directory allows."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def merged(base: dict[str, Any], override: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in override.items()
    }


class _Reader:
    """Works on the parser's events, so that limits apply before anything deep or large is built."""

    def __init__(self, text: bytes, path: Path, places: dict[Key, tuple[Path, int]]) -> None:
        self.path, self.places = path, places
        self.events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.anchors: dict[str | None, tuple[Any, int]] = {}
        self.count = 0

    def read(self) -> Any:
        documents: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (document := self.value(event, ())) is not None:
                if documents:
                    raise self.mistake(event, "a study file is one YAML document. Remove the `---` above this line.")
                documents.append(document)
        self.places.setdefault((), (self.path, 1))
        return documents[0] if documents else None

    def mistake(self, event: Any, message: str) -> Mistake:
        return Mistake(f"{shown(self.path)}:{event.start_mark.line + 1}: {message}")

    def value(self, event: Any, key: Key) -> Any:
        before = self.count
        self.count += self.anchors.get(event.anchor, (None, 1))[1] if isinstance(event, yaml.AliasEvent) else 1
        if self.count > limits.STUDY_VALUES:
            raise self.mistake(event, f"a study may have at most {limits.STUDY_VALUES:,} values, aliases expanded.")
        if len(key) > limits.STUDY_DEPTH:
            raise self.mistake(event, f"a study may be nested at most {limits.STUDY_DEPTH} levels deep.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.mistake(event, f"no anchor &{event.anchor} stands above this line. {_QUOTE}")
            return self.anchors[event.anchor][0]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.mistake(event, "YAML reads a leading ! as a tag and drops it. Put the value in quotes.")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else _WORDS.get(event.value, event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.placed(item, item, (*key, i)) for i, item in enumerate(self.children())]
        else:
            value = self.mapping(key)
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before
        return value

    def children(self) -> Iterator[Any]:
        while isinstance(event := next(self.events), yaml.NodeEvent):
            yield event

    def placed(self, start: Any, event: Any, key: Key) -> Any:
        self.places[key] = self.path, start.start_mark.line + 1
        return self.value(event, key)

    def mapping(self, key: Key) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name in self.children():
            if not isinstance(name, yaml.ScalarEvent):
                raise self.mistake(name, f"a key must be plain text. {_QUOTE}")
            if name.value in entries:
                first = self.places[*key, name.value][1]
                raise self.mistake(
                    name, f"the key '{name.value}' already stands on line {first}. Rename or remove one."
                )
            entries[name.value] = self.placed(name, next(self.events), (*key, name.value))
        inherited = entries.pop("<<", [])
        for parent in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(parent, dict):
                raise Mistake(
                    f"{shown(self.path)}:{self.places[*key, '<<'][1]}: `<<` takes an alias of a block of keys."
                )
            entries = parent | entries
        return entries
