"""Run one task: call its step, and put its files in place only if all of it succeeds."""

import importlib
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lmdiag_steps.digests import file_digest
from lmdiag_steps.errors import Mistake, each, under
from lmdiag_steps.results.manifest import read_manifest
from lmdiag_steps.steps import catalog
from lmdiag_steps.steps.inputs import Inputs, ModelInputs, StudyInputs
from lmdiag_steps.steps.output import PART_SUFFIX, Output
from lmdiag_steps.workflow.receipts import Receipt
from lmdiag_steps.workflow.task import Task

Upstream = list[tuple[Receipt, tuple[str, ...]]]
"""The receipts that a job reads, each with its section of the study."""


def execute(task: Task) -> None:
    """A model's failure is recorded in its receipt, so that the other models and the summary still run."""
    upstream = [(_read(path), section) for path, section in task.upstream]
    inputs, out = task.inputs, Output(task.folder, _labels(task))
    outdated = [task.folder / name for path in task.replaces for name in (Receipt.read(path) or Receipt()).files]
    receipt = Receipt(task.folder.as_posix(), facts=out.facts)
    try:
        if isinstance(inputs, StudyInputs):
            inputs = _with_outcomes(inputs, task.folder, upstream)
            _sweep(task, upstream)
            _call(task.rule, inputs, out)
        else:
            if isinstance(inputs, ModelInputs):
                inputs = replace(inputs, files=tuple(sorted(_files_under(inputs.folder, upstream))))
            inherited = {repr(error): error for earlier, _ in upstream for error in earlier.errors}
            receipt.errors = list(inherited.values()) or _attempt(task, inputs, out)
        parts = {} if receipt.errors else out.parts
        for name, part in parts.items():
            status, digest = part.stat(), file_digest(part)
            assert digest is not None
            receipt.files[name] = status.st_size, status.st_mtime_ns, digest
        # In this order a crash at any point leaves no receipt that holds, and no file that none lists.
        for path in outdated:
            path.unlink(missing_ok=True)
        receipt.write(Path(task.receipt))
        for name, part in parts.items():
            part.replace(task.folder / name)
        for earlier in set(task.replaces) - {task.receipt}:
            Path(earlier).unlink(missing_ok=True)
    finally:
        for part in task.folder.glob(f".*{PART_SUFFIX}"):
            part.unlink()


def _read(path: str) -> Receipt:
    if (receipt := Receipt.read(path)) is None:
        raise OSError(f"{path} is damaged. Run again.")
    return receipt


def _labels(task: Task) -> dict[str, str]:
    if not isinstance(task.inputs, ModelInputs):
        return {}
    return {"model": task.inputs.model, "fit": task.inputs.fit, "step": task.rule}


def _attempt(task: Task, inputs: Inputs, out: Output) -> list[tuple[str, list[str | int]]]:
    try:
        with under(*task.section):
            _call(task.rule, inputs, out)
    except Mistake as mistake:
        return [(found.message, list(found.key)) for found in each(mistake)]
    except OSError:
        raise  # such as a full disk, which would stop the summary too
    except MemoryError:
        return [
            (f"the {task.rule} step ran out of memory. Use fewer rows or terms, or more memory.", list(task.section))
        ]
    except Exception as error:
        out.facts["traceback"] = traceback.format_exc()
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__} in {Path(where.filename).name}:{where.lineno}: {error}"
        return [(f"the {task.rule} step met a fault in lmdiag-steps ({cause}). Please report it.", list(task.section))]
    return []


def _call(rule: str, inputs: Inputs, out: Output) -> None:
    step = importlib.import_module(catalog.module_of(rule))
    if not isinstance(inputs, ModelInputs):
        step.run(inputs, out)
        return
    # Reading a data file needs none of the statistics.
    from lmdiag_steps.steps.context import Context

    context = Context(inputs)
    if rule not in catalog.DIAGNOSTICS or context.is_fitted:
        step.run(context, out)


def _files_under(folder: Path, upstream: Upstream) -> dict[str, str]:
    """The digests of earlier jobs' files, by their paths under `folder`."""
    root = f"{folder.as_posix()}/"
    return {
        path.removeprefix(root): digest
        for receipt, _ in upstream
        for name, (_, _, digest) in receipt.files.items()
        if (path := f"{receipt.folder}/{name}").startswith(root)
    }


def _with_outcomes(inputs: StudyInputs, output: Path, upstream: Upstream) -> StudyInputs:
    errors: dict[str, dict[str, dict[str, Mistake]]] = {"datasets": {}, "models": {}, "sensitivity": {}}
    for receipt, (section, name) in upstream:
        if receipt.errors:
            errors[section].setdefault(name, {}).update({str(found): found for found in receipt.mistakes})
    artifacts = {
        f"{part}/{path}": digest
        for part in ("models", "sensitivity")
        for path, digest in _files_under(output / part, upstream).items()
    }
    models, grids = (
        {name: list(found.values()) for name, found in errors[s].items()} for s in ("models", "sensitivity")
    )
    return replace(inputs, model_errors=inputs.model_errors | models, grid_errors=grids, artifacts=artifacts)


def _sweep(task: Task, upstream: Upstream) -> None:
    """Remove what earlier runs wrote and this one does not. The manifest tells even when the cache is gone."""
    output = task.folder
    written = (f"{receipt.folder}/{name}" for receipt, _ in upstream for name in receipt.files)
    current = {path.casefold(): path for path in written}
    orphaned = [receipt for path in task.orphans if (receipt := Receipt.read(path))]
    known = [Path(receipt.folder, name) for receipt in orphaned for name in receipt.files]
    with suppress(Mistake):
        known += [output / name for name in read_manifest(output).artifacts]
    outdated = [path for path in known if not _is_among(path, current)]
    roots = output.resolve(), Path(task.receipt).parents[1].resolve()
    for path in outdated:
        if any(map(path.parent.resolve().is_relative_to, roots)):
            path.unlink(missing_ok=True)
    # Only now that no job is writing can a folder go. One that still holds a user's file stays.
    emptied = {path.parent for path in outdated} | {
        Path(receipt.folder) for receipt, _ in upstream if not receipt.files
    }
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):
            while folder != output and folder.is_relative_to(output):
                with suppress(FileNotFoundError):
                    folder.rmdir()
                folder = folder.parent
    for orphan in task.orphans:
        Path(orphan).unlink(missing_ok=True)


def _is_among(path: Path, by_folded_name: dict[str, str]) -> bool:
    """On Windows and macOS, a model whose name changed only in case has written its new files over its old ones."""
    other = by_folded_name.get(path.as_posix().casefold())
    try:
        return other is not None and (other == path.as_posix() or path.samefile(other))
    except OSError:
        return False
