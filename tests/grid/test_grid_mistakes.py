from pathlib import Path

import pytest
import yaml

from lmdiag_steps.data.dataset import read_dataset
from lmdiag_steps.errors import Mistake
from lmdiag_steps.grid.survey import grid_mistakes
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec
from lmdiag_steps.study.validation import validated

PATH = Path(__file__).parents[2] / "configs/data/infmort.csv"
MODEL = ModelSpec(formula="mortality ~ income")


def grid(text):
    return validated(GridSpec, {"model": "m", "focus": "income"} | yaml.safe_load(text))


@pytest.fixture(scope="module")
def dataset():
    return read_dataset(PATH, DatasetSpec(path=PATH.name))


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        ("vary: {covariates: [oil, [regoin]]}", "vary.covariates.1", "'region'"),
        ("vary: {covariates: [income]}", "vary.covariates.0", "in the formula already"),
        ("vary: {covariates: [income^2]}", "vary.covariates.0", "I(income^2)"),
        ("vary: {response: [log(mortalty)]}", "vary.response.0", "'mortality'"),
        ("vary: {response: [region]}", "vary.response.0", "text or categories"),
        ("vary: {terms: {incme: [income]}}", "vary.terms.incme", "'income'"),
        ("vary: {terms: {income: [income, log(incme)]}}", "vary.terms.income.1", "'income'"),
        ("vary: {terms: {income: [1]}}", "vary.terms.income.0", "not a term"),
        ("vary: {subset: {rich: incme > 1}}", "vary.subset.rich", "'income'"),
        ("vary: {subset: {rich: income}}", "vary.subset.rich", "not a condition"),
        ("vary: {subset: {asia: region == 'Asai'}}", "vary.subset.asia", "'Asia'"),
        ("vary: {estimator: [hc3, cluster]}", "vary.estimator.1", "needs `cluster:`"),
        ("{focus: oil, vary: {estimator: hc3}}", "focus", "no term 'oil'"),
        ("specifications: [{}, {formula: mortality ~ oill}]", "specifications.1.formula", "'oil'"),
        ("specifications: [{formula: ~ oil}]", "specifications.0.formula", "needs a response"),
        ("specifications: [{estimator: hac}]", "specifications.0.estimator", "needs `order_by:`"),
    ],
)
def test_a_mistake_names_its_entry(dataset, text, key, words):
    (mistake,) = grid_mistakes(dataset, MODEL, grid(text))
    assert str(mistake).startswith(f"{key}: ") and words in mistake.message


def test_all_mistakes_are_found_at_once_and_a_broken_model_adds_none(dataset):
    wrong = grid("vary: {covariates: [a, b], response: c}")
    assert len(grid_mistakes(dataset, MODEL, wrong)) == 3
    assert grid_mistakes(dataset, ModelSpec(formula="y ~ x"), wrong) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rows: common", "say what to vary"),
        ("{vary: {response: y}, specifications: [{}]}", "either"),
        ("vary: {covariates: [a, a]}", "only once"),
        ("vary: {exclude: []}", "at least one"),
        ("vary: {estimator: [hc1]}", "not one of"),
        ("vary: {covariate: [a]}", "'covariates'"),
    ],
)
def test_a_malformed_block_is_refused(text, words):
    with pytest.raises(Mistake, match=words):
        grid(text)


def test_size_is_the_product_of_the_axes():
    text = "vary: {covariates: [a, [b, c]], response: [y, z], terms: {x: [1, 2, 3]}, exclude: [none, outliers]}"
    assert grid(text).size() == 48


STUDY = (
    "datasets: {d: {path: DATA/infmort.csv}}\nfigures: none\nmodels: {m: {formula: mortality ~ income, wls: false}}\n"
)


def test_a_misspelt_column_stops_the_grid_and_is_said_once(project):
    names = "regoin, " + ", ".join(f"I(income^{power})" for power in range(2, 8))
    project.write(
        STUDY + f"sensitivity: {{g: {{model: m, focus: income, vary: {{covariates: [{names}]}}}}}}"
    ).run_here()
    (mistake,) = project.mistakes
    assert "sensitivity.g.vary.covariates.0" in mistake
    assert not (project.results / "sensitivity/g").exists()


def test_a_grid_past_the_limit_is_refused_with_its_size(project):
    names = ", ".join(f"x{i}" for i in range(40))
    project.write(STUDY + f"sensitivity: {{g: {{model: m, focus: income, vary: {{covariates: [{names}]}}}}}}")
    with pytest.raises(Mistake, match="1,099,511,627,776 specifications"):
        project.run_here()
