"""Which study a results folder came from. Results may not say, as they are the same wherever they are made."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.workflow.studies import open_study

_NOTE = "origin.json"


def note_origin(study: Study, overrides: dict[str, Any], cache: Path) -> None:
    """Paths near the working directory are kept relative, so that the project may move."""
    if not study.source.places:
        return  # it is a block of another workflow's settings, and has no file of its own
    here = Path.cwd()
    files = [Path(os.path.relpath(file)) if file.is_relative_to(here.parent) else file for file in study.source.files]
    note = {"output": study.output.as_posix(), "files": [file.as_posix() for file in files], "overrides": overrides}
    (cache / _NOTE).write_text(json.dumps(note), encoding="utf-8")


def find_study(results: Path, name: str) -> Study | None:
    """The study that the cache names for these results, or else one of their name nearby."""
    results = results.resolve()
    for folder in (Path.cwd(), *results.parents):
        for path in sorted(folder.glob(f".lmdiag/*/{_NOTE}"), key=lambda path: -path.stat().st_mtime_ns):
            with suppress(ValueError, KeyError):
                note = json.loads(path.read_bytes())
                files = [Path(os.path.normpath(folder / file)) for file in note["files"]]
                if (folder / note["output"]).resolve() == results and all(file.is_file() for file in files):
                    return open_study(files, note["overrides"])
    for folder in (*results.parents[:2], Path.cwd()):
        for file in (f"{stem}.{suffix}" for stem in (name, "study", "configs/study") for suffix in ("yaml", "yml")):
            with suppress(Mistake):
                if (study := open_study([folder / file])).name == name:
                    return study
    return None
