import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from lmdiag_steps.cli import main

SAVINGS = Path(__file__).parents[2] / "configs" / "data" / "savings.csv"
STUDY = """
figures: none
datasets: {savings: {path: savings.csv, id: country}}
models:
  full: {formula: sr ~ pop15 + pop75 + dpi + ddpi, focus: pop15}
  small: {formula: sr ~ pop15, wls: false}
sensitivity:
  grid: {model: small, focus: pop15, vary: {covariates: [dpi, ddpi]}}
"""


@pytest.fixture
def lmdiag():
    """The real command, in this process. Returns all that it printed."""

    def invoke(*arguments, code=0, cwd="."):
        with chdir(cwd):
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return invoke


@pytest.fixture(scope="session")
def original(make_project):
    """A finished run, which no test changes."""
    project = make_project().write(STUDY)
    shutil.copy(SAVINGS, project.folder)
    project.run_here()
    assert not project.mistakes
    return project


@pytest.fixture
def copy(original, project):
    shutil.copytree(original.folder, project.folder, dirs_exist_ok=True)
    project.replace = lambda name, old, new: _replace(project.folder / name, old, new)
    return project


def _replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
