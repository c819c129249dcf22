import numpy as np
import pandas as pd
import pytest

import lmdiag_steps
from lmdiag_steps.stats.inference import t_tests
from lmdiag_steps.steps.robustness.comparison import Comparison, Scenario
from tests.verdicts.subjects import subject_of

STUDY = """
figures: none
datasets:
  savings: {path: DATA/savings.csv, id: country}
  anscombe: {path: DATA/anscombe.csv}
  own: {path: own.csv}
defaults: {dataset: own, wls: false}
models:
  savings: {dataset: savings, formula: sr ~ pop15 + pop75 + dpi + ddpi, wls: true}
  focused: {dataset: savings, formula: sr ~ pop15 + pop75 + dpi + ddpi, focus: pop15, benchmark: ddpi, figures: all}
  one_point: {dataset: anscombe, formula: y4 ~ x4}
  exact_but_one: {dataset: anscombe, formula: I(2 * x1 + (x1 == 13)) ~ x1, focus: x1}
  few_clusters: {formula: y ~ x + z, focus: x, cluster: site, order_by: z, inference: cluster, subset: z > -1.5}
  two_clusters: {formula: y ~ half, focus: half, cluster: half, inference: cluster, figures: all}
  strong: {formula: strong ~ x + unrelated, focus: [x]}
  unrelated: {formula: strong ~ x + unrelated}
  funnel: {formula: funnel ~ spiky, inference: hc3}
  aliased: {formula: y ~ x + z + I(x + z) + factor(half), focus: [I(x + z), half], figures: all}
  perfect: {formula: I(2 * x) ~ x, focus: x, figures: all}
  saturated: {formula: y ~ x, subset: site == 0 & number < 9, focus: x, figures: all}
  no_test_left: {formula: y ~ x + z, subset: number < 4, thresholds: {alpha: 0.9}}
  spline: {formula: "strong ~ ns(x, df = 4) + z", focus: x, figures: all}
  mean: {formula: y ~ 1, figures: all}
  no_such_benchmark: {formula: y ~ x + z, focus: x, benchmark: zz}
"""


def simulated(n=160):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, 4)), columns=["x", "z", "e", "unrelated"])
    frame["number"] = np.arange(n)
    frame["site"], frame["half"] = frame.number % 8, frame.number % 2
    frame["y"], frame["strong"] = 0.05 * frame.x + frame.z + frame.e, 5 * frame.x + frame.e
    # A slope of almost exactly 0, whose sign any change flips.
    rest = frame.e - np.polyval(np.polyfit(frame.x, frame.e, 1), frame.x)
    frame["unrelated"] -= (frame.unrelated @ rest / (rest @ rest) - 1e-6) * rest
    frame["spiky"] = frame.x**3
    frame["funnel"] = frame.spiky * (0.3 + frame.z)
    return frame


@pytest.fixture(scope="module")
def study(make_project):
    project = make_project().write(STUDY)
    simulated().to_csv(project.folder / "own.csv", index=False)
    project.run_here()
    return project


@pytest.fixture
def read(study):
    return lambda model, table: pd.read_parquet(study.results / f"models/{model}/{table}.parquet")


def scenario(read, model, name):
    return read(model, "robustness/scenarios").query("scenario == @name").set_index("term")


def notes(read, model, topic):
    return read(model, "robustness/notes").query("topic == @topic")


def test_the_refit_without_libya_is_faraways(read):
    found = scenario(read, "savings", "without_most_influential")
    estimates = [24.5240459788, -0.3914401268, -1.2808669233, -0.0003189001, 0.6102790264]
    assert found["estimate"].tolist() == pytest.approx(estimates, rel=1e-6)
    assert found["p_value"].tolist() == pytest.approx([0.004654742, 0.017084112, 0.269430095, 0.733119294, 0.028122167])
    assert set(found["n"]) == {49}
    assert found["caution"].str.contains("too small").all()
    assert "Without Libya" in notes(read, "savings", "scenarios")["message"].iloc[-1]


def test_scenarios_follow_what_the_model_declares(read):
    refits = ["without_outliers", "without_most_influential"]
    for model, names in {"savings": ["wls"], "focused": [], "few_clusters": ["cluster", "hac"]}.items():
        assert read(model, "robustness/scenarios")["scenario"].unique().tolist() == [
            "as_fitted",
            "hc3",
            *names,
            *refits,
        ]


@pytest.mark.parametrize(
    ("model", "name", "fit", "errors"),
    [
        ("few_clusters", "as_fitted", "base", "std_error"),
        ("few_clusters", "cluster", "base", "std_error_cluster"),
        ("savings", "wls", "wls", "std_error_hc3"),
    ],
)
def test_scenarios_agree_with_the_fits(read, model, name, fit, errors):
    expected = read(model, f"{fit}/fit/coefficients")[["estimate", errors]]
    np.testing.assert_allclose(scenario(read, model, name)[["estimate", "std_error"]], expected)


def test_the_reported_refits_are_those_of_models_declared_without_the_rows(read, project):
    flagged = read("few_clusters", "base/outliers/cases").query("flagged == True")["row"].tolist()
    fragility = read("few_clusters", "robustness/fragility").set_index("goal")
    sets = {"outliers": flagged, **fragility["rows"].to_dict()}
    simulated().to_csv(project.folder / "own.csv", index=False)
    text = STUDY.partition("models:")[0] + "models:\n"
    for name, rows in sets.items():
        subset = f"z > -1.5 & !((number + 1) %in% c({', '.join(map(str, rows))}))"
        text += f"  {name}: {{formula: y ~ x + z, cluster: site, subset: '{subset}'}}\n"
    project.write(text).run_here()

    def declared(name):
        return scenario(lambda m, t: pd.read_parquet(project.results / f"models/{m}/{t}.parquet"), name, "cluster")

    columns = ["n", "estimate", "std_error", "p_value", "conf_low"]
    np.testing.assert_allclose(
        scenario(read, "few_clusters", "without_outliers")[columns], declared("outliers")[columns]
    )
    for goal, row in fragility.iterrows():
        assert row["n_removed"] == len(row["rows"])
        assert (row["estimate"], row["p_value"]) == pytest.approx(
            tuple(declared(goal).loc["x", ["estimate", "p_value"]])
        )


def test_a_lost_conclusion_is_alarming(read):
    found = notes(read, "savings", "scenarios").query("alarming")
    assert "loses significance with HC3 errors" in found.query("term == 'ddpi'")["message"].item()
    assert "pop15" not in " ".join(found["message"])


def test_a_sign_flip_that_is_nowhere_significant_is_no_alarm(read):
    estimates = read("unrelated", "robustness/scenarios").query("term == 'unrelated'")["estimate"]
    assert estimates.min() < 0 < estimates.max()
    assert not notes(read, "unrelated", "scenarios")["alarming"].any()


def test_cluster_robust_errors_from_one_cluster_are_a_mistake_and_no_pass(project):
    model = "{formula: Ozone ~ Temp, subset: Month == 5, cluster: Month, inference: cluster}"
    project.write(
        f"figures: none\ndatasets: {{air: {{path: DATA/airquality.csv}}}}\nmodels: {{may: {model}}}"
    ).run_here()
    (mistake,) = project.mistakes
    assert mistake.startswith("models.may.cluster: ") and "same Month" in mistake


def test_few_clusters_get_a_caution(read):
    assert scenario(read, "few_clusters", "cluster")["caution"].str.contains("only 8 clusters").all()


@pytest.mark.parametrize("model", ["one_point", "two_clusters"])
def test_a_slope_that_cannot_be_tested_is_not_called_robust(read, model):
    first = notes(read, model, "scenarios").iloc[0]
    assert first["alarming"]
    assert "cannot be tested" in first["message"]


def test_fragility_keeps_its_rows_when_no_set_is_found(read):
    found = read("strong", "robustness/fragility")
    assert found["goal"].tolist() == ["sign", "significance"]
    assert found[["n_removed", "rows", "estimate", "p_value"]].isna().all(axis=None)
    assert "No set was found within 10%" in notes(read, "strong", "fragility")["message"].item()


def test_without_a_focus_the_tables_are_empty(read):
    found = read("savings", "robustness/fragility")
    assert list(found)[:6] == ["term", "goal", "n_removed", "rows", "estimate", "p_value"]
    assert found.empty
    assert read("savings", "robustness/confounding").empty


def test_confounder_bounds_use_the_declared_benchmark(read):
    found = read("focused", "robustness/confounding")
    assert found[["benchmark", "multiple"]].to_numpy().tolist() == [["ddpi", 1], ["ddpi", 2], ["ddpi", 3]]
    assert found["partial_r2"][0] == pytest.approx(3.1885098**2 / (3.1885098**2 + 45))
    assert (found["estimate"] < found["adjusted_estimate"]).all()
    assert found["adjusted_p_value"].is_monotonic_increasing


def test_only_a_misspelt_benchmark_is_a_mistake(study):
    (mistake,) = study.mistakes
    assert "no_such_benchmark.benchmark" in mistake
    assert "Did you mean 'z'" in mistake


@pytest.mark.parametrize(
    "model", ["aliased", "perfect", "saturated", "mean", "no_test_left", "exact_but_one", "two_clusters"]
)
def test_awkward_models_keep_their_rows_and_get_readable_notes(read, model):
    assert (
        scenario(read, model, "without_outliers").index.tolist()
        == read(model, "base/fit/coefficients")["term"].tolist()
    )
    assert not read(model, "robustness/notes")["message"].str.contains(r"\bnan\b|–|None").any()


def test_figures_are_drawn_only_when_asked_for(study):
    drawn = {
        name: {p.stem for p in study.results.glob(f"models/{name}/robustness/*.png")} for name in ("focused", "savings")
    }
    assert drawn == {"focused": {"scenarios", "confounding"}, "savings": set()}


def test_a_reweighting_that_loses_precision_changes_no_conclusion():
    x, z, noise = np.random.default_rng(4614).normal(size=(3, 30))
    frame = pd.DataFrame({"x": x, "z": np.exp(z), "y": x + noise})
    result = lmdiag_steps.diagnose(frame, "y ~ x + z", figures="none", focus="x")
    p_values = result.table("robustness/scenarios").query("term == 'x'").set_index("scenario")["p_value"]
    assert p_values["wls"] > 0.05 > p_values["hc3"]
    notes = result.table("robustness/notes").query("topic == 'scenarios'")
    assert not notes["alarming"].any()
    assert notes["message"].str.contains("no guide to x").any()


def test_resting_on_very_few_clusters_is_an_alarm(read):
    assert notes(read, "few_clusters", "scenarios").query("alarming")["message"].str.contains("only 8 clusters").any()


def test_weights_that_blur_half_of_the_slopes_are_no_guide_to_any():
    subject = subject_of("savings", "sr ~ pop15 + ddpi")

    def one(name, errors):
        return Scenario(name, name, 50, t_tests(np.ones(3), np.array(errors), 47))

    def changes(reweighted):
        alike = [one(name, [0.1, 0.1, 0.45]) for name in ("as_fitted", "hc3")]
        return Comparison(subject, [*alike, one("wls", reweighted)], [1, 2]).changes[2]

    assert changes([0.1, 0.1, 0.6]) == {"wls": "lost"}
    assert changes([0.1, 0.3, 0.6]) == {}


def test_a_spline_is_judged_as_a_whole_and_not_by_its_coefficients(read):
    (note,) = read("spline", "robustness/notes").itertuples()
    assert note.message == "ns(x, df = 4) is tested as a whole (p < 0.0001), and no reliable refit changes that."


def test_a_spline_on_few_clusters_keeps_their_alarm():
    settings = {"cluster": "site", "inference": "cluster", "figures": "none"}
    found = lmdiag_steps.diagnose(simulated(), "strong ~ ns(x, df = 3)", **settings).table("robustness/notes")
    assert found.query("alarming")["message"].str.contains("only 8 clusters").any()


def test_no_conclusion_holds_for_a_level_that_cannot_be_tested():
    frame = simulated().assign(g=["a", "b"] * 79 + ["a", "lone"])
    found = lmdiag_steps.diagnose(frame, "strong ~ x + g", focus="g", inference="hc3", figures="none")
    summary = found.table("robustness/notes")["message"].loc[lambda told: told.str.contains("conclusion")].item()
    assert summary.endswith("about gb, at the 5% level. glone cannot be tested with HC3 errors.")


def test_the_answers_say_where_a_focus_beside_an_interaction_holds():
    found = lmdiag_steps.diagnose(simulated(), "y ~ x * z", focus="x", figures="none")
    assert "x is the effect on y where z is 0." in repr(found)


@pytest.mark.parametrize(
    ("formula", "focus", "words"),
    [("strong ~ x + I(x^2) + z", "x", "one curve with I(x^2)"), ("strong ~ x + grade", "grade", "divided by 1.41")],
)
def test_a_coefficient_that_is_not_the_plain_effect_is_explained(formula, focus, words):
    frame = simulated().assign(grade=["low", "high"] * 80)
    found = lmdiag_steps.diagnose(frame, formula, focus=focus, ordered={"grade": ["low", "high"]}, figures="none")
    assert words in repr(found)
    assert ("confounding" in set(found.table("robustness/notes")["topic"])) == (focus == "grade")


def test_a_row_that_inflates_the_errors_is_said_to():
    frame = simulated()
    frame.loc[frame.x.abs().idxmin(), "strong"] += 60
    assert "That row makes the standard error" in repr(lmdiag_steps.diagnose(frame, "strong ~ x", figures="none"))


def test_the_reweighted_scenario_keeps_the_declared_clusters():
    found = lmdiag_steps.diagnose(simulated(), "y ~ x + z", cluster="site", inference="cluster", figures="none")
    errors = found.table("robustness/scenarios").query("scenario == 'wls'")["std_error"]
    assert errors.tolist() == found.table("fit/coefficients", fit="wls")["std_error_cluster"].tolist()
