import re
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/from-r.md").read_text(encoding="utf-8")
ENTRIES = re.findall(r"^\| .+ \| `(\S+\.(?:png|parquet|html))` \|(?: `([\w ]+)`)?", PAGE, re.MULTILINE)


@pytest.fixture(scope="module")
def results(make_project):
    study = (ROOT / "configs/tutorials.yaml").read_text(encoding="utf-8")
    project = make_project().write(study.replace("path: data/", "path: DATA/"))
    project.run_here()
    assert not project.mistakes
    return project.folder / "results/tutorials"


def test_every_file_and_column_on_the_page_from_r_is_made(results):
    assert len(ENTRIES) == len(re.findall(r"^\| (?!R \||---)", PAGE, re.MULTILINE))
    for path, columns in ENTRIES:
        found = list(results.glob(path[1:] if path.startswith("/") else f"models/*/{path}"))
        assert found, path
        if path.endswith(".parquet") and not path.startswith("base/fit/checks"):
            assert set(columns.split()) <= set(pq.read_schema(found[0]).names), path


def test_the_page_on_exploring_names_every_file_of_the_step(results):
    page = (ROOT / "docs/explore.md").read_text(encoding="utf-8")
    made = {re.sub(r"_\d|\.parquet", "", path.name) for path in results.glob("models/*/explore/*")}
    assert made == set(
        re.findall(r"`([a-z_]+(?:\.png)?)`(?:,| \|)", page[page.index("| Figure") : page.index("- The s")])
    )


def test_clusters_are_named_and_agree_with_refits(results):
    air = np.genfromtxt(ROOT / "configs/data/airquality.csv", delimiter=",", skip_header=1)
    air = air[~np.isnan(air).any(axis=1)]
    x, y = np.column_stack([np.ones(len(air)), air[:, 1:4]]), air[:, 0]
    whole, rss = np.linalg.lstsq(x, y)[:2]
    clusters = pq.read_table(results / "models/ozone/base/influence/clusters.parquet").to_pylist()
    assert [row["cluster"] for row in clusters] == [5, 8, 9, 7, 6]
    for row in clusters:
        others = air[:, 4] != row["cluster"]
        change = whole - np.linalg.lstsq(x[others], y[others])[0]
        cooks_d = np.sum((x @ change) ** 2) / 4 / (rss[0] / (len(y) - 4))
        assert [row["n"], row["cooks_d"], row["dfbeta:Temp"]] == pytest.approx([np.sum(~others), cooks_d, change[3]])
    assert (results / "models/ozone/base/influence/clusters.png").exists()


def test_leverage_one_is_flagged_without_any_measure(results):
    flagged = pq.read_table(results / "models/anscombe.4/base/influence/flagged.parquet").to_pylist()
    (row,) = (row for row in flagged if row["row"] == 8)
    assert (row["flagged_by"], row["cooks_d"], row["largest_dfbetas_of"]) == ("leverage", None, None)


def test_flagged_cases_are_those_of_influence_measures(project):
    project.write("""
        figures: none
        datasets: {savings: {path: DATA/savings.csv, id: country}}
        models: {m: {formula: sr ~ ., wls: false, thresholds: {preset: r}}}
    """).run_here()
    flagged = pq.read_table(project.results / "models/m/base/influence/flagged.parquet").to_pylist()
    assert {row["id"]: row["flagged_by"] for row in flagged} == {
        "Chile": "covratio",
        "United States": "covratio, leverage",
        "Zambia": "covratio",
        "Libya": "dfbetas, dffits, covratio, leverage",
    }
    from_r = [0.5314567613426, 0.2680704161275, -1.1601334085056, 2.0905735673578, -1.0244773077992, "ddpi"]
    assert list(flagged[-1].values())[3:] == pytest.approx(from_r)
