"""What reruns and what does not, through real Snakemake runs."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import lmdiag_steps

STUDY = """
figures: none
thresholds: {vif: 5}
datasets:
  d: {path: data.csv, labels: {Wind: wind, Temp: heat}}
models:
  a: {formula: Ozone ~ Wind + Temp}
  b: {formula: Ozone ~ Solar.R, wls: false}
"""
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def finished(make_project):
    project = make_project().write(STUDY)
    shutil.copy(ROOT / "configs/data/airquality.csv", project.folder / "data.csv")
    project.snakemake()
    return project


@pytest.fixture
def study(project, finished):
    """A copy of a finished run, as a CI cache would restore it."""
    shutil.copytree(finished.folder, project.folder, dirs_exist_ok=True)
    return project


def files(project):
    return {
        p.relative_to(project.results).as_posix(): p.stat().st_mtime_ns
        for p in project.results.rglob("*")
        if p.is_file()
    }


def rerun(project, *flags, **options):
    """The folders that a run wrote to."""
    before = files(project)
    project.snakemake(*flags, **options)
    return {
        name.rpartition("/")[0].removeprefix("models/")
        for name, time in files(project).items()
        if before.get(name) != time
    }


def slope(project):
    return pd.read_parquet(project.results / "coefficients.parquet").query("model == 'b'")["estimate"].iloc[1]


def test_a_touch_a_comment_and_reordered_keys_rerun_nothing(study):
    (study.folder / "data.csv").touch()
    shutil.rmtree(study.folder / ".snakemake")
    study.write(
        """
        # A comment.
        models:
          b: {wls: false, formula: Ozone ~ Solar.R}
          a: {formula: Ozone ~ Wind + Temp}
        datasets:
          d: {labels: {Temp: heat, Wind: wind}, path: data.csv}
        thresholds: {vif: 5.0}
        figures: none
        """
    )
    assert rerun(study) == set()


def test_new_data_of_the_same_size_and_time_without_snakemakes_records(study):
    data, before = study.folder / "data.csv", slope(study)
    old = data.stat()
    data.write_bytes(data.read_bytes().replace(b"41,190", b"99,190"))
    os.utime(data, ns=(old.st_atime_ns, old.st_mtime_ns))
    shutil.rmtree(study.folder / ".snakemake")
    study.snakemake()
    assert slope(study) != before
    assert rerun(study) == set()


def test_a_table_asked_for_by_name_is_fresh(study):
    before = slope(study)
    study.write(STUDY.replace("~ Solar.R", "~ Day")).snakemake("results/study/coefficients.parquet")
    assert slope(study) != before
    assert rerun(study, "results/study/coefficients.parquet") == set()


def test_a_threshold_refits_nothing_and_going_back_is_not_stale(study):
    def statuses():
        return set(
            pd.read_parquet(study.results / "checks.parquet").query("check == 'vif' and model == 'a'")["threshold"]
        )

    study.write(STUDY.replace("vif: 5", "vif: 1.1"))
    written = rerun(study)
    assert {name.split("/")[2] for name in written if name.count("/") == 2} == {"vif"}
    assert statuses() == {1.1}
    study.write(STUDY).snakemake()
    assert statuses() == {5}


def test_a_changed_model_reruns_no_other(study):
    study.write(STUDY.replace("~ Solar.R", "~ Day"))
    assert {name.partition("/")[0] for name in rerun(study)} == {"", "b"}


def test_upgraded_code_reruns_everything(study, tmp_path_factory):
    upgraded = tmp_path_factory.mktemp("upgraded")
    shutil.copytree(Path(lmdiag_steps.__file__).parent, upgraded / "lmdiag_steps")
    shutil.copytree(ROOT / "workflows", upgraded / "workflows")
    shutil.copytree(ROOT / "profiles", upgraded / "profiles")
    shutil.copy(ROOT / "Snakefile", upgraded)
    step = upgraded / "lmdiag_steps/steps/fit.py"
    step.write_text(step.read_text(encoding="utf-8").replace("Every coefficient", "Each coefficient"), encoding="utf-8")
    study.command("snakemake", "-s", upgraded / "Snakefile", "--configfile", "study.yaml", PYTHONPATH=str(upgraded))
    ranks = pd.read_parquet(study.results / "checks.parquet").query("check == 'rank'")
    assert ranks["message"].str.startswith("Each coefficient").tolist() == [True] * 3


def test_deleted_and_edited_results_are_made_again(study):
    deleted, edited = study.results / "models/a/wls/vif/terms.parquet", study.results / "models/b/report.html"
    contents = deleted.read_bytes(), edited.read_bytes()
    deleted.unlink()
    edited.write_bytes(contents[1].swapcase())
    assert "a/base/fit" not in rerun(study)
    assert (deleted.read_bytes(), edited.read_bytes()) == contents
    assert rerun(study) == set()


@pytest.mark.parametrize("cache_is_lost", [False, True])
def test_outdated_results_go_and_the_users_files_stay(study, cache_is_lost):
    study.write(STUDY.replace("figures: none", "figures: summary")).run_here()
    assert list(study.results.rglob("*.png"))
    own = [
        study.results / name for name in ("notes.txt", "models/b/base/fit/mine.parquet", "models/a/base/vif/mine.txt")
    ]
    for path in own:
        path.write_text("mine")
    if cache_is_lost:
        shutil.rmtree(study.folder / ".lmdiag")
    study.write(STUDY.replace("Temp}\n", "Temp, wls: false}\n").partition("  b:")[0]).snakemake()
    assert not list(study.results.rglob("*.png"))
    assert not (study.results / "models/a/wls").exists()
    assert [name for name in files(study) if name.startswith("models/b")] == ["models/b/base/fit/mine.parquet"]
    assert all(path.read_text() == "mine" for path in own)


def test_outdated_files_stay_out_of_the_report_when_the_cache_is_lost(study):
    report = study.results / "models/a/report.html"
    plain = report.read_bytes()
    study.write(STUDY.replace("+ Temp}", "+ Temp, cluster: Month, focus: Wind, figures: all}")).run_here()
    shutil.rmtree(study.folder / ".lmdiag")
    study.write(STUDY).run_here()
    assert report.read_bytes() == plain


def test_a_broken_model_stops_no_other_and_fails_every_run_until_mended(study):
    study.write(STUDY.replace("~ Solar.R", "~ Solar.r").replace("Wind + Temp", "Wind"))
    for _ in range(2):
        printed = study.snakemake(code=1)
        assert "study.yaml:8: models.b.formula" in printed
        assert "Did you mean 'Solar.R'?" in printed
        assert "Traceback" not in printed
    models = pd.read_parquet(study.results / "models.parquet").query("fit == 'base'").set_index("model")
    assert models.loc["a", "rank"] == 2
    assert "Solar.r" in models.loc["b", "error"]
    assert not (study.results / "models/b").exists()
    study.write(STUDY).snakemake()


def test_a_mistake_in_the_structure_stops_the_run_before_any_work(study):
    study.write(STUDY.replace("Wind + Temp", "Wind").replace("wls:", "wsl:"))
    before = files(study)
    assert "Traceback" not in (printed := study.snakemake(code=1))
    assert "study.yaml:8" in printed
    assert files(study) == before


def test_snakemakes_own_flags(study):
    assert "residuals" in study.snakemake("--dry-run", "--config", "figures=summary")
    assert all(rule in study.snakemake("--rulegraph") for rule in ("wls", "leverage"))
    written = rerun(study, "--forcerun", "leverage")
    assert {name.split("/")[2] for name in written if name.count("/") == 2} == {"leverage"}


def test_without_the_profile_jobs_are_spawned_and_run_once(study):
    (study.results / "models/b/report.html").unlink()
    flags = "--workflow-profile", "none", "--cores", "2"
    assert rerun(study, *flags) == {"", "b"}
    assert rerun(study, *flags) == set()
