"""The same bytes from any folder, machine setting or executor."""

import getpass
import importlib.util
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

ROOT = Path(__file__).parents[2]
STUDY = """
datasets:
  teeth: {path: data/toothgrowth.csv, labels: {len: Länge (µm)}}
models:
  full: {formula: len ~ supp * dose, focus: dose, explore: true}
  each: {formula: len ~ log(dose), by: [supp], figures: none, wls: false}
  broken: {formula: len ~ absent}
sensitivity:
  grid: {model: full, vary: {response: [len, log(len)], estimator: [classical, hc3]}}
gate: {require: [n > 40]}
"""


def prepared(project):
    (project.folder / "data").mkdir()
    shutil.copy(ROOT / "configs/data/toothgrowth.csv", project.folder / "data")
    return project.write(STUDY)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def differing(first, second):
    first, second = contents(first), contents(second)
    return sorted(name for name in first | second if first.get(name) != second.get(name))


@pytest.fixture(scope="module")
def local(make_project):
    project = prepared(make_project())
    project.snakemake("--cores", "1", code=1, TZ="UTC", LC_ALL="C.UTF-8", PYTHONHASHSEED="1")
    models = pq.read_table(project.results / "models.parquet").to_pylist()
    assert [row["model"] for row in models if row["error"]] == ["broken"]
    assert len(list(project.results.glob("models/full/**/*.png"))) > 10
    assert list(project.results.glob("sensitivity/grid/*.png"))
    return project


def test_results_are_the_same_bytes_wherever_they_are_made(local, project):
    project.folder /= "ein Ordner"
    project.folder.mkdir()
    project.study = project.folder / "study.yaml"
    prepared(project)
    (project.folder / "matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\nsavefig.dpi: 20\n")
    settings = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "LANG": "de_DE", "PYTHONHASHSEED": "2", "OPENBLAS_NUM_THREADS": "4"}
    project.lmdiag("run", "study.yaml", "--cores", "3", "--config", "output=elsewhere", code=1, **settings)
    assert differing(local.results, project.folder / "elsewhere") == []


def test_other_files_in_the_folder_reach_no_result(project):
    (project.folder / "salaries.csv").touch()
    project.write("datasets: {d: {path: absent.csv}}\nmodels: {m: {formula: y ~ x}}").run_here()
    assert "salaries" not in (project.results / "summary.md").read_text(encoding="utf-8")


def test_no_artifact_names_a_path_a_host_or_a_time(local):
    paths = [re.escape(str(path)) for path in (local.folder.name, ROOT, sys.prefix)]
    names = [rf"(?<![\w+/:-]){re.escape(name)}(?![\w+/=-])" for name in (socket.gethostname(), f"{getpass.getuser()}@")]
    telling = re.compile("|".join([*paths, *names, r"20\d\d-\d\d-\d\d[T ]\d\d:"]))
    for name, content in contents(local.results).items():
        if name.endswith(".png"):
            assert not re.search(rb"tEXt|iTXt|zTXt|tIME", content.partition(b"IDAT")[0]), name
            continue
        if name.endswith(".parquet"):
            table = pq.read_table(local.results / name)
            content = f"{table.schema.metadata} {table.to_pydict()}".encode()
        assert not telling.search(re.sub(r"base64,[\w+/=]+", "", content.decode())), name


@pytest.mark.skipif(
    not importlib.util.find_spec("snakemake_executor_plugin_cluster_generic"),
    reason="needs snakemake-executor-plugin-cluster-generic",
)
def test_a_cluster_gives_the_same_bytes_with_one_job_for_each_model(local, project):
    prepared(project)
    submit = project.folder / "submit"
    submit.write_text('#!/bin/sh\necho "$1 $2 $3" >> jobs.txt\nsh "$4" >> jobs.log 2>&1\necho $$\n')
    submit.chmod(0o755)
    flags = ["--workflow-profile", "slurm", "--executor", "cluster-generic", "--seconds-between-status-checks", "1"]
    command = "./submit {name} {threads} {resources.mem_mb}"
    printed = project.lmdiag("run", "study.yaml", *flags, "--cluster-generic-submit-cmd", command, code=1)
    assert differing(local.results, project.results) == []
    assert printed.count("Report: ") == 1, "a tripped gate is not tried again"
    jobs = [line.split() for line in (project.folder / "jobs.txt").read_text().splitlines()]
    assert sorted(name.partition("_")[0] for name, _, _ in jobs) == [
        "load",
        *["model"] * 4,
        "sensitivity",
        "specifications",
    ]
    assert {cores for _, cores, _ in jobs} == {"1"}
    assert all(500 < int(megabytes) < 1000 for _, _, megabytes in jobs)


def test_a_job_asks_for_memory_by_the_size_of_its_data(project):
    with (project.folder / "large.csv").open("wb") as file:
        file.truncate(100_000_000)
    datasets = "datasets: {large: {path: large.csv}, small: {path: DATA/anscombe.csv}}"
    project.write(datasets + "\nmodels: {m: {dataset: '{d}', formula: y ~ x, for_each: {d: [large, small]}}}")
    printed = project.snakemake("--dry-run")
    asked = dict(re.findall(r"rule fit:.*?job=m\.(\w+).*?mem_mb=(\d+)", printed, re.DOTALL))
    assert int(asked["large"]) >= int(asked["small"]) + 200


def test_the_slurm_profile_keeps_the_default_profiles_settings():
    default, slurm = (
        yaml.safe_load((ROOT / f"profiles/{name}/config.yaml").read_text()) for name in ("default", "slurm")
    )
    assert {key for key in default if slurm.get(key) != default[key]} <= {"cores", "scheduler-subsample"}


def test_snakemake_lints_nothing_but_the_absent_log_files(project):
    printed = prepared(project).snakemake("--lint", "text", code=1)
    assert set(re.findall(r"^ +\* (.*):$", printed, re.MULTILINE)) == {"No log directive defined"}


@pytest.mark.skipif(not shutil.which("snakefmt"), reason="needs snakefmt")
def test_snakefmt_changes_nothing():
    subprocess.run(["snakefmt", "--check", "-l", "120", "Snakefile", "workflows"], cwd=ROOT, check=True)
