"""The figures that the steps write."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

from lmdiag_steps.stats.loess import Loess

DIAGNOSTIC = {
    "residuals": "fitted overview predictors",
    "linearity": "added_variables box_cox detrended partial_residuals",
    "normality": "normality",
    "vif": "vif",
    "heteroscedasticity": "spread",
    "independence": "independence",
    "outliers": "outliers pairs",
    "leverage": "leverage pairs",
    "influence": "dfbetas focus_change influence measures",
}
EVERY_FIGURE = {f"{step}/{name}" for step, names in DIAGNOSTIC.items() for name in names.split()}

STUDY = """
datasets:
  savings: {path: DATA/savings.csv, id: country, labels: {sr: "Savings ($ per $100) <net>"}}
  teeth: {path: DATA/toothgrowth.csv}
  anscombe: {path: DATA/anscombe.csv}
  made: {path: made.parquet}
defaults: {dataset: savings, wls: false}
models:
  savings: {formula: sr ~ pop15 + pop75 + dpi + ddpi, focus: [ddpi], wls: true}
  summary: {formula: sr ~ pop15, figures: summary}
  mean: {formula: sr ~ 1, wls: true}
  three_rows: {formula: sr ~ dpi, subset: dpi > 2635, wls: true}
  bases: {formula: "log(sr) ~ 0 + poly(dpi, 2) + ns(log(ddpi), df = 2) + pop15:pop75", weights: pop15, focus: [dpi]}
  aliased: {formula: sr ~ dpi + I(2 * dpi), focus: ["I(2 * dpi)"]}
  factors: {dataset: teeth, formula: len ~ supp * factor(dose), cluster: supp, order_by: dose, wls: true}
  leverage_one: {dataset: anscombe, formula: y4 ~ x4, wls: true}
  perfect: {dataset: anscombe, formula: I(2 * x1) ~ x1}
  wide: {dataset: made, formula: y ~ ., subset: x0 > 1.8, focus: [x39]}
  long: {dataset: made, formula: y ~ x0}
"""


@pytest.fixture(scope="module")
def models(make_project):
    project, rng = make_project(), np.random.default_rng(0)
    columns = {f"x{j}": rng.normal(size=12_000) for j in range(40)}
    columns["y"] = columns["x37"] ** 2 + rng.normal(size=12_000)
    pq.write_table(pa.table(columns), project.folder / "made.parquet")
    project.write(STUDY).run_here()
    assert project.mistakes == []
    return project.results / "models"


def figures(folder):
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.png")}


def test_both_fits_have_every_figure(models):
    assert figures(models / "savings/base") == EVERY_FIGURE
    assert figures(models / "savings/wls") == EVERY_FIGURE | {"fit/spread", "fit/qq", "fit/coefficients"}


def test_summary_draws_only_the_overview(models):
    assert figures(models / "summary/base") == {"residuals/overview"}


@pytest.mark.parametrize(
    "model", ["mean", "three_rows", "bases", "aliased", "factors", "leverage_one", "perfect", "long"]
)
def test_awkward_models_have_an_overview_and_a_figure_for_each_step(models, model):
    found = figures(models / model / "base")
    assert "residuals/overview" in found
    assert {name.split("/")[0] for name in found} == set(DIAGNOSTIC) - ({"vif"} if model == "mean" else set())


def test_a_wide_model_is_paged_with_the_focus_and_then_the_worst_term_first(models):
    folder = models / "wide/base/residuals"
    assert figures(folder) == {"overview", "fitted", "predictors", "predictors_2", "predictors_3"}
    curves = pq.read_table(folder / "curves.parquet").to_pylist()
    order = list(dict.fromkeys(row["against"] for row in curves if row["figure"] == "predictors"))
    assert order[:2] == ["x39", "x37"] and len(order) == 36


def test_the_stored_curve_is_the_smooth_of_the_stored_residuals(models):
    base = models / "savings/base"
    fitted = pq.read_table(base / "fit/cases.parquet")["fitted"].to_numpy()
    standardized = pq.read_table(base / "residuals/cases.parquet")["standardized"].to_numpy()
    expected = Loess(fitted).curve(np.sqrt(abs(standardized)), band=True)
    curves = pq.read_table(base / "heteroscedasticity/curves.parquet").to_pandas().query("against == 'fitted'")
    assert_allclose(curves[["x", "fit", "conf_high"]].T, [expected.x, expected.fit, expected.fit + expected.margin])


def test_no_figures_means_no_drawing_code(project):
    project.write("{figures: none, datasets: {d: {path: DATA/savings.csv}}, models: {m: {formula: sr ~ dpi}}}")
    code = (
        "import sys, pathlib, tests.conftest as c; c.Project(pathlib.Path(sys.argv[1])).run_here();"
        "print([name for name in sys.modules if name.startswith(('PIL', 'lmdiag_steps.plots.'))])"
    )
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", code, project.folder], cwd=root, capture_output=True, text=True)
    assert (done.stdout, figures(project.results)) == ("[]\n", set()), done.stderr


def test_clusters_are_listed_by_name(models):
    clusters = pq.read_table(models / "factors/base/influence/clusters.parquet").to_pydict()
    assert (sorted(clusters["cluster"]), clusters["n"]) == (["OJ", "VC"], [30, 30])
