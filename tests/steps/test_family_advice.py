"""Advice to a member of a family is pasted where it says, and must change no model in another way."""

import copy

import numpy as np
import pandas as pd
import pytest
import yaml

from lmdiag_steps.steps.advice.pasting import paste
from lmdiag_steps.study.families import members
from lmdiag_steps.workflow.jobs import plan_jobs
from lmdiag_steps.workflow.studies import open_study


def pasted(template, values, changes, **block):
    """The lines for the first member."""
    block |= {"formula": template, "for_each": values}
    name, origin, _ = next(members("f", block, {}, None))
    return yaml.safe_load(paste(changes, name, origin.membership).lines)


@pytest.mark.parametrize(
    ("template", "values", "tried", "expected"),
    [
        ("{v}~x+z", ["y", "u"], "log(y) ~ x + z + I(x^2)", "log({v}) ~ x + z + I(x^2)"),
        ("y ~ {v} + x2", ["x", "log(u)"], "y ~ x + x2 + I(x^2) + x:x2", "y ~ {v} + x2 + I({v}^2) + {v}:x2"),
        ("y ~ {v}", ["df", "u"], "y ~ ns(df, df = 4)", "y ~ ns({v}, df = 4)"),
        ("y_{v} ~ x_{v}", ["2", "3"], "y_2 ~ x_2 + I(x_2^2)", "y_{v} ~ x_{v} + I(x_{v}^2)"),
        ("y ~ `{v}`", ["a b", "c"], "y ~ log(`a b`)", "y ~ log(`{v}`)"),
        ("y ~ poly(x, {v}) + z", ["2", "3"], "y ~ poly(x, 2) + z + I(z^2)", "y ~ poly(x, {v}) + z + I(z^2)"),
        ("y ~ x + {v}", ["a", "a + b"], "y ~ x + a + I(a^2)", "y ~ x + {v} + I(a^2)"),
        ("{v} ~ .", ["y", "u"], "log(y) ~ .", "log({v}) ~ ."),
        ("y ~ x + {v}", ["a", "a + b"], "y ~ x + log(a)", None),
        ("y ~ x + {v}", ["a + b", "a"], "y ~ x + log(a) + b", None),
        ("y ~ x + {v}", ["a", "b"], "y ~ x", None),
        ("y ~ {v} + a", ["a", "b"], "log(y) ~ a + a", None),
        ("y ~ x {v}", ["", "+ z"], "y ~ log(x)", None),
        ("{v} ~ .", ["y", "u"], "y ~ u + log(x)", None),
        ("{v} ~ x", ["y", "u"], "y ~ x + `{v}`", None),
    ],
)
def test_a_formula_gets_its_placeholders_back_or_becomes_a_model(template, values, tried, expected):
    lines = pasted(template, {"v": values}, {"formula": tried})
    if expected:
        assert lines == {"formula": expected}
    else:
        assert list(lines.values()) == [{"formula": tried}]


def test_other_keys():
    assert pasted("y ~ {v} + a", {"v": ["x", "u"]}, {"focus": ["x"]}) == {"focus": ["{v}"]}
    assert pasted("y ~ {v}", {"v": ["x", "u"]}, {"inference": "hc3"}) == {"inference": "hc3"}
    lines = pasted("y ~ x", {"v": ["classical", "hac"]}, {"inference": "hc3"}, inference="{v}")
    assert lines == {"f_classical": {"formula": "y ~ x", "inference": "hc3"}}


FAMILY = {"formula": "{y} ~ x + z", "for_each": {"y": ["curve", "funnel"]}, "by": ["g"], "thresholds": {"vif": 3}}


@pytest.mark.parametrize("place", ["block", "defaults"])
def test_pasted_lines_give_the_tried_model_and_keep_the_others_apart(project, place):
    rng = np.random.default_rng(1)
    x, (z, e) = rng.uniform(1, 10, 400), rng.normal(size=(2, 400))
    columns = {"x": x, "z": z, "g": ["a", "b"] * 200, "curve": z + e + 0.2 * (x - 5) ** 2, "funnel": z + x * e}
    pd.DataFrame(columns).to_csv(project.folder / "d.csv", index=False)
    study = {"figures": "none", "datasets": {"d": {"path": "d.csv"}}, "defaults": {"wls": False}, "models": {"f": {}}}
    (study["defaults"] if place == "defaults" else study["models"]["f"]).update(copy.deepcopy(FAMILY))

    def run():
        plan = project.write(yaml.safe_dump(study)).run_here()
        assert not project.mistakes
        return plan, pd.read_parquet(project.results / "checks.parquet").query("status in ['warn', 'fail']")

    def remedy(model, start):
        remedies = pd.read_parquet(project.results / f"models/{model}/advice/remedies.parquet")
        return remedies[remedies["yaml"].str.contains(start, na=False)].iloc[0]

    _, alarms = run()
    assert {"f.curve.a", "f.funnel.b"} < set(alarms["model"])
    square, weights = remedy("f.curve.a", "formula"), remedy("f.funnel.b", "weights")
    assert "change the whole family; they were tried on f.curve.a alone" in square["advice"]
    assert "under models" in weights["advice"]
    study["models"]["f"] |= yaml.safe_load(square["yaml"])
    study["models"] |= yaml.safe_load(weights["yaml"])
    plan, alarms = run()
    models = plan.study.models
    assert {name: spec.formula for name, spec in models.items()} == {
        **{f"f.{y}.{g}": f"{y} ~ x + z + I(x^2)" for y in ("curve", "funnel") for g in "ab"},
        "f_funnel_b": "funnel ~ x + z",
    }
    assert (models["f_funnel_b"].subset, models["f_funnel_b"].thresholds.vif) == ('g == "b"', 3)
    assert not {"f.curve.a", "f_funnel_b"} & set(alarms["model"])


def test_the_template_is_in_the_advices_key_and_a_further_member_is_not(project):
    def keys(formula, values):
        family = {"formula": formula, "for_each": {"v": values}}
        study = {"figures": "none", "datasets": {"d": {"path": "DATA/airquality.csv"}}, "models": {"f": family}}
        project.write(yaml.safe_dump(study))
        jobs = plan_jobs(open_study([project.study]), project.folder)
        return {(job.rule, job.key) for job in jobs if job.section == ("models", "f.Wind")}

    first = keys("Ozone ~ {v}", ["Wind"])
    assert keys("Ozone ~ {v}", ["Wind", "Temp"]) == first
    assert {rule for rule, _ in keys("Ozone ~ {v}", ["Wind", "Day + Temp"]) - first} == {"advice", "model_report"}
