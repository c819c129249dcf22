from contextlib import chdir

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import lmdiag_steps
from lmdiag_steps.workflow.direct import pending
from lmdiag_steps.workflow.execute import execute
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.receipts import Receipt
from lmdiag_steps.workflow.studies import open_study

STUDY = """
datasets:
  air: {path: DATA/airquality.csv, derive: {twice: 2 * Temp, "five times": 0 * Temp + 5, exact: Temp + Wind}}
  teeth: {path: DATA/toothgrowth.csv}
  anscombe: {path: DATA/anscombe.csv}
defaults: {dataset: air, explore: true, wls: false}
models:
  ozone: {formula: Ozone ~ Solar.R + I(Temp^2) + Wind + Temp, figures: none}
  declared: {formula: Ozone ~ log(Solar.R) + Wind, figures: none, explore: {surface: [Solar.R, Wind]}}
  teeth: {dataset: teeth, formula: len ~ log(dose) * supp + offset(dose), weights: 1 / dose, figures: none}
  one_predictor: {dataset: anscombe, formula: y4 ~ x4}
  factors: {formula: Ozone ~ factor(Month)}
  logged: {formula: "Ozone ~ ns(log(Solar.R), df = 3)"}
  mean: {formula: Ozone ~ 1}
  perfect: {formula: exact ~ Temp + Wind}
  flat: {formula: Ozone ~ Temp + twice}
  constant: {formula: "`five times` ~ Temp + Wind"}
  three_rows: {formula: Ozone ~ Temp + Wind, subset: Month == 5 & Day < 4}
  misspelt: {formula: Ozone ~ Temp + Wind, explore: {surface: [Temp, Wnd]}}
  by_factor: {dataset: teeth, formula: len ~ dose + supp, explore: {surface: [dose, supp]}}
  same_twice: {formula: Ozone ~ Temp + Wind, explore: {surface: [Temp, Temp]}}
"""


@pytest.fixture(scope="module")
def explored(make_project):
    """Only the steps that exploring needs are run."""
    project = make_project().write(STUDY)
    project.errors = {}
    with chdir(project.folder):
        plan = Plan(open_study([project.study]))
        for job in pending(plan):
            if job.rule in ("load", "fit", "explore"):
                execute(plan.task(job))
                assert "traceback" not in plan.facts(job), plan.facts(job)["traceback"]
                project.errors[job.name] = Receipt.read(plan.task(job).receipt).errors
    return project


def table(project, model, name):
    return pq.read_table(project.results / "models" / model / "explore" / f"{name}.parquet").to_pydict()


def figures(project, model):
    return {path.stem for path in (project.results / "models" / model / "explore").glob("*.png")}


def test_without_figures_the_tables_are_still_written(explored):
    assert not figures(explored, "ozone")
    variables, pairs = table(explored, "ozone", "variables"), table(explored, "ozone", "pairs")
    wind = [column[variables["variable"].index("Wind")] for column in variables.values()]
    assert wind[1:] == pytest.approx([2.3, 7.4, 9.7, 11.5, 20.7, 9.93963963964, 3.55771324102])
    assert ("Wind", "Ozone", pytest.approx(-0.612496576314)) in list(zip(*pairs.values(), strict=True))
    assert table(explored, "ozone", "coplot_intervals")["low"][4:] == [56.5, 70.5, 77.5, 82.5]


def test_the_surface_takes_the_two_strongest_columns_and_stays_in_their_hull(explored):
    surface = table(explored, "ozone", "surface")
    assert (surface["x_name"][0], surface["y_name"][0]) == ("Temp", "Wind")
    fit = {(round(x, 6), round(y, 6)): z for x, y, z in zip(surface["x"], surface["y"], surface["fit"], strict=True)}
    assert fit[77, 9.66] == pytest.approx(25.0972554605474)
    assert fit[97, 20.7] is None
    assert table(explored, "declared", "surface")["x_name"][0] == "Solar.R"


def test_fitted_curves_equal_predict_with_weights_and_an_offset(explored):
    effects = table(explored, "teeth", "effects")
    found = np.array([effects[name] for name in ("fit", "conf_low", "conf_high")]).T[[0, -3, -2, -1]]
    from_r = [
        [13.7384615385, 12.0218807502, 15.4550423267],
        [28.0938461538, 25.1206410133, 31.0670512944],
        [20.6661538462, 19.0991371470, 22.2331705453],
        [16.7946153846, 15.2275986854, 18.3616320838],
    ]
    np.testing.assert_allclose(found, from_r)
    assert effects["level"][-3:] == [None, "OJ", "VC"]


def test_numbers_used_as_levels_get_a_mean_at_each_level(explored):
    effects = table(explored, "factors", "effects")
    assert effects["x"] == [5, 6, 7, 8, 9]
    assert effects["fit"][0] == pytest.approx(23.61538, rel=1e-6)


def test_the_hat_matrix_shows_a_leverage_of_one(explored):
    hat = np.reshape(table(explored, "one_predictor", "hat_matrix")["hat"], (11, 11))
    assert (hat[7, 7], hat[0, 1], hat[0, 7]) == pytest.approx((1, 0.1, 0))


@pytest.mark.parametrize(
    ("model", "drawn", "absent", "reason"),
    [
        ("one_predictor", "effects", "coplot", "two numeric predictors"),
        ("factors", "response_by_factor", "contour", "two numeric predictors"),
        ("mean", "qq_among_normal", "pairs", "two numeric predictors"),
        ("perfect", "surface", "qq_among_normal", "holds the other columns"),
        ("flat", "coplot", "contour", "near one line"),
        ("constant", "pairs", "contour", "does not vary"),
        ("three_rows", "hat_matrix", "surface", "fewer than 8 rows"),
    ],
)
def test_awkward_models_get_what_can_be_drawn(explored, model, drawn, absent, reason):
    assert {"variables", drawn} <= figures(explored, model)
    assert absent not in figures(explored, model)
    assert reason in table(explored, model, "notes")["message"][0]


@pytest.mark.parametrize(
    ("model", "message"),
    [("misspelt", "Did you mean 'Wind'"), ("by_factor", "'supp' is a factor"), ("same_twice", "two different")],
)
def test_a_bad_surface_is_a_mistake_at_its_key(explored, model, message):
    ((found, key),) = explored.errors[model]
    assert message in found
    assert key == ["models", model, "explore", "surface"]


def test_the_curve_of_a_logged_predictor_is_even_on_the_log_scale(explored):
    assert table(explored, "logged", "effects")["x"] == pytest.approx(np.geomspace(7, 334, 60))
    assert "effects" in figures(explored, "logged")


def test_no_surface_runs_wild_over_an_empty_area():
    rng = np.random.default_rng(0)
    arm, size = np.arange(200) % 2, rng.lognormal(size=200)
    frame = pd.DataFrame({"a": size * np.where(arm, 1, rng.uniform(0, 0.01, 200)), "b": size * (1 - arm)})
    found = lmdiag_steps.diagnose(frame.assign(y=rng.normal(size=200)), "y ~ a + b", explore=True, figures="none")
    assert found.table("explore/notes")["message"].str.contains("runs wild").any()


def test_the_held_values_name_an_offset_and_a_numbered_factors_commonest_level():
    frame = pd.DataFrame({"g": [1] * 4 + [2, 2, 2, 3, 3, 3], "t": np.arange(10.0), "y": np.arange(10) % 3})
    found = lmdiag_steps.diagnose(frame, "y ~ factor(g) + offset(t)", explore=True, figures="none")
    assert found.table("explore/notes")["message"].str.endswith("g = 1 and t = 4.").any()
