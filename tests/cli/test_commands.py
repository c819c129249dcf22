import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import lmdiag_steps

ROOT = Path(__file__).parents[2]
SAVINGS = ROOT / "configs/data/savings.csv"
STUDY = "figures: none\ndatasets: {d: {path: DATA/savings.csv}}\nmodels: {m: {formula: sr ~ pop15, wls: false}}\n"


def test_a_wheel_outside_the_checkout_runs_its_main_job(project, tmp_path_factory):
    built, site = tmp_path_factory.mktemp("built"), tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", built], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    installed = {"PYTHONPATH": os.fspath(site)}
    where = project.command(
        sys.executable, "-c", "from lmdiag_steps.workflow import SNAKEFILE; print(SNAKEFILE)", **installed
    )
    assert where.startswith(str(site))
    project.lmdiag("init", **installed)
    assert "report.html" in project.command("snakemake", "--configfile", "study.yaml", **installed)
    results = lmdiag_steps.load(project.folder / "results/ozone")
    assert results.models["n"].tolist() == [111] * 4
    assert results.figure("residuals/overview", "raw").width > 900


def test_init_overwrites_nothing(project):
    project.write("mine")
    assert "already has study.yaml" in project.lmdiag("init", code=2)
    assert [path.name for path in project.folder.iterdir()] == ["study.yaml"]
    assert project.study.read_text() == "mine"


@pytest.mark.parametrize("config", [("--config=name=renamed",), ("-C", "name=renamed", "--config", "figures=none")])
def test_run_passes_flags_to_snakemake(project, config):
    project.write(STUDY).lmdiag("run", "study.yaml", "--directory", "else where", *config)
    assert (project.folder / "else where/results/renamed/report.html").is_file()
    assert not (project.folder / "results").exists()


@pytest.mark.parametrize("config", ['{"study": "study.yaml"}', "config", '{**config, "name": "study"}'])
def test_use_as_a_module(project, config):
    project.write(STUDY)
    (project.folder / "Snakefile").write_text(
        f"""
from lmdiag_steps.workflow import SNAKEFILE
configfile: "study.yaml"
module lmdiag:
    snakefile: SNAKEFILE
    config: {config}
use rule * from lmdiag as lmdiag_*
rule paper:
    input: "results/study/coefficients.parquet", rules.lmdiag_all.input
    output: touch("paper.txt")
"""
    )
    project.command("snakemake", "paper.txt", "--workflow-profile", ROOT / "profiles/default")
    assert pd.read_parquet(project.results / "coefficients.parquet")["term"].tolist() == ["(Intercept)", "pop15"]


def test_validate_lists_every_mistake_and_writes_nothing(project):
    project.write(
        """datasets: {d: {path: DATA/airquality.csv}, gone: {path: gone.csv}}
defaults: {dataset: d}
models:
  a: {formula: Ozone ~ wind + Temp^2}
  b: {formula: Ozone ~ log(Day - 1)}
  c: {formula: Ozone ~ Wind, weights: -Temp}
  d: {formula: Ozone ~ Wind, subset: Month > 12}
  e: {formula: Ozone ~ Wind, focus: Wnd}
  f: {formula: Ozone ~ Wind, subset: Month == 5, cluster: Month, inference: cluster}
  g: {formula: Ozone ~ Wind + Temp, focus: "Wind, Temp"}
  h: {formula: Ozone ~ Wind}
"""
    )
    lines = project.lmdiag("validate", "study.yaml", code=1).splitlines()
    assert sorted({int(line.split(":")[1]) for line in lines}) == [1, 4, 5, 6, 7, 8, 9, 10]
    assert any("[Wind, Temp]" in line for line in lines)
    assert [path.name for path in project.folder.iterdir()] == ["study.yaml"]
    assert "no mistakes" in project.write(STUDY).lmdiag("validate", "study.yaml")


def test_check_says_that_a_formula_needs_quotes(project):
    project.write("")
    assert "put it in quotes" in project.lmdiag("check", project.study, "y", project.folder, "x", code=2)


def test_check_and_diagnose_agree(project):
    printed = project.lmdiag(
        "check", SAVINGS, "sr ~ . - dpi", "--id", "country", "--figures", "none", "--set", "wls: false"
    )
    assert "report.html" in printed
    in_python = lmdiag_steps.diagnose(pd.read_csv(SAVINGS), "sr ~ . - dpi", id="country", figures="none", wls=False)
    pd.testing.assert_frame_equal(lmdiag_steps.load(project.folder / "results/check-savings").checks, in_python.checks)
    assert "Did you mean 'pop15'?" in project.lmdiag("check", SAVINGS, "sr ~ pop_15", code=1)


def test_diagnose_remembers_nothing_of_an_earlier_frame():
    frame = pd.read_csv(SAVINGS)
    first, second = (
        lmdiag_steps.diagnose(f, "sr ~ dpi", figures="none") for f in (frame, frame.assign(sr=2 * frame.sr))
    )
    assert second.coefficients["estimate"][1] == pytest.approx(2 * first.coefficients["estimate"][1])
    with pytest.raises(lmdiag_steps.Mistake, match="Did you mean 'weights'"):
        lmdiag_steps.diagnose(frame, "sr ~ dpi", weight="dpi")


def test_planning_a_run_imports_no_numpy():
    code = "import sys, lmdiag_steps.cli, lmdiag_steps.workflow.pipeline; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_check_offers_the_row_names_and_shows_none_until_asked(project):
    pd.read_csv(SAVINGS, index_col="country").rename_axis(None).to_csv(project.folder / "named.csv")
    results = project.folder / "results/check-named"
    for flags, is_named in (((), False), (("--id", "row.names"), True)):
        printed = project.lmdiag("check", "named.csv", "sr ~ .", "--figures", "none", *flags)
        page = (results / "models/model/report.html").read_text(encoding="utf-8")
        assert ("--id row.names" in printed) == ("id: row.names" in page) == (not is_named)
        assert ("Libya" in page) == ("id" in lmdiag_steps.load(results).cases()) == is_named
        assert set(lmdiag_steps.load(results).coefficients["term"]) == {"(Intercept)", "pop15", "pop75", "dpi", "ddpi"}


@pytest.mark.parametrize("command", ["run", "validate"])
def test_a_data_file_in_place_of_a_study_is_sent_to_check(project, command):
    (project.folder / "cars.csv").write_text("x,y\n1,2\n")
    assert "lmdiag check cars.csv" in project.lmdiag(command, "cars.csv", code=2)
