"""What Windows and users' folders ask of a run, tested on any system."""

import gc
import ntpath
import os
import re
import stat
import subprocess

import pandas as pd
import psutil
import pytest

import lmdiag_steps
from lmdiag_steps.workflow import pool
from lmdiag_steps.workflow.studies import open_study

STUDY = "figures: none\ndatasets: {d: {path: DATA/savings.csv}}\nmodels: {m: {formula: sr ~ pop15, wls: false}}\n"
CODE_PAGE = {"PYTHONIOENCODING": "cp1252"}


def test_a_worker_does_not_wait_on_standard_input(tmp_path, monkeypatch):
    """On Windows, numpy's import would hang behind that wait."""
    seen = tmp_path / "seen"
    (tmp_path / "looks_at_stdin.py").write_text(
        f"import os, pathlib; pathlib.Path({str(seen)!r}).write_text(str(os.fstat(0).st_mode)); os._exit(0)",
        encoding="utf-8",
    )
    monkeypatch.syspath_prepend(tmp_path)
    worker = pool._Worker(["looks_at_stdin"])
    worker.process.wait(timeout=120)
    worker.stop()
    assert stat.S_ISCHR(int(seen.read_text()))


@pytest.mark.parametrize("folder", ["Zoë's études #2", "50%20 [a] {b}"])
def test_run_takes_a_study_in_any_folder(project, folder):
    (project.folder / folder).mkdir()
    project.write(STUDY).study.rename(project.folder / folder / "study.yaml")
    assert "summarise" in project.lmdiag("run", f"{folder}/study.yaml", "--dry-run")


def test_run_takes_no_folder_of_data_for_its_profile(project):
    (project.folder / "default").mkdir()
    assert "summarise" in project.write(STUDY).lmdiag("run", "study.yaml", "--dry-run")


def test_names_outside_the_code_page_are_printed_and_markdown_is_utf8(make_project):
    old, new = make_project().write(STUDY), make_project().write(STUDY.replace("{m:", "{模型:"))
    old.run_here(), new.run_here()
    assert "\\u6a21\\u578b" in old.lmdiag("diff", old.results, new.results, code=1, **CODE_PAGE)
    assert "模型" in old.lmdiag("diff", old.results, new.results, "--markdown", code=1, **CODE_PAGE)
    assert "Wrote \\u6a21" in old.lmdiag("init", "模型", **CODE_PAGE)


@pytest.mark.parametrize("name", ["aux", "CON", "nul.2020"])
def test_no_file_has_the_name_of_a_device(project, name):
    project.write(STUDY.replace("{d:", f"{{{name}:")).run_here()
    assert not project.mistakes
    assert not [path for path in project.folder.rglob("*") if re.match(r"(aux|con|nul)(\.|$)", path.name, re.I)]


def test_diagnose_leaves_no_file_open():
    """Windows cannot delete an open file, and this one would be a copy of the data."""
    frame = pd.DataFrame({"x": range(9), "y": [1, 3, 2, 5, 4, 8, 6, 9, 7]})
    gc.disable()
    try:
        scratch = lmdiag_steps.diagnose(frame, "y ~ x", figures="none").path.parent
        assert not [file.path for file in psutil.Process().open_files() if scratch.name in file.path]
    finally:
        gc.enable()


@pytest.mark.parametrize(("path", "found"), [("~old.csv", "~old.csv"), ("~/d.csv", "me/d.csv")])
def test_a_tilde_names_only_a_home_that_exists(project, monkeypatch, path, found):
    monkeypatch.setattr(os.path, "expanduser", ntpath.expanduser)
    monkeypatch.setenv("USERPROFILE", str(project.folder / "me"))
    monkeypatch.setenv("USERNAME", "me")
    study = open_study([project.write(STUDY.replace("DATA/savings.csv", path)).study])
    assert study.data_files["d"] == project.folder / found


def test_a_run_ends_when_its_output_has_no_reader(project):
    project.write("{figures: none, datasets: {a: {path: DATA/anscombe.csv}}, models: {m: {formula: y1 ~ x1}}}")
    command = ["lmdiag", "run", str(project.study)]
    with subprocess.Popen(command, cwd=project.folder, env=project.environment, stdout=subprocess.PIPE) as run:
        run.stdout.close()
        try:
            assert run.wait(120) == 0
        finally:
            run.kill()
    assert (project.results / "report.html").is_file()
