"""A run takes from the results folder what is outdated, and nothing else."""

from contextlib import chdir

import pytest

from lmdiag_steps.errors import Mistake
from lmdiag_steps.workflow.execute import execute
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.studies import open_study

STUDY = """
figures: none
defaults: {wls: false}
datasets: {d: {path: DATA/pressure.csv}}
models:
  a: {formula: pressure ~ temperature}
"""


@pytest.mark.parametrize("name", ["summary.md", "manifest.json", "models.parquet", "models"])
def test_a_users_file_with_a_results_name_is_not_replaced(project, name):
    content = '{"artifacts": ["study.yaml"]}'
    (project.folder / name).write_text(content)
    with pytest.raises(Mistake, match=rf"study.yaml:7: output: the results would replace {name},"):
        project.write(STUDY + "output: .").run_here()
    assert (project.folder / name).read_text() == content


def test_another_programs_manifest_deletes_nothing(project):
    project.write(STUDY + "output: .").run_here()
    (project.folder / "manifest.json").write_text('{"artifacts": ["study.yaml"]}')
    project.run_here()
    assert project.study.exists()


def test_a_model_that_an_unfinished_run_added_goes_again(project):
    project.write(STUDY).run_here()
    with chdir(project.folder):
        plan = Plan(open_study([project.write(STUDY + "  b: {formula: pressure ~ 1}").study]))
        execute(plan.task(plan.by_name["fit", "b"]))
    assert (project.results / "models/b").exists()
    project.write(STUDY).run_here()
    assert not (project.results / "models/b").exists()


def test_a_name_that_changes_only_in_case_keeps_its_results(project):
    project.write(STUDY).run_here()
    if not (renamed := project.results / "models/A").exists():
        renamed.symlink_to("a")  # one folder under both names, as on Windows and macOS
    project.write(STUDY.replace("  a:", "  A:")).run_here()
    assert (renamed / "base/fit/coefficients.parquet").exists()


def test_odd_characters_in_the_folders_name(project):
    project.study = project.folder / "my {first} @étude.yaml"
    project.write(STUDY).snakemake()
    assert (project.folder / "results/my {first} @étude/manifest.json").exists()


def test_study_is_no_key_of_a_study_file(project):
    assert "study.yaml:7: study: unknown key" in project.write(STUDY + "study: My trial").snakemake(code=1)
