"""The CI recipes' own steps. Only the installation is left out."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "docs" / "recipes"
STUDY = """
figures: none
datasets: {savings: {path: savings.csv, id: country}}
defaults: {wls: false}
models:
  kept: {formula: sr ~ pop15 + ddpi}
  changed: {formula: sr ~ pop15}
"""

pytestmark = pytest.mark.skipif(not (shutil.which("git") and shutil.which("bash")), reason="needs git and bash")


def commit(project, study):
    project.write(study)
    project.command("git", "add", "study.yaml", "savings.csv", "baseline.json")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    project.command("git", *identity, "commit", "--no-verify", "-m", "Change the study")


@pytest.fixture
def repository(make_project):
    project = make_project().write(STUDY)
    shutil.copy(ROOT / "configs/data/savings.csv", project.folder)
    project.run_here()
    project.lmdiag("baseline", project.results, "baseline.json")
    project.command("git", "init")
    commit(project, STUDY)
    return project


def succeeds(runner, script, variables):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=runner.folder, env=runner.environment | variables, check=False).returncode == 0


def github_job(repository, runner, cache):
    """Returns the names of the steps that failed, and the job's summary."""
    workflow = yaml.safe_load((RECIPES / "github.yml").read_text())
    summary = cache.with_name(f"{runner.folder.name}.md")
    summary.touch()
    variables = workflow["env"] | {"GITHUB_STEP_SUMMARY": str(summary)}
    failed = []
    for step in workflow["jobs"]["check"]["steps"]:
        conditions = {
            None: not failed,
            "${{ !cancelled() }}": True,
            "${{ !cancelled() && steps.verify.outcome == 'success' }}": "Verify the results" not in failed,
        }
        if not conditions[step.get("if")] or step.get("name") == "Install":
            continue
        paths = step.get("with", {}).get("path", "").replace("${{ env.RESULTS }}", variables["RESULTS"]).split()
        match step.get("uses", "run").partition("@")[0]:
            case "actions/checkout":
                runner.command("git", "clone", repository.folder, ".")
            case "actions/cache/restore" if cache.exists():
                runner.command("tar", "-xf", cache)
            case "actions/cache/save":
                runner.command("tar", "--posix", "-cf", cache, *paths)
            case "actions/upload-artifact":
                assert (runner.folder / paths[0] / "report.html").is_file()
            case "run" if not succeeds(runner, step["run"], variables):
                failed.append(step["name"])
    return failed, summary.read_text(encoding="utf-8")


def written(runner):
    files = [*runner.results.glob("models/**/*.*"), *runner.folder.glob(".lmdiag/*/datasets/*/*")]
    return {path.relative_to(runner.folder): path.stat().st_mtime_ns for path in files}


def test_github_reruns_only_the_changed_model_and_never_shows_stale_results(repository, make_project, tmp_path):
    cache = tmp_path / "cache.tar"
    first, second, third = make_project(), make_project(), make_project()
    failed, summary = github_job(repository, first, cache)
    assert failed == []
    assert "2 models" in summary
    assert "The results are the same" in summary

    commit(repository, STUDY.replace("sr ~ pop15}", "sr ~ pop15 + dpi}") + "gate: {require: [rank < 3]}")
    failed, summary = github_job(repository, second, cache)
    assert failed == ["Run the study", "Show the summary, and compare with the baseline"]
    assert "The gate is tripped" in summary
    assert "| changed | dpi | absent |" in summary
    before, after = written(first), written(second)
    assert {path for path in after if after[path] != before.get(path)} == {p for p in after if "changed" in p.parts}

    commit(repository, STUDY + "modles: {}")
    assert github_job(repository, third, cache) == (["Run the study", "Verify the results"], "")


def test_gitlab_fails_on_the_gate_with_its_reports_in_place(repository):
    project = repository
    job = yaml.safe_load((RECIPES / "gitlab.yml").read_text())["regression-checks"]
    assert succeeds(project, "\n".join(job["script"]), job["variables"])
    assert all((project.folder / path.replace("$RESULTS", "results/study")).is_dir() for path in job["cache"]["paths"])
    shutil.rmtree(project.folder / job["artifacts"]["paths"][0])
    project.write(STUDY + "gate: {require: [n > 50]}")
    assert not succeeds(project, "\n".join(job["script"]), job["variables"])
    assert "n is 50" in (project.folder / job["artifacts"]["reports"]["junit"]).read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_finds_nothing():
    subprocess.run(["actionlint", RECIPES / "github.yml"], check=True)
