"""A changed setting reruns only the jobs whose files it can change, and gives the bytes of a cold run."""

import shutil
from contextlib import chdir

import pandas as pd
import pytest

from lmdiag_steps.workflow.direct import pending
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.studies import open_study
from lmdiag_steps.workflow.validate import mistakes_in

STUDY = """
figures: all
datasets:
  d:
    path: DATA/airquality.csv
    id: Day
    derive: {day of year: 31 * Month + Day, gust: 2 * Wind}
    labels: {Ozone: ppb, Wind: mph, Temp: heat, Month: moon, Day: date, day of year: time, gust: squall}
models:
  wind: {formula: Ozone ~ log(Wind), explore: true, focus: Wind}
  series: {formula: Temp ~ gust, order_by: day of year, cluster: Month, wls: false}
  dot: {formula: Solar.R ~ ., wls: false, figures: summary}
sensitivity:
  grid: {model: wind, vary: {covariates: [Temp]}}
"""
LABELLED = {"residuals", "linearity", "normality", "heteroscedasticity", "independence", "outliers", "leverage"}
LABELLED |= {"influence"}
DOT = {"residuals", "model_report"}


def keys(project, text):
    with chdir(project.write(text).folder):
        return {(job.rule, job.name, job.section): job.key for job in Plan(open_study([project.study])).jobs[:-1]}


def changed(project, old, new, study=STUDY):
    """The rules that get a new key, by model, grid or dataset."""
    assert old in study
    before, rules = keys(project, study), {}
    for job, key in keys(project, study.replace(old, new)).items():
        if before.get(job) != key:
            rules.setdefault(job[2][1], set()).add(job[0])
    return rules


def contents(project):
    files = (path for path in project.results.rglob("*") if path.is_file())
    return {path.relative_to(project.results).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("label", "model"), [("mph", "wind"), ("ppb", "wind"), ("squall", "series"), ("time", "series"), ("moon", "series")]
)
def test_a_label_reruns_the_figures_of_the_models_that_use_its_column(project, label, model):
    own = LABELLED | {"advice", "model_report"} | ({"wls_figures", "explore"} if model == "wind" else set())
    assert changed(project, label, "new") == {model: own, "dot": DOT}


def test_the_label_of_the_id_or_one_without_figures_reruns_next_to_nothing(project):
    assert changed(project, "date", "new") == {"dot": DOT}
    undrawn = STUDY.replace("figures: all", "figures: none").replace("figures: summary", "figures: none")
    assert changed(project, "mph", "new", undrawn) == {}


def test_settings_rerun_no_step_that_ignores_them(project):
    assert changed(project, "figures: summary", "figures: none") == {"dot": DOT}
    assert changed(project, "explore: true", "explore: {span: 0.5}") == {"wind": {"explore", "model_report"}}
    assert "grid" not in changed(project, "explore: true", "explore: true, wls: false")
    for old, new in (("figures: all", "figures: summary"), ("focus: Wind", "focus: log(Wind)")):
        assert not {"fit", "wls"} & changed(project, old, new)["wind"]
    assert "load" in changed(project, "2 * Wind", "3 * Wind")["d"]


def test_new_labels_show_and_give_the_bytes_of_a_cold_run(project):
    project.write(STUDY).run_here()
    before = contents(project)
    project.write(STUDY.replace("Wind: mph, ", "").replace("time", "new").replace("moon", "other"))
    with chdir(project.folder):
        ran = {job.rule for job in pending(Plan(open_study([project.study])))}
    assert ran == LABELLED | {"wls_figures", "explore", "advice", "model_report", "summarise"}
    project.run_here()
    rerun = contents(project)
    assert not project.mistakes
    assert {
        "models/wind/wls/fit/spread.png",
        "models/wind/wls/linearity/partial_residuals.png",
        "models/series/base/independence/independence.png",
        "models/series/base/influence/clusters.png",
    } < {name for name in rerun if rerun[name] != before[name]}
    for folder in ("results", ".lmdiag"):
        shutil.rmtree(project.folder / folder)
    project.run_here()
    assert contents(project) == rerun


def test_a_label_of_no_column_is_a_mistake_even_if_nothing_else_reruns(project):
    study = """
    figures: none
    datasets: {d: {path: DATA/airquality.csv, labels: {Wind: mph}}}
    models: {m: {formula: Ozone ~ Wind}}
    """
    project.write(study).run_here()
    sound = contents(project)
    plan = project.write(study.replace("Wind: mph", "wind: mph")).run_here()
    message = "datasets.d.labels.wind: airquality.csv has no column 'wind'. Did you mean 'Wind'?"
    assert project.mistakes == list(map(str, mistakes_in(plan.study))) == [message]
    assert pd.read_parquet(project.results / "models.parquet")["error"].tolist() == [message]
    project.write(study).run_here()
    assert contents(project) == sound
