"""After any abrupt end, no worker is left, nothing partial passes for a result, and the next run completes."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

STUDY = """
figures: summary
datasets: {d: {path: DATA/airquality.csv}}
models: {m: {formula: "{y} ~ Wind", for_each: {y: [Ozone, Temp, Day]}}}
"""
COMMAND = ["snakemake", "-s", str(Path(__file__).parents[2] / "Snakefile"), "--configfile", "study.yaml"]


@pytest.fixture(scope="module")
def undisturbed(make_project):
    project = make_project().write(STUDY)
    project.snakemake()
    return project


def contents(project):
    return {p.relative_to(project.results): p.read_bytes() for p in project.results.rglob("*") if p.is_file()}


def assert_recovers(project, undisturbed):
    whole = contents(undisturbed)
    assert all(whole[name] == data for name, data in contents(project).items() if not name.name.startswith("."))
    project.snakemake("--unlock")
    project.snakemake()
    assert contents(project) == whole
    assert json.loads((project.results / "manifest.json").read_bytes())["artifacts"]


@pytest.mark.parametrize("ending", ["ctrl_c", "sigkill", "worker_killed"])
def test_signals(project, undisturbed, ending):
    project.write(STUDY)
    run = psutil.Popen(COMMAND, cwd=project.folder, env=project.environment, stderr=subprocess.PIPE, text=True)
    while not list(project.results.glob("models/*/base/fit/checks.parquet")):
        assert run.poll() is None
        time.sleep(0.01)
    workers = run.children()
    assert workers
    if ending == "sigkill":
        run.kill()
    elif ending == "ctrl_c":
        for process in (run, *workers):
            process.send_signal(signal.SIGINT)
    else:
        for worker in workers:
            worker.kill()
    printed = run.communicate(timeout=120)[1]
    # A worker that is killed between two jobs is simply replaced.
    assert run.returncode != 0 or ending == "worker_killed"
    assert "Traceback" not in printed
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs(workers, timeout=3)[1])
    assert_recovers(project, undisturbed)


def test_a_full_disk(project, undisturbed):
    project.write(STUDY)
    # A limit on a file's size fails a write halfway, as a full disk does.
    printed = project.command("sh", "-c", 'ulimit -f 32; exec "$@"', "sh", *COMMAND, code=1)
    assert "File too large" in printed
    assert "Traceback" not in printed
    assert_recovers(project, undisturbed)
