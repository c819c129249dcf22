"""The Python interface: diagnose a data frame, or open finished results."""

import html
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from operator import length_hint
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from lmdiag_steps.errors import Mistake, raise_all, suggestion
from lmdiag_steps.results.manifest import read_manifest
from lmdiag_steps.results.tables import Row, read_table
from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.inputs import DatasetInputs

_WORTH_WORKERS = 200_000  # rows; below this, starting processes costs more than a second core saves
_ONE_AT_A_TIME = threading.Lock()


class Results:
    """A results folder, as DataFrames."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def checks(self) -> pd.DataFrame:
        """One row for each check of each fit."""
        return pd.read_parquet(self.path / "checks.parquet")

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return pd.read_parquet(self.path / "coefficients.parquet")

    @cached_property
    def models(self) -> pd.DataFrame:
        """One row for each fit, with its summary; and one for each broken model, with its error."""
        return pd.read_parquet(self.path / "models.parquet")

    @property
    def findings(self) -> pd.DataFrame:
        """The checks of the declared fits that warn or fail."""
        checks = self.checks
        return checks[(checks["fit"] == "base") & checks["status"].isin(["warn", "fail"])].reset_index(drop=True)

    def table(self, name: str, model: str | None = None, fit: str = "base") -> pd.DataFrame:
        """A model's table, such as `influence/cases` or `robustness/scenarios`; or one under `sensitivity/`."""
        return pd.read_parquet(self._find(name, ".parquet", model, fit))

    def figure(self, name: str, model: str | None = None, fit: str = "base") -> Any:
        """A figure such as `residuals/overview`, as a Pillow image, which a notebook shows."""
        from PIL import Image

        with Image.open(self._find(name, ".png", model, fit)) as image:
            return image.copy()

    def cases(self, model: str | None = None, fit: str = "base") -> pd.DataFrame:
        """Every step's `cases` table side by side, one row for each row of the data."""
        folder = f"models/{self._folder(model).name}/{fit}"
        steps = ["fit", *(step for step in DIAGNOSTICS if f"{folder}/{step}/cases.parquet" in self._artifacts)]
        tables = [
            self.table(f"{step}/cases", model, fit).rename(columns={"flagged": f"flagged:{step}"}) for step in steps
        ]
        return pd.concat([tables[0], *(t.drop(columns=["row", "id"], errors="ignore") for t in tables[1:])], axis=1)

    def save(self, path: str | os.PathLike[str]) -> "Results":
        """Copy the results, with their reports, to a new folder."""
        return Results(Path(shutil.copytree(self.path, path)))

    @cached_property
    def _artifacts(self) -> set[str]:
        return set(read_manifest(self.path).artifacts)

    def _folder(self, model: str | None) -> Path:
        names = list(self.models["model"].unique())
        if model is None and len(names) == 1:
            model = names[0]
        if model not in names:
            raise Mistake(f"name one of the models with `model=`.{suggestion(model or '', names)}")
        return self.path / "models" / str(model)

    def _find(self, name: str, suffix: str, model: str | None, fit: str) -> Path:
        roots = [self.path] if name.startswith("sensitivity/") else [self._folder(model) / fit, self._folder(model)]
        for root in roots:
            if (path := root / f"{name}{suffix}").is_file():
                return path
        known = [
            p.relative_to(root).with_suffix("").as_posix() for root in roots for p in sorted(root.rglob(f"*{suffix}"))
        ]
        raise Mistake(f"these results have no '{name}' for the {fit} fit.{suggestion(name, known)}")

    def _rows(self, table: str) -> list[Row]:
        name = f"{table}.parquet"
        return read_table(self.path / name).to_pylist() if name in self._artifacts else []

    def __repr__(self) -> str:
        from lmdiag_steps.report.terminal import answers_text
        from lmdiag_steps.steps.study_report import answers

        declared = [row for row in self._rows("models") if row["fit"] == "base"]
        if len(declared) == 1 and declared[0]["error"] is None:
            return answers_text(answers(declared[0], self._rows("checks"), self._rows))
        return "\n".join(f"{row['model']}: {row['status']}. {row['verdict']}" for row in declared)

    def _repr_html_(self) -> str:
        reports = list(self.path.glob("models/*/report.html"))
        page = (reports[0] if len(reports) == 1 else self.path / "report.html").read_text(encoding="utf-8")
        return f'<iframe srcdoc="{html.escape(page)}" style="width:100%;height:48em;border:0"></iframe>'


def load(path: str | os.PathLike[str]) -> Results:
    """Open the results folder of a finished run."""
    read_manifest(Path(path))
    return Results(Path(path).absolute())


def diagnose(frame: Any, formula: str, **settings: Any) -> Results:
    """Diagnose one model on a pandas, polars or Arrow table, with the pipeline's own steps.

    `settings` are the study file's keys for a model and its dataset, such as `weights="1 / se^2"`, `focus="age"`,
    `id="country"` or `figures="none"`. The files live in a temporary folder for as long as the result does.
    """
    from lmdiag_steps.steps import memo
    from lmdiag_steps.workflow import direct
    from lmdiag_steps.workflow.execute import execute
    from lmdiag_steps.workflow.plan import Plan
    from lmdiag_steps.workflow.single import single_study

    _check_arguments(frame, formula)
    settings = {key: _plain(key, value, length_hint(frame, -1)) for key, value in settings.items()}
    scratch = Path(tempfile.mkdtemp(prefix="lmdiag-"))
    results = Results(scratch / "results")
    weakref.finalize(results, shutil.rmtree, scratch, ignore_errors=True)
    if "by" in settings or "for_each" in settings:
        raise Mistake("diagnose() takes one model. Declare families in a study file.")
    study = single_study("data", "data frame", formula, results.path, settings)
    study.data_files = dict.fromkeys(study.datasets, scratch / "no file")
    plan = Plan(study, scratch / "cache")
    first, *later = plan.jobs
    assert isinstance(first.inputs, DatasetInputs)
    first.inputs = replace(first.inputs, frame=frame)
    # A frame has no digest to tell it from the last one, so no fit may be remembered from call to call.
    with _ONE_AT_A_TIME, threadpool_limits(1):
        try:
            execute(plan.task(first))
            if plan.facts(first).get("rows", 0) >= _WORTH_WORKERS:
                direct.run_in_workers(plan, later)
            else:
                for job in later:
                    execute(plan.task(job))
        finally:
            memo.forget()
    raise_all([Mistake(mistake.message, mistake.key[2:]) for mistake in plan.mistakes()])
    shutil.rmtree(plan.cache, ignore_errors=True)
    return results


def _check_arguments(frame: Any, formula: Any) -> None:
    if isinstance(frame, str) and not isinstance(formula, str):
        raise Mistake('the data comes first, then the formula: diagnose(frame, "y ~ x").')
    if not isinstance(formula, str):
        raise Mistake(f'the formula must be text such as "y ~ x", not a {type(formula).__name__}.')
    if isinstance(frame, str | os.PathLike):
        raise Mistake("diagnose() takes a data frame, not a path. Read the file first, or use `lmdiag check`.")


def _plain(key: str, value: Any, rows: int) -> Any:
    """A setting as a study file would hold it. A message may quote any other value, and so would spill a column."""
    if isinstance(value, Mapping):
        return {name: _plain(f"{key}.{name}", inner, rows) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(key, inner, rows) for inner in value]
    if isinstance(value, str) or not hasattr(value, "__len__") or not getattr(value, "ndim", 1):
        return value
    if len(value) == rows:
        name = name if isinstance(name := getattr(value, "name", None), str) and name else "column"
        raise Mistake(f'{key}: give a name or an expression as text, such as "{name}", not the values.')
    return list(value)
