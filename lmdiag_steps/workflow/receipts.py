"""Receipts: the proof that a job with a given key wrote given files.

A job's receipt is its Snakemake output, and has the key in its name. So a stale job is one whose output is missing,
which Snakemake gets right whatever the timestamps, and with or without its own metadata.
"""

import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmdiag_steps.digests import file_digest
from lmdiag_steps.errors import Mistake


@dataclass
class Receipt:
    folder: str = ""
    files: dict[str, tuple[int, int, str]] = field(default_factory=dict)
    """By name: size, modification time and SHA-256."""
    errors: list[tuple[str, list[str | int]]] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path | str) -> "Receipt | None":
        try:
            with open(path, "rb") as file:  # noqa: PTH123 - a Path for each of 20,000 receipts is slow
                return cls(**json.load(file))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(vars(self)), encoding="utf-8")

    @property
    def mistakes(self) -> list[Mistake]:
        return [Mistake(message, tuple(key)) for message, key in self.errors]

    def holds(self, folder: Path) -> bool:
        """Whether its files are as they were written. A failure never holds: its cause may lie outside the key."""
        for name, (size, modified, digest) in self.files.items():
            try:
                now = os.stat(f"{folder}/{name}")  # noqa: PTH116 - as in `read`
            except OSError:
                return False
            if now.st_size != size or (now.st_mtime_ns != modified and file_digest(folder / name) != digest):
                return False
        return not self.errors


def receipt_path(cache: Path | str, rule: str, job: str, token: str) -> str:
    return f"{Path(cache).as_posix()}/{rule}/{job}@{token}.json"


def stored_tokens(cache: Path, rules: tuple[str, ...]) -> dict[tuple[str, str], list[str]]:
    """By rule and job."""
    tokens = defaultdict(list)
    for rule in rules:
        for path in sorted(path.stem for path in (cache / rule).glob("*@*.json")):
            job, _, token = path.rpartition("@")
            tokens[rule, job].append(token)
    return tokens
