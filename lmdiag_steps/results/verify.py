"""Whether results are whole, and still those of a study and its data."""

from pathlib import Path
from typing import Any

from lmdiag_steps.digests import file_digest, library_versions
from lmdiag_steps.results.manifest import Manifest
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.study.source import shown
from lmdiag_steps.study.thresholds import Thresholds

_MOST_LINES = 20


def verify_results(folder: Path, manifest: Manifest, study: Study | None) -> tuple[bool, list[str]]:
    """Whether nothing was found wrong, and an account of what was checked."""
    faults = damaged_files(folder, manifest)
    lines = _account(faults, f"Whole: all {len(manifest.artifacts):,} files are as they were written.", "Not whole:")
    if study is None:
        lines.append("Not checked: whether the study or its data have changed. Name the study's file with --study.")
    else:
        name = ", ".join(str(shown(file)) for file in study.source.files)
        stale = _changed_settings(_with_defaults(manifest.study), study.as_data()) + _changed_data(manifest, study)
        lines += _account(stale, f"Current: they match {name} and its data.", f"Out of date against {name}:")
        faults += stale
    now = library_versions()
    if other := [
        f"{name} {old} (now {now[name]})" for name, old in manifest.versions.items() if now.get(name, old) != old
    ]:
        lines.append(f"Note: made with {', '.join(other)}. A new run may differ in its last digits.")
    return not faults, [*lines, "Run the study again."] if faults else lines


def damaged_files(folder: Path, manifest: Manifest) -> list[str]:
    return [
        f"{name} {'is missing' if found is None else 'has changed'}"
        for name, digest in manifest.artifacts.items()
        if (found := file_digest(folder / name)) != digest
    ]


def _account(faults: list[str], if_none: str, heading: str) -> list[str]:
    more = [f"and {len(faults) - _MOST_LINES:,} more"] if len(faults) > _MOST_LINES else []
    return [heading, *(f"  {line}" for line in faults[:_MOST_LINES] + more)] if faults else [if_none]


def _with_defaults(stored: dict[str, Any]) -> dict[str, Any]:
    """A threshold that came with a later release than the results is no change of the study, unless it is set."""
    defaults = Thresholds().model_dump(mode="json")
    models = {name: model | {"thresholds": defaults | model["thresholds"]} for name, model in stored["models"].items()}
    return stored | {"models": models}


def _changed_settings(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{key} has changed"]
    changes = []
    for name in old | new:
        inner = f"{key}.{name}" if key else name
        if name in old and name in new:
            changes += _changed_settings(old[name], new[name], inner)
        else:
            changes.append(f"{inner} was {'added' if name in new else 'removed'}")
    return changes


def _changed_data(manifest: Manifest, study: Study) -> list[str]:
    return [
        f"{shown(file)} {'cannot be read' if found is None else 'has changed'}"
        for name, file in study.data_files.items()
        if name in manifest.data and (found := file_digest(file)) != manifest.data[name]
    ]
