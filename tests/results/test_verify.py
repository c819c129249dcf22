import os
import shutil

import pytest


def test_fresh_results_are_whole_and_current_from_any_folder(original, lmdiag):
    assert "Current: they match" in lmdiag("verify", original.results)


def test_a_changed_or_missing_file_is_named(copy, lmdiag):
    (copy.results / "models/full/base/vif/terms.parquet").unlink()
    (copy.results / "summary.md").write_text("All is well.")
    (copy.results / "my notes.txt").write_text("These are no fault.")
    printed = lmdiag("verify", copy.results, code=1)
    assert "models/full/base/vif/terms.parquet is missing\n  summary.md has changed\nCurrent" in printed


def test_changed_data_is_noticed_whatever_its_date(copy, lmdiag):
    copy.replace("savings.csv", "11.43", "11.44")
    os.utime(copy.folder / "savings.csv", (0, 0))
    assert "savings.csv has changed" in lmdiag("verify", copy.results, code=1)


def test_a_changed_setting_is_named_and_a_comment_is_none(copy, lmdiag):
    copy.replace("study.yaml", "models:", "# A comment.\nmodels:")
    lmdiag("verify", copy.results)
    copy.replace("study.yaml", "sr ~ pop15,", "sr ~ pop75,")
    copy.replace("study.yaml", "full:", "whole:")
    printed = lmdiag("verify", copy.results, code=1)
    for line in ("models.small.formula has changed", "models.full was removed", "models.whole was added"):
        assert line in printed


def test_without_the_study_it_says_what_it_did_not_check(original, tmp_path, lmdiag):
    archived = shutil.copytree(original.results, tmp_path / "a" / "b" / "c")
    assert "Not checked: whether the study or its data" in lmdiag("verify", archived, cwd=tmp_path)
    assert "Current" in lmdiag("verify", archived, "--study", original.study)


def test_the_cache_names_a_study_that_lies_elsewhere_and_its_overrides(project, lmdiag, make_project):
    project.study = project.folder / "plans" / "first.yaml"
    project.study.parent.mkdir()
    project.write("datasets: {a: {path: DATA/anscombe.csv}}\nmodels: {m: {formula: y1 ~ x1, wls: false}}")
    project.snakemake("--config", "figures=none", "output=out", "--quiet", "host")
    moved = shutil.move(project.folder, make_project().folder / "moved")
    assert f"Current: they match plans{os.sep}first.yaml" in lmdiag("verify", "out", cwd=moved)
    study = moved / "plans" / "first.yaml"
    study.write_text(study.read_text().replace("y1", "y2"))
    assert "models.m.formula has changed" in lmdiag("verify", moved / "out", code=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2, and this lmdiag-steps reads up to 1. Upgrade"),
        ('"artifacts": {', '"artifacts": ', "is damaged"),
        ('"checks.parquet"', '"../../savings.csv"', "is damaged"),
        ('"study"', '"other"', "is damaged"),
    ],
)
def test_every_command_refuses_a_newer_or_damaged_manifest(copy, lmdiag, old, new, message):
    copy.replace("results/study/manifest.json", old, new)
    for command, *more in (["verify"], ["baseline", "b.json"], ["diff", copy.results], ["export", "tables"]):
        assert message in lmdiag(command, copy.results, *more, code=2, cwd=copy.folder)


def test_a_folder_without_results_is_an_error(tmp_path, lmdiag):
    assert "no manifest.json" in lmdiag("verify", tmp_path, code=2)
