"""A baseline pools a grid's estimates as its page does, and one of format 1 still serves."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from lmdiag_steps.results.baseline import open_baseline, write_baseline

RELEASED = Path(__file__).parent / "format1_grids"
GRIDS = ["one", "several", "repeats", "basis", "awkward"]


@pytest.fixture(scope="module")
def results(make_project):
    project = make_project().write((RELEASED / "study.yaml").read_text(encoding="utf-8"))
    project.run_here()
    assert not project.mistakes
    return project.results


@pytest.fixture
def format_1(results, tmp_path):
    """With today's models, whose checks may change from version to version."""
    write_baseline(results, path := tmp_path / "old.json")
    grids = json.loads((RELEASED / "grids.json").read_bytes())
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format": 1, "sensitivity": grids}), encoding="utf-8")
    return path


def changed(results, tmp_path, grid, change):
    folder = shutil.copytree(results, tmp_path / "changed")
    table = pd.read_parquet(path := folder / f"sensitivity/{grid}/specifications.parquet")
    table.assign(estimate=change(table)).to_parquet(path)
    return folder


@pytest.mark.parametrize("grid", GRIDS)
def test_a_baseline_has_the_numbers_of_the_grids_own_summary(results, grid):
    terms = open_baseline(results).sensitivity[grid].terms
    summary = pd.read_parquet(results / f"sensitivity/{grid}/summary.parquet").query("among == 'all'")
    assert len(summary)
    for row in summary.to_dict("records"):
        for measure in ("lowest", "median", "highest"):
            assert terms[row["term"]][row["scale"]].estimates[measure] == pytest.approx(row[measure])


def test_a_change_on_one_scale_is_told_of_that_scale_alone(results, tmp_path, lmdiag):
    folder = changed(results, tmp_path, "several", lambda t: t.estimate + 0.001 * (t.scale == "log(Ozone)"))
    printed = lmdiag("diff", results, folder, code=1)
    assert re.findall(r"several +Temp +(\S+) +\w+ estimate", printed) == ["log(Ozone)"] * 4


def test_a_baseline_of_format_1_matches_its_unchanged_study(results, format_1, lmdiag):
    for pair in ((format_1, results), (results, format_1)):
        printed = lmdiag("diff", *pair)
        assert "compared for awkward, basis, repeats and several." in printed
    lmdiag("diff", format_1, format_1)
    lmdiag("baseline", results, format_1)
    assert "extremes" not in lmdiag("diff", format_1, results)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_baseline_of_format_1_sees_a_change_and_shows_no_pooled_number(results, format_1, tmp_path, lmdiag, grid):
    printed = lmdiag("diff", format_1, changed(results, tmp_path, grid, lambda t: t.estimate * 1.01), code=1)
    assert "highest estimate" in printed
    assert bool(re.search(f"{grid} +Temp .*(median|mean) estimate", printed)) == (grid == "one")
