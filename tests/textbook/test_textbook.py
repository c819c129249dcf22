"""Well-known models get the diagnosis and the remedy that a course would give. The expectations are model-labelled."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

HC3 = "inference: hc3"
CASES = {
    "trees": ("Volume ~ Girth + Height", "A curved relation", "formula: I(Volume^(1/3)) ~ Girth + Height"),
    "rats": ("time ~ poison + treat", "Unequal variance", "formula: I(1/time) ~ poison + treat"),
    "insectsprays": ("count ~ spray", "Unequal variance", "formula: sqrt(count) ~ spray"),
    "orchardsprays": ("decrease ~ treatment", "Unequal variance", "formula: log(decrease) ~ treatment"),
    "teengamb": ("gamble ~ sex + status + income + verbal", "Unequal variance", "formula: sqrt(gamble) ~ sex"),
    "uswages": ("wage ~ educ + exper", "A curved relation", "formula: log(wage) ~ educ + exper + I(exper^2)"),
    "quakes": ("stations ~ mag + depth", "A curved relation", "formula: log(stations) ~ mag + depth"),
    "puromycin": ("rate ~ conc + state", "A curved relation", "formula: rate ~ log(conc) + state"),
    "tvdoctor": ("life ~ tv + doctor", "An outlier", "formula: life ~ log(tv) + log(doctor)"),
    "whiteside": ("Gas ~ Temp + Insul", "A missing interaction", "formula: Gas ~ Temp + Insul + Temp:Insul"),
    "mtcars": ("mpg ~ hp", "A curved relation", "formula: mpg ~ hp + I(hp^2)"),
    "mtcars-gearbox": ("am ~ wt", "A yes/no response", HC3),
    "mtcars-near": ("mpg ~ wt + hp + am", "No clear fault, but an interaction may be missing", None),
    "cars": ("dist ~ speed", "Unequal variance", HC3),
    "pipeline": ("Lab ~ Field", "Unequal variance", HC3),
    "stackloss": ("stack.loss ~ .", "No clear fault, but a slope leans on few rows", None),
    "corrosion": ("loss ~ Fe", "No problem detected", None),
}


@pytest.fixture(scope="module")
def results(make_project):
    folder = Path(__file__).parent / "data"
    datasets = {name: {"path": str(folder / f"{name.partition('-')[0]}.csv")} for name in CASES}
    models = {name: {"dataset": name, "formula": formula, "wls": False} for name, (formula, _, _) in CASES.items()}
    project = make_project().write(yaml.safe_dump({"figures": "none", "datasets": datasets, "models": models}))
    project.run_here()
    return project.results


def remedies(results, name):
    return pd.read_parquet(results / f"models/{name}/advice/remedies.parquet")


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_leads_with_the_known_fault_and_the_advice_with_the_known_remedy(results, name):
    _, headline, lines = CASES[name]
    assert pd.read_parquet(results / "models.parquet").set_index("model")["verdict"][name].startswith(headline)
    assert remedies(results, name)["yaml"][0].startswith(lines) if lines else remedies(results, name).empty


def test_the_road_not_taken_is_named(results):
    assert remedies(results, "rats")["outcome"][0].endswith("To keep the response's units, use HC3 errors instead.")
    assert remedies(results, "cars")["outcome"][0].endswith("the square root of dist will also do.")


def test_the_answers_say_how_much_robust_errors_grow(results):
    errors = pd.read_parquet(results / "models/tvdoctor/base/fit/coefficients.parquet").set_index("term")
    ratio = errors["std_error_hc3"]["doctor"] / errors["std_error"]["doctor"]
    assert f"of doctor is {ratio:.1f} times its classical" in (results / "models/tvdoctor/report.html").read_text(
        "utf-8"
    )


def test_a_large_interaction_that_falls_short_of_an_alarm_is_told(results):
    verdicts = pd.read_parquet(results / "models.parquet").set_index("model")["verdict"]
    assert "Although the interaction wt:hp explains 25%" in verdicts["mtcars-near"]


def test_a_yes_or_no_is_sent_to_a_logistic_model_and_gets_no_weights(results):
    (only,) = remedies(results, "mtcars-gearbox").itertuples()
    assert only.advice.startswith("Consider a logistic model")
