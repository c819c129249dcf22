"""Advice is pasted into real studies, which must then show what the advice promised."""

import numpy as np
import pandas as pd
import pytest
import yaml

import lmdiag_steps
from lmdiag_steps.steps.advice import bench, errors, planning, trials, words
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.phrases import number

N = 200
ODD = "dose: #1 `ü` {a}"
QUOTED = "`dose: #1 \\`ü\\` {a}`"
PLANTED = {
    "curve": ({"formula": "curve ~ x + z"}, "linearity", "I(x^2)"),
    "two_curves": ({"formula": "two_curves ~ x + z", "focus": "x"}, "linearity", "I(z^2)"),
    "logarithm": ({"formula": "logarithm ~ skewed + z", "focus": "skewed"}, "linearity", "log(skewed)"),
    "far_dose": ({"formula": "saturating ~ dose"}, "linearity", "log(dose)"),
    "wave": ({"formula": "wave ~ x + z"}, "linearity", "ns(x"),
    "wave_beyond_square": ({"formula": "wave ~ x + I(x^2) + z"}, "linearity", "ns(x"),
    "product": ({"formula": "product ~ x + z"}, "linearity", "x:z"),
    "growth": ({"formula": "growth ~ x + z"}, "linearity", "log(growth)"),
    "year": ({"formula": "curve ~ year + z"}, "linearity", "I((year - "),
    "odd_name": ({"formula": f"curve ~ {QUOTED} + z"}, "linearity", "^2)"),
    "funnel": ({"formula": "funnel ~ x + z"}, "heteroscedasticity", "inference: hc3"),
    "weighted_funnel": ({"formula": "funnel ~ x + z", "weights": "w + 1"}, "heteroscedasticity", "inference: hc3"),
    "noisy_group": ({"formula": "noisy_group ~ x + g"}, "heteroscedasticity", "inference: hc3"),
    "curve_and_funnel": ({"formula": "both ~ x + z"}, "linearity", "I(x^2)"),
    "power_law": ({"formula": "brain ~ body"}, "heteroscedasticity", "log(brain) ~ log(body)"),
    "lognormal": ({"formula": "lognormal ~ z"}, "normality", "log(lognormal)"),
    "serial": ({"formula": "serial ~ x + z", "order_by": "t"}, "independence", "inference: hac"),
    "clustered": ({"formula": "clustered ~ x + z", "cluster": "site"}, "independence", "inference: cluster"),
}
OTHERS = {
    "sound": {"formula": "sound ~ x + z"},
    "collinear": {"formula": "sound ~ x + twin + z"},
    "typo": {"formula": "typo ~ x + z"},
    "typo_in_funnel": {"formula": "typo_in_funnel ~ x + z"},
    "coded": {"formula": "sound ~ x + coded"},
    "heavy": {"formula": "heavy ~ x + z"},
    "ozone": {"dataset": "air", "formula": "Ozone ~ Solar.R + Wind + Temp"},
}
MODELS = {name: model for name, (model, _, _) in PLANTED.items()} | OTHERS


def simulated(n=N):
    rng = np.random.default_rng(2)
    x, (z, e, other), t = rng.uniform(1, 10, n), rng.normal(size=(3, n)), rng.permutation(n)
    skewed, g, site = np.exp(1.2 * other), rng.choice(["a", 'b "q"', "c"], n), np.arange(n) % 20
    sound, serial = x + z + e, e.copy()
    for i in range(1, n):
        serial[i] += 0.6 * serial[i - 1]
    columns = {"x": x, ODD: x, "year": x + 2000, "z": z, "t": t, "g": g, "site": site, "skewed": skewed}
    columns |= {"twin": x + 0.4 * other, "w": rng.uniform(size=n), "id": [f"P{{{i}}}" for i in range(n)]}
    columns |= {"sound": sound, "curve": sound + 0.15 * (x - 5) ** 2, "wave": sound + 2 * np.sin(1.1 * x)}
    columns |= {"two_curves": sound + 0.15 * (x - 5) ** 2 - 0.7 * z**2, "logarithm": 2 * np.log(skewed) + z + e}
    columns |= {"product": sound + 0.4 * (x - 5) * z, "growth": np.exp(0.3 * sound), "lognormal": np.exp(e)}
    columns |= {"funnel": z + x * e, "both": z + x * e / 4 + 0.3 * (x - 5) ** 2, "serial": x + serial[t]}
    columns |= {"noisy_group": x + e * np.where(g == 'b "q"', 4, 1), "clustered": sound + other[site]}
    columns |= {"dose": (dose := np.resize([1, 2, 4, 64], n)), "saturating": np.log(dose) + 2 * e}
    columns |= {"coded": np.where(np.arange(n) % 50, z, 9)}
    columns |= {"body": np.exp(2 * z), "brain": np.exp(1.8 * z + e / 2)}
    columns |= {"typo_in_funnel": z + x * e + 150 * (np.arange(n) == 7)}
    return pd.DataFrame(columns | {"typo": sound + 12 * (np.arange(n) == 7), "heavy": x + np.sign(e) * e**2})


def run(project, models):
    datasets = {"own": {"path": "own.csv", "id": "id"}, "air": {"path": "DATA/airquality.csv"}}
    study = {"figures": "none", "datasets": datasets, "defaults": {"dataset": "own", "wls": False}, "models": models}
    project.write(yaml.safe_dump(study)).run_here()
    assert not project.mistakes
    checks = pd.read_parquet(project.results / "checks.parquet").query("status in ['warn', 'fail']")
    alarms = {name: set(checks.loc[checks["model"] == name, "step"]) for name in models}
    return alarms, {
        name: pd.read_parquet(project.results / f"models/{name}/advice/remedies.parquet") for name in models
    }


@pytest.fixture(scope="module")
def study(make_project):
    """Each model's steps with alarms, and its remedies, which hold the steps with alarms once they are pasted."""
    project = make_project()
    simulated().to_csv(project.folder / "own.csv", index=False)
    alarms, remedies = run(project, MODELS)
    pasted = {
        f"{name}-{row}": MODELS[name] | yaml.safe_load(lines)
        for name, table in remedies.items()
        for row, lines in table["yaml"].dropna().items()
    }
    after = run(project, pasted)[0]
    return alarms, {
        name: t.assign(after=[after.get(f"{name}-{row}") for row in t.index]) for name, t in remedies.items()
    }


@pytest.mark.parametrize("name", PLANTED)
def test_pasting_the_recommended_lines_clears_the_planted_fault(study, name):
    (_, step, change), best = PLANTED[name], study[1][name].iloc[0]
    assert step in study[0][name]
    assert best["recommended"]
    assert change in best["yaml"]
    assert best["after"] == set()


@pytest.mark.parametrize("name", MODELS)
def test_every_finding_has_a_next_step_and_every_outcome_is_true(study, name):
    remedies = study[1][name]
    assert set(remedies["step"]) == study[0][name]
    assert remedies["recommended"].is_monotonic_decreasing
    for row in remedies.dropna(subset="yaml").itertuples():
        assert ("No warning remains" in row.outcome) == (not row.after)
        assert ("Still there" in row.outcome or "worse" in row.outcome) == bool(row.after)
        assert "subset" not in row.yaml


def test_the_curve_is_mended_before_the_spread_is_judged(study):
    assert study[1]["curve_and_funnel"]["advice"][0].startswith("Add the square of x")
    assert study[1]["curve_and_funnel"]["yaml"][0].endswith("inference: hc3")


def test_a_sound_model_gets_an_empty_table(study):
    assert study[1]["sound"].empty
    assert list(study[1]["sound"])[:7] == ["step", "check", "term", "advice", "yaml", "outcome", "recommended"]


@pytest.mark.parametrize("name", ["funnel", "weighted_funnel", "noisy_group"])
def test_the_offered_weights_clear_the_unequal_variance(study, name):
    (offered,) = study[1][name].query("yaml.str.startswith('weights', na=False)", engine="python").itertuples()
    assert offered.after == set()


def test_collinearity_is_left_to_the_author_with_choices_that_clear_it(study):
    offered = study[1]["collinear"].dropna(subset="yaml")
    assert offered["yaml"].tolist() == ["focus: [z]", "formula: sound ~ x + z"]
    assert offered["after"].tolist() == [set(), set()]
    assert not offered["recommended"].any()


def test_an_outlier_is_to_be_checked_and_not_deleted(study):
    remedies = study[1]["typo"]
    assert "Check the record of P{7}" in remedies["advice"][0]
    assert remedies["yaml"].isna().all()


def test_a_gross_error_is_looked_into_first_and_never_weighted_away(study):
    remedies = study[1]["typo_in_funnel"]
    assert "Check the record of P{7}" in remedies["advice"][0]
    assert remedies["advice"].str.startswith("Check the record").sum() == 1
    assert remedies["yaml"].dropna().tolist() == ["inference: hc3"]


def test_a_code_for_missing_values_is_looked_into_first(study):
    assert "under the dataset's na" in study[1]["coded"].iloc[0]["advice"]


def test_two_plain_curves_get_no_spline(study):
    assert not study[1]["two_curves"]["yaml"].str.contains("ns(", regex=False).any()


def test_a_log_overshoots_on_airquality_and_a_cube_root_does_not(study):
    remedies = study[1]["ozone"]
    assert "I(Ozone^(1/3))" in remedies["yaml"][0]
    assert "changes what the coefficients mean" in remedies["advice"][0]
    (log,) = remedies.query("advice == 'Taking the log of Ozone goes too far.'").itertuples()
    assert "worse" in log.outcome or "overshoots" in log.outcome
    assert pd.isna(log.yaml)


def test_large_data_is_tried_on_a_sample_which_claims_nothing_that_it_cannot_see(project, monkeypatch):
    monkeypatch.setattr(bench, "_MOST_ROWS", 500)
    frame = simulated(5000)
    frame.loc[7, "curve"] += 30
    frame["serial"] += 0.15 * (frame["x"] - 5) ** 2
    frame.to_csv(project.folder / "own.csv", index=False)
    remedies = run(project, {name: MODELS[name] for name in ("curve", "serial")})[1]
    assert remedies["curve"]["outcome"][0].startswith("Tried on a sample of 500 rows: it clears the curve")
    assert "Still there: the outlier" in remedies["curve"]["outcome"][0]
    assert yaml.safe_load(remedies["serial"]["yaml"][0]) == {"formula": "serial ~ x + z + I(x^2)", "inference": "hac"}
    assert "Still there: the correlation" not in remedies["serial"]["outcome"][0]


def test_a_remedy_says_how_far_it_moves_the_focus(project):
    data = simulated()
    data.assign(middle=1.0 * (abs(data["x"] - 5) < 2)).to_csv(project.folder / "own.csv", index=False)
    best = run(project, {"m": {"formula": "curve ~ x + middle", "focus": "middle"}})[1]["m"].iloc[0]
    columns = [np.ones(N), abs(data["x"] - 5) < 2, data["x"], data["x"] ** 2]
    old, new = (np.linalg.lstsq(np.column_stack(columns[:k]), data["curve"])[0][1] for k in (3, 4))
    assert f"It moves middle from {number(old)} to {number(new)}." in best["outcome"]


def test_a_shape_that_fits_no_better_is_not_offered(project):
    year = np.arange(50.0, 74)
    calls = (year - 48) / 2 + 150 * ((year > 63) & (year < 70)) * (year - 58) / 9 + np.sin(year)
    pd.DataFrame({"id": year, "year": year, "calls": calls}).to_csv(project.folder / "own.csv", index=False)
    alarms, remedies = run(project, {"m": {"formula": "calls ~ year"}})
    assert "linearity" in alarms["m"]
    assert not remedies["m"]["yaml"].dropna().str.contains("calls ~ log(year)", regex=False).any()


def test_what_two_remedies_share_is_told_once():
    remedies = [trials.Remedy("linearity", "", f"Add {term}. Mind it.", {}) for term in "aab"]
    assert words.in_turn(remedies) == "Add a. Mind it. Then add b."


def test_a_few_clusters_get_their_own_means_unless_those_would_absorb_a_term(make_project):
    project, frame = make_project(), simulated()
    frame["few"] = frame.site % 4
    frame.assign(y=frame.sound + frame.few % 3 * 2, odd=frame.few % 2).to_csv(project.folder / "own.csv", index=False)
    models = {name: {"formula": f"y ~ x + z + {name}", "cluster": "few"} for name in ("w", "odd")}
    remedies = run(project, models | {"lost": {"formula": "curve ~ x + odd + factor(few)", "focus": "odd"}})[1]
    assert remedies["w"]["yaml"][0].startswith("formula: y ~ x + z + w + factor(few)")
    assert not remedies["odd"]["yaml"].str.contains("factor(few)", regex=False).any()
    assert remedies["lost"]["check"][0] == "identified"


def test_a_fault_that_only_slips_under_the_alarm_is_not_cleared():
    before = [Check("interaction", "warn", "", effect=0.11)]

    def lingers(effect, p_value):
        after = Check("interaction", "pass", "", p_value=p_value, effect=effect, threshold=0.02)
        return bench._lingers(before, [after])

    assert [lingers(0.07, 1e-9), lingers(0.03, 1e-9), lingers(0.07, 0.2)] == [True, False, False]
    renamed = Check("curvature", "pass", "", "log(x)", p_value=1e-9, effect=0.4, threshold=0.02)
    assert bench._lingers([Check("curvature", "fail", "", "x", effect=0.5)], [renamed])


def test_a_curve_is_not_offered_as_if_a_gross_error_would_not_bend_it(make_project):
    project, frame = make_project(), simulated()
    frame.loc[7, "curve"] += 80
    frame.to_csv(project.folder / "own.csv", index=False)
    remedies = run(project, {"m": {"formula": "curve ~ x + z"}})[1]["m"]
    assert remedies["step"][0] == "outliers"
    assert "Settle the outlier first" in remedies.dropna(subset="yaml")["outcome"].iloc[0]


def test_an_elasticity_is_not_promised_of_a_term_that_then_gets_a_square():
    logs = trials.Remedy("normality", "logs", "Take logs.", {}, is_power=True, reading="It is an elasticity.")
    square, errors = trials.Remedy("linearity", "", "Add a square.", {}), trials.Remedy("vif", "", "Rest.", {})
    assert words.in_turn([logs, square]) == "Take logs. Then add a square."
    assert words.in_turn([logs, errors]) == "Take logs. It is an elasticity. Then rest."


def test_far_rows_that_a_square_would_fit_get_both_readings(make_project):
    project, frame = make_project(), simulated(40)
    frame["far"] = np.append(frame.z[:38] / 3, [6, 8])
    frame.assign(y=frame.sound + frame.far**2).to_csv(project.folder / "own.csv", index=False)
    remedies = run(project, {"m": {"formula": "y ~ x + z + far"}})[1]["m"]
    assert remedies["outcome"][0] == "If the records are right, a square of far fits those rows too."
    assert remedies["yaml"].str.endswith("I(far^2)").any()
    frame.assign(y=frame.sound + frame.far**2 + 15 * (frame.index == 3)).to_csv(project.folder / "own.csv", index=False)
    assert "fits 2 of the 3 far rows" in run(project, {"m": {"formula": "y ~ x + z + far"}})[1]["m"]["outcome"][0]


def test_a_later_step_adds_no_interaction_with_the_focus(make_project):
    project, frame = make_project(), simulated()
    frame.assign(y=frame["product"] + 0.5 * (frame.x - 5) ** 2).to_csv(project.folder / "own.csv", index=False)
    model = {"formula": "y ~ x + z"}
    remedies = run(project, {"free": model, "focused": model | {"focus": "z"}})[1]
    assert ["x:z" in remedies[name]["yaml"][0] for name in ("free", "focused")] == [True, False]


def test_no_spline_is_sent_through_a_mistyped_predictor_and_none_hides_it(make_project):
    project, frame = make_project(), simulated()
    frame.loc[7, "x"] = 60
    frame.to_csv(project.folder / "own.csv", index=False)
    alarms, remedies = run(
        project, {"m": {"formula": "curve ~ x + z"}, "free": {"formula": "curve ~ ns(x, df = 7) + z"}}
    )
    assert "Check the record of P{7}" in remedies["m"]["advice"][0]
    assert not remedies["m"]["yaml"].str.contains("ns(", regex=False).any()
    assert "influence" in alarms["free"]


def test_spaces_in_a_formula_change_no_advice(make_project):
    project = make_project()
    simulated().to_csv(project.folder / "own.csv", index=False)
    models = {"spaced": {"formula": "product ~ x + z", "focus": "z"}, "tight": {"formula": "product~x+z", "focus": "z"}}
    spaced, tight = (table[["advice", "outcome"]] for table in run(project, models)[1].values())
    pd.testing.assert_frame_equal(spaced, tight)
    assert "interaction" in tight["advice"][0]


@pytest.mark.parametrize("slope", [0.3, 1.5], ids=["spline first", "interaction first"])
def test_no_plan_crosses_a_spline_with_an_interaction(make_project, slope):
    project, frame = make_project(), simulated()
    frame.assign(y=frame.wave + slope * (frame.x - 5) * frame.z).to_csv(project.folder / "own.csv", index=False)
    lines = run(project, {"m": {"formula": "y ~ x + z"}})[1]["m"]["yaml"][0].splitlines()[0]
    assert ("ns(" in lines) != (lines.count(":") > 1)


def test_logs_that_bring_out_a_group_are_not_bent_to_it(make_project):
    project, frame = make_project(), simulated(30)
    size = np.append(np.linspace(-3, 8, 27), [9.3, 9.6, 11])
    brain = np.exp(2 + 0.75 * size + 0.6 * frame.z - 5 * (size > 9))
    frame.assign(body=np.exp(size), brain=brain).to_csv(project.folder / "own.csv", index=False)
    best = run(project, {"m": {"formula": "brain ~ body"}})[1]["m"].iloc[0]
    assert best["yaml"] == "formula: log(brain) ~ log(body)"
    assert "Then an outlying group shows. 3 cases" in best["outcome"]


def test_a_log_that_brings_out_a_curve_is_followed_up_and_not_forbidden(make_project):
    project, frame = make_project(), simulated(1000)
    wage = np.exp(frame.sound / 10 - 0.016 * (frame.x - 5) ** 2 + 0.4 * np.random.default_rng(0).normal(size=1000))
    frame.assign(wage=wage).to_csv(project.folder / "own.csv", index=False)
    remedies = run(project, {"m": {"formula": "wage ~ log(x) + z", "inference": "hc3"}})[1]["m"]
    assert remedies["yaml"][0].startswith("formula: log(wage)")
    assert not remedies["advice"].str.endswith("too far.").any()


def test_no_log_is_offered_without_an_intercept(make_project):
    project = make_project()
    simulated().to_csv(project.folder / "own.csv", index=False)
    offered = run(project, {"m": {"formula": "brain ~ body - 1"}})[1]["m"]["yaml"].dropna()
    assert len(offered)
    assert not offered.str.contains(r"log\(brain|~ log\(body").any()


def test_an_effect_that_varies_between_a_few_clusters_is_not_fitted_to_each(make_project):
    project, frame = make_project(), simulated()
    frame["few"] = frame.site % 4
    frame.assign(y=frame.sound + frame.few % 3 * (3 + frame.z)).to_csv(project.folder / "own.csv", index=False)
    remedies = run(project, {"m": {"formula": "y ~ x + z + factor(few)", "cluster": "few"}})[1]["m"]
    assert not remedies["yaml"].str.contains("z:", regex=False).any()
    assert remedies["advice"].str.endswith("calls for a mixed model.").any()


def test_a_high_power_in_the_weights_is_taken_of_a_ratio():
    shape = errors._Shape(np.log([3000, 4320]), "index", "index", is_log=True)
    assert [shape.factor(2), shape.factor(88)] == ["index^(-2)", "(index / 3600)^(-88)"]


def test_a_curve_that_a_spline_replaces_is_not_told():
    square, other = (trials.Remedy("linearity", "", "", {}, bends=(name,)) for name in "xz")
    spline = square._replace(is_spline=True)
    assert trials.Trial({}, (square, other, spline)).standing == [other, spline]


@pytest.mark.parametrize("name", MODELS)
def test_no_lines_are_offered_twice(study, name):
    assert study[1][name]["yaml"].dropna().is_unique


def test_a_change_of_scale_that_leaves_every_alarm_is_not_worth_the_units():
    tails = {"normality": [Check("shapiro_wilk", "warn", "")]}
    mended = (
        trials.Remedy("normality", "", "", {}, is_power=True),
        trials.Remedy("linearity", "", "", {}, is_proven=True),
    )
    assert not planning._is_worth_the_units(trials.Trial(tails, mended), trials.Trial(tails))
    assert planning._is_worth_the_units(trials.Trial({}, mended), trials.Trial(tails))


def test_an_undeclared_time_order_comes_before_any_remedy(make_project):
    project, frame = make_project(), simulated()
    frame.assign(y=frame.curve + 0.1 * frame.x**2 + 4 * np.sin(frame.index / 9)).to_csv(
        project.folder / "own.csv", index=False
    )
    remedies = run(project, {"m": {"formula": "y ~ x + z"}})[1]["m"]
    assert remedies["advice"][0].startswith("If the rows are in time order")


@pytest.mark.parametrize(("key", "words"), [("factors", "holds only where side is low"), ("ordered", "is an average")])
def test_the_main_effect_beside_an_interaction_is_told_as_it_is_coded(key, words):
    frame = simulated().assign(side=["low", "high"] * 100)
    frame["y"] = frame.sound + frame.z * 2 * (frame.side == "high")
    found = lmdiag_steps.diagnose(frame, "y ~ x + z + side", figures="none", **{key: {"side": ["low", "high"]}})
    assert f"The main effect of z then {words}" in found.table("advice/remedies")["advice"][0]


def test_three_coded_arms_are_no_s_and_become_a_factor_beside_another_curve():
    frame = simulated().assign(arm=np.arange(N) % 3)
    frame["y"] = frame.sound + 2 * (frame.arm == 1) + 0.1 * (frame.x - 5) ** 2
    found = lmdiag_steps.diagnose(frame, "y ~ x + z + arm", figures="none")
    assert "S-shaped" not in repr(found)
    assert "factor(arm)" in found.table("advice/remedies")["yaml"][0]
