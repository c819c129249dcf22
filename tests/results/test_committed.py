"""Results and baselines that are kept in the repository."""

import platform
import shutil
from pathlib import Path

import pytest

import lmdiag_steps

ROOT = Path(__file__).parents[2]
FORMAT_1 = Path(__file__).parent / "format1"
STORED = FORMAT_1 / "stored"


def test_every_command_opens_results_of_format_1(lmdiag, tmp_path):
    # Away from its study, whose defaults may change from version to version.
    assert lmdiag("verify", shutil.copytree(STORED, tmp_path / "stored"), cwd=tmp_path).startswith("Whole")
    lmdiag("diff", FORMAT_1 / "baseline.json", STORED)
    assert "1 of 2 models could not be run" in lmdiag("baseline", STORED, tmp_path / "again.json")
    lmdiag("diff", FORMAT_1 / "baseline.json", tmp_path / "again.json")
    lmdiag("export", STORED, tmp_path / "tables.xlsx", "--table", "influence/cases")


def test_thresholds_that_came_later_leave_results_of_format_1_current(lmdiag):
    assert "Current" in lmdiag("verify", STORED, "--study", FORMAT_1 / "study.yaml")


def test_python_opens_results_of_format_1():
    results = lmdiag_steps.load(STORED)
    assert list(results.coefficients["estimate"]) == pytest.approx([3.0000909, 0.5000909])  # Anscombe's line
    assert list(results.models["model"]) == ["broken", "line"]
    assert len(results.cases("line")) == 11
    assert len(results.table("sensitivity/grid/specifications")) == 2


def test_the_example_study_matches_its_baseline(project, lmdiag):
    """After a change that is meant, run the study and: lmdiag baseline results/examples configs/study.baseline.json"""
    # Kernels for an old processor round differently, as another machine would.
    kernels = {"OPENBLAS_CORETYPE": "Nehalem"} if platform.machine() == "x86_64" else {}
    project.lmdiag("run", ROOT / "configs" / "study.yaml", "--config", "figures=none", **kernels)
    lmdiag("diff", ROOT / "configs" / "study.baseline.json", project.folder / "results" / "examples")
