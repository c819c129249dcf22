"""The three files that the docs show make a whole diagnostic, with no other file touched."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from lmdiag_steps.steps import catalog
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.inputs import ModelInputs
from lmdiag_steps.study.model import ModelSpec
from tests.conftest import ROOT


def test_three_files_reach_the_tables_reports_gate_advice_and_grids(project):
    clone = project.folder / "clone"
    for folder in ("lmdiag_steps", "workflows", "profiles"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", clone)
    page = (ROOT / "docs/adding-a-diagnostic.md").read_text(encoding="utf-8")
    files = re.findall(r"^```python\n# (\S+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert sorted(path.split("/")[1] for path, _ in files) == ["plots", "stats", "steps"]
    for path, code in files:
        (clone / path).write_text(code, encoding="utf-8")
    x, noise = np.random.default_rng(1).normal(size=(2, 200))
    columns = {"x": x, "level": x + noise, "drifting": x + noise + np.linspace(0, 3, 200)}
    pd.DataFrame(columns).to_csv(project.folder / "data.csv", index=False)
    project.write(
        """
datasets: {data: {path: data.csv}}
models:
  level: {formula: level ~ x, figures: none, wls: false}
  drifting: {formula: drifting ~ x}
sensitivity: {grid: {model: level, focus: x, vary: {response: [level, drifting]}}}
gate: {fail_on: fail}
"""
    )
    printed = project.command("snakemake", "-s", clone / "Snakefile", "--configfile", project.study, code=1)

    assert "A drift along the rows explains" in " ".join(printed.split())
    checks = pd.read_parquet(project.results / "checks.parquet").query("step == 'drift'")
    assert checks[["model", "fit", "status"]].to_numpy().tolist() == [
        ["drifting", "base", "fail"],
        ["drifting", "wls", "fail"],
        ["level", "base", "pass"],
    ]
    assert list(pd.read_parquet(project.results / "sensitivity/grid/specifications.parquet").status) == ["pass", "fail"]
    assert ">Drift</button>" in (project.results / "report.html").read_text(encoding="utf-8")
    model = project.results / "models/drifting"
    assert (model / "base/drift/drift.png").is_file()
    report = (model / "report.html").read_text(encoding="utf-8")
    assert "Find out what changed" in report
    assert "drift with an F test of the row number" in report
    assert report.index('id="independence"') < report.index('id="drift"') < report.index('id="vif"')


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("place=50 + 5", "mine.py:1: the place of STEP must be a literal"),
        ("place=5, thresholds=('alfa',)", "mine.py: ('alfa',) must be a tuple of fields of Thresholds"),
        ("place=5, settings=('focus')", "mine.py: 'focus' must be a tuple of fields of ModelSpec"),
    ],
)
def test_a_faulty_declaration_is_told_with_its_file(tmp_path, fields, message):
    module = tmp_path / "mine.py"
    module.write_text(f"STEP = Diagnostic(title='', question='', good='', {fields})", encoding="utf-8")
    with pytest.raises(ValueError, match=re.escape(message)):
        catalog._declared_in(module)


@pytest.mark.parametrize("field", ["checks", "other_faults"])
def test_two_steps_cannot_share_a_check(tmp_path, field):
    for name, where in (("mine", field), ("theirs", "checks")):
        step = f"STEP = Diagnostic(place=5, title='', question='', good='', {where}={{'drift': ('', '')}})"
        (tmp_path / f"{name}.py").write_text(step, encoding="utf-8")
    with pytest.raises(ValueError, match=r"mine\.py and .*theirs\.py both declare the check 'drift'"):
        catalog._diagnostics_in(tmp_path)


def test_reading_what_is_not_declared_says_where_to_declare_it(tmp_path):
    spec = Context(ModelInputs("m", ModelSpec(formula="y ~ x"), tmp_path, tmp_path, "", "", step="leverage")).spec
    assert spec.thresholds.preset == "textbook"
    with pytest.raises(AttributeError, match='add "spread" to `thresholds` in the STEP'):
        _ = spec.thresholds.spread
    with pytest.raises(AttributeError, match='add "normality" to `settings` in the STEP'):
        _ = spec.normality
    with pytest.raises(AttributeError, match="has no attribute 'alfa'"):
        _ = spec.thresholds.alfa
