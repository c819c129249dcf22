"""What must hold for every model, however awkward."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from lmdiag_steps.steps.catalog import DIAGNOSTICS
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts import predictors
from lmdiag_steps.verdicts.overall import findings, worst_status
from lmdiag_steps.verdicts.screen import screen
from tests.verdicts.subjects import STEPS, by_name, judged, subject_of

ALWAYS = {
    *("reset", "curvature", "lack_of_fit", "box_cox", "shapiro_wilk", "anderson_darling", "vif", "condition_index"),
    *("breusch_pagan", "ncv_score", "white", "durbin_watson", "breusch_godfrey", "bonferroni_outlier", "single_case"),
}
TERMS = ["1", "0 + zero", "x", "0 + x", "x + z", "x + I(2 * x)", "g", "0 + g", "x * g", "few", "x + I(x^2)", "x + lone"]
TERMS += ["x + offset(z)", "1 + offset(z)", "x + flat", "x:z", "factor(unit) + x", "few + g", "x + zero"]


def awkward(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 4, 5, 6, 9, 30, 130])
    x, z, noise, rows = rng.normal(size=n), rng.lognormal(size=n), rng.normal(size=n), np.arange(n)
    responses = [
        *(x + noise, 9 + x**2 + noise, np.exp(x + noise), x + z * noise, x + noise + 1e9 * (rows == 1)),
        *(2 * x + 1, 0 * x + 3, 0 * x, 1.0 * (noise > 0), (-1.0) ** rows, x + (rows == 0), 1.0 * (rows == 2)),
    ]
    data = {
        "y": responses[rng.integers(len(responses))],
        **{"x": x, "z": z, "few": rows % 3, "lone": rows == 0, "flat": 0 * x + 7, "zero": 0 * x, "unit": rows // 2},
        "g": ["a", "b", *rng.choice(["a", "b", "c"], n - 2).tolist()],
    }
    options = {"weights": "z^3", "order_by": "x", "cluster": rng.choice(["unit", "g", "x"]).item()}
    settings = {key: value for key, value in options.items() if rng.random() < 0.3}
    return subject_of(data, f"y ~ {rng.choice(TERMS)}", **settings)


def holds(subject):
    checks = by_name(subject).values()
    assert {check.check for check in checks} >= ALWAYS
    for check in checks:
        assert check.message.endswith(".")
        assert " nan" not in check.message
        assert check.status not in ("pass", "warn", "fail") or not np.isnan(check.statistic), check
    brief, found = screen(replace(subject), JUDGES), findings(checks)
    assert brief.status == worst_status(checks)
    assert not found or brief.message == found[0].message


@pytest.mark.parametrize("seed", range(4))
def test_every_check_keeps_its_row_and_the_screen_agrees(seed):
    for case in range(60):
        holds(awkward([seed, case]))


@pytest.mark.parametrize("step", STEPS)
def test_a_step_reads_only_its_declared_thresholds(step):
    for case in range(25):
        subject = awkward([9, case])
        names = DIAGNOSTICS[step].thresholds
        own = SimpleNamespace(**{name: getattr(subject.spec.thresholds, name) for name in names})
        assert STEPS[step](replace(subject, spec=subject.spec.model_copy(update={"thresholds": own})))


def faulty():
    rng = np.random.default_rng(5)
    x, z, t = rng.normal(size=150), rng.lognormal(size=150), rng.permutation(150)
    y = 30 + x + 0.5 * x**2 + np.sqrt(z) * rng.normal(size=150) + 40 * (t == 0)
    return {"y": y, "x": x, "z": z, "t": t, "w": rng.uniform(1, 3, 150), "dose": t % 4}


def same(first, second):
    assert [check.status for check in first.values()] == [check.status for check in second.values()]
    for name in ("statistic", "p_value", "effect"):
        values = [[getattr(check, name) for check in checks.values()] for checks in (first, second)]
        np.testing.assert_allclose(*values, rtol=1e-6, atol=1e-9)


def test_units_weight_scale_row_order_and_batch_size_change_nothing(monkeypatch):
    data, formula, settings = faulty(), "y ~ x + z + factor(dose)", {"weights": "w", "order_by": "t"}
    plain = judged(data, formula, **settings)
    assert len(findings(plain.values())) >= 2
    for scale in (1e-30, 1e30):
        scaled = data | {"y": data["y"] * scale, "x": data["x"] / scale, "w": data["w"] * scale}
        same(plain, judged(scaled, formula, **settings))
    same(plain, judged({name: values[::-1] for name, values in data.items()}, formula, **settings))
    monkeypatch.setattr(predictors, "_BATCH_VALUES", 1)
    monkeypatch.setattr("lmdiag_steps.verdicts.subject._LONG", 1)
    monkeypatch.setattr("lmdiag_steps.stats.blocks._BLOCK_VALUES", 1)
    same(plain, judged(data, formula, **settings))


@pytest.mark.parametrize("formula", ["y ~ factor(a) + factor(b)", "y ~ x"])
def test_rounding_decides_no_tie(formula):
    """Equal fitted values differ by rounding, and so do a lone term and the fitted values."""
    for seed in range(15):
        rng = np.random.default_rng(seed)
        (a, b), x = rng.integers(2, size=(2, 120)), rng.normal(size=120)
        data = {"y": a + 0.7 * b + x + rng.normal(size=120) * np.exp(0.3 * (a + b + x)), "a": a, "b": b, "x": x}
        order = rng.permutation(120)
        plain = judged(data, formula, order_by="x")
        shuffled = judged({name: data[name][order] for name in data}, formula, order_by="x")
        same(plain, shuffled)
        assert [check.suspect for check in plain.values()] == [check.suspect for check in shuffled.values()]
