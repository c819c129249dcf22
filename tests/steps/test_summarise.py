import hashlib
import json
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest

STUDY = """
figures: none
datasets: {anscombe: {path: DATA/anscombe.csv}}
models:
  z: {formula: y1 ~ x1}
  k: {formula: y1 ~ absent}
  family: {formula: "y{i} ~ x{i}", for_each: {i: [3, 1]}, wls: false}
  grouped: {formula: y1 ~ x1, by: [absent]}
"""


@pytest.fixture(scope="module")
def results(make_project):
    project = make_project().write(STUDY)
    project.run_here()
    return project.results


def test_models_are_listed_by_name_with_a_row_for_each_broken_one(results):
    rows = pq.read_table(results / "models.parquet").to_pylist()
    assert [(r["model"], r["fit"], r["family"], r["n"], r["status"] == "error", bool(r["error"])) for r in rows] == [
        ("family.1", "base", "family", 11, False, False),
        ("family.3", "base", "family", 11, False, False),
        ("grouped", "base", None, None, True, True),
        ("k", "base", None, None, True, True),
        ("z", "base", None, 11, False, False),
        ("z", "wls", None, 11, False, False),
    ]
    assert ElementTree.parse(results / "junit.xml").getroot().get("errors") == "2"


def test_the_manifest_lists_every_other_file(results):
    manifest = json.loads((results / "manifest.json").read_bytes())
    files = [path for path in results.rglob("*") if path.is_file() and path.name != "manifest.json"]
    assert manifest["artifacts"] == {
        path.relative_to(results).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }
    assert manifest["format"] == 1
    assert manifest["study"]["models"]["family.3"]["formula"] == "y3 ~ x3"
    assert {"lmdiag-steps", "numpy", "scipy"} <= manifest["versions"].keys()


def test_the_tables_keep_their_columns_when_every_model_is_broken(results, project):
    project.write("datasets: {d: {path: absent.csv}}\nmodels: {m: {formula: y ~ x}}\ngate: {require: n > 1}").run_here()
    for name in ("checks.parquet", "coefficients.parquet", "models.parquet"):
        assert pq.read_schema(project.results / name) == pq.read_schema(results / name)


def test_a_gate_stops_the_run_after_the_reports_and_again_from_the_cache(project):
    study = """
figures: none
datasets: {anscombe: {path: DATA/anscombe.csv}}
models: {set: {formula: "y{i} ~ x{i}", for_each: {i: [1, 2]}, wls: false}}
gate:
"""
    project.write(study + "  require: [n >= 12]")
    assert "n is 11" in project.snakemake(code=1)
    assert "Whole" in project.lmdiag("verify", project.results)
    assert "n is 11" in project.snakemake(code=1)
    assert "The gate is tripped" in (project.results / "summary.md").read_text(encoding="utf-8")
    failures = ElementTree.parse(project.results / "junit.xml").findall(".//testcase[failure]")
    assert {("set.1", "n >= 12"), ("set.2", "reset")} <= {(c.get("classname"), c.get("name")) for c in failures}

    accepted = "  accept: [{model: 'set.*', check: '*', reason: a known curve}, {check: vif, reason: long ago}]"
    assert "vif" in project.write(study + accepted).snakemake()
    assert ElementTree.parse(project.results / "junit.xml").getroot().get("failures") == "0"
    for report in ("summary.md", "report.html"):
        text = (project.results / report).read_text(encoding="utf-8")
        assert "a known curve" in text
        assert "The entry can be removed" in text
