"""Every example in the README and the docs runs, every link leads somewhere, and every result file is described."""

import os
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from lmdiag_steps.cli import main
from lmdiag_steps.report.terminal import print_outcome
from lmdiag_steps.steps import memo
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.workflow.direct import pending
from lmdiag_steps.workflow.execute import execute
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.studies import open_study

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
BLOCKS = {name: FENCE.findall(page.read_text(encoding="utf-8")) for name, page in PAGES.items()}
ELSEWHERE = {
    r"pip install|pytest": "tests/cli/test_commands.py",  # installs a wheel, and runs it
    r"lmdiag run .*--workflow-profile slurm": "tests/workflow/test_reproducible.py",
    r"python benchmarks/calibration\.py": "tests/verdicts/test_calibration.py",
    r"snakemake --configfile configs/tutorials\.yaml": "tests/steps/test_tutorials.py",
}
"""Commands that install, need a cluster or are slow, with the tests that cover them."""
FORMULAS = {"savings": "sr ~ pop15 + ddpi", "airquality": "Ozone ~ Wind + Temp", "trial": "waist ~ arm + stage + age"}


def small_study(dataset="airquality"):
    """What a fragment is merged into, on a page that has not shown a whole study."""
    return {"datasets": {dataset: {"path": f"data/{dataset}.csv"}}, "models": {"model": {"formula": FORMULAS[dataset]}}}


class Reader:
    """Someone who follows one page from top to bottom in a clone, with the example data in data/ too."""

    def __init__(self, project, capsys):
        self.project, self.capsys, self.study, self.printed = project, capsys, None, ""
        shutil.copytree(ROOT / "configs", "configs")
        shutil.copytree(ROOT / "configs/data", "data")
        rng, n = np.random.default_rng(0), 60
        trial = {"patient": range(n), "arm": ["placebo", "drug"] * (n // 2), "stage": ["I", "II", "III"] * (n // 3)}
        trial |= {"age": rng.integers(40, 100, n), "waist": rng.normal(100, 10, n)}
        pd.DataFrame(trial).to_csv("data/trial.csv", index=False)
        project.write(yaml.safe_dump(small_study()))

    def run(self, path):
        """As Snakemake would, but in this process and without figures, which the last test draws."""
        study = yaml.safe_load(Path(path).read_text(encoding="utf-8"))
        Path(path).write_text(yaml.safe_dump(study | {"figures": "none"}, sort_keys=False), encoding="utf-8")
        plan = Plan(open_study([Path(path)]))
        for job in pending(plan):
            execute(plan.task(job))
        memo.forget()  # it holds files open, which Windows then cannot replace
        assert not list(map(str, plan.mistakes()))
        self.capsys.readouterr()
        return print_outcome(plan.study, plan.facts(plan.summary))

    def yaml(self, text):
        block = yaml.safe_load(text)
        if {"datasets", "models"} <= block.keys():
            study = self.study = block
        elif "datasets" in block:
            study = small_study(*block["datasets"]) | block
        else:
            study = self.study or small_study("savings" if "sr ~" in block.get("formula", "") else "airquality")
            is_of_model = block.keys() <= ModelSpec.model_fields.keys() - {"figures", "thresholds"}
            (next(iter(study["models"].values())) if is_of_model else study).update(block)
        self.project.write(yaml.safe_dump(study, sort_keys=False))
        self.lmdiag("validate", "study.yaml")
        self.run("study.yaml")
        self.capsys.readouterr()

    def lmdiag(self, *arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def sh(self, text):
        self.printed = ""
        for command in (part.strip() for line in text.replace("\\\n", "").splitlines() for part in line.split("&&")):
            if any(re.match(pattern, command) for pattern in ELSEWHERE):
                continue
            match shlex.split(command, comments=True):
                case ["lmdiag", "run", path] | ["snakemake", "--configfile", path]:
                    assert self.run(path), command
                    self.printed += self.capsys.readouterr().out
                case ["lmdiag", *arguments, ">", path]:
                    Path(path).write_text(self.lmdiag(*arguments), encoding="utf-8")
                case ["lmdiag", "export", *arguments]:
                    self.lmdiag("export", *arguments, "--force")  # a page may show the same command twice
                case ["lmdiag", *arguments]:
                    self.printed += self.lmdiag(*arguments)
                case ["python", script, *_] if script.startswith("benchmarks/"):
                    self.project.command("python", ROOT / script, "--help")  # a whole run takes minutes
                case words:
                    assert not words, f"Nothing runs or covers: {command}"

    def text(self, text):
        """After a command, this is what it prints, with `...` for lines left out."""
        if self.printed:
            for part in text.split("...\n"):
                assert " ".join(part.split()) in " ".join(self.printed.replace(os.sep, "/").split())

    def python(self, text):
        if not text.startswith("# lmdiag_steps/"):  # tests/steps/test_new_diagnostic.py runs those
            exec(text, {})

    def snakemake(self, text):
        Path("Snakefile").write_text(text, encoding="utf-8")
        target = re.search(r'output:\s+"(.+)"', text)[1]
        self.project.write(yaml.safe_dump(small_study() | {"figures": "none"}))
        self.project.command("snakemake", target, "--workflow-profile", ROOT / "profiles/default")
        assert Path(target).stat().st_size


@pytest.fixture
def reader(project, capsys, monkeypatch):
    monkeypatch.chdir(project.folder)
    return Reader(project, capsys)


@pytest.mark.parametrize("page", [page for page, blocks in BLOCKS.items() if blocks])
def test_the_examples_run(page, reader):
    for language, text in BLOCKS[page]:
        assert language in ("yaml", "sh", "text", "python", "snakemake"), text
        getattr(reader, language)(text)
        if language != "sh":
            reader.printed = ""


def test_the_tests_that_cover_the_other_commands_exist():
    assert all((ROOT / test).is_file() for test in ELSEWHERE.values())


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(PAGES[page]))):
        path, _, anchor = unquote(link).partition("#")
        target = PAGES[page].parent / (path or page)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], link


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(PAGES["README.md"]))) == set(PAGES) - {"README.md"}


def test_every_file_of_a_run_is_described(project):
    project.write(
        """
datasets: {air: {path: DATA/airquality.csv}}
defaults: {focus: Temp}
models:
  whole: {formula: Ozone ~ Temp + Wind + I(Day > 15), cluster: Month}
  part: {formula: "Ozone ~ Temp + {other}", for_each: {other: [Wind, Day]}, figures: summary, wls: false}
sensitivity: {grid: {model: whole, vary: {estimator: [classical, hc3]}}}
"""
    ).run_here()
    pages = ("results.md", "figures.md", "robustness.md", "sensitivity.md")
    described = "".join(PAGES[page].read_text(encoding="utf-8") for page in pages)
    for file in project.results.rglob("*.*"):
        if file.is_file():
            name = file.name.replace("_1.", "_<i>.").replace("_part.", "_<name>.")
            if file.parents[1].name in ("base", "wls"):
                step = "<step>" if file.stem in ("checks", "curves") else file.parent.name
                name = f"{step}/{name.removesuffix('.parquet')}`"
            assert name in described, file
