"""manifest.json: what a results folder was made from, and what it holds."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmdiag_steps.errors import Mistake

FORMAT = 1
"""Goes up only when a file or column changes its meaning or goes away. Every earlier format stays readable."""

MANIFEST = "manifest.json"

_STUDY_KEYS = {"name", "datasets", "models", "sensitivity"}
_LEAVES_FOLDER = re.compile(r"^/|^\w:|\\|(^|/)\.\./")


@dataclass(frozen=True)
class Manifest:
    study: dict[str, Any]
    """With its defaults applied and its families expanded."""
    data: dict[str, str | None]
    """The SHA-256 of each dataset's file; None for one that could not be read."""
    versions: dict[str, str]
    artifacts: dict[str, str]
    """The SHA-256 of every other file, by its path in the folder."""

    def text(self) -> str:
        content = {"format": FORMAT, **vars(self), "artifacts": dict(sorted(self.artifacts.items()))}
        return json.dumps(content, indent=1) + "\n"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise Mistake(f"{folder} has no {MANIFEST}, so it is not the results folder of a finished run.")
    try:
        content = json.loads(path.read_bytes())
        require_known_format(content["format"], path)
        manifest = Manifest(**{name: dict(content[name]) for name in Manifest.__annotations__})
        if manifest.study.keys() >= _STUDY_KEYS and not any(map(_LEAVES_FOLDER.search, manifest.artifacts)):
            return manifest
    except (ValueError, KeyError, TypeError):
        pass
    raise Mistake(f"{path} is damaged. Run the study again.")


def require_known_format(found: int, path: Path, newest: int = FORMAT) -> None:
    if found > newest:
        raise Mistake(f"{path} has format {found}, and this lmdiag-steps reads up to {newest}. Upgrade lmdiag-steps.")
