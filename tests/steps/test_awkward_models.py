"""Whole runs on models that break other tools, and the changes of data that must change no result."""

import numpy as np
import pandas as pd
import pytest

from lmdiag_steps import diagnose

CHECKS = {
    *("reset", "curvature", "lack_of_fit", "box_cox", "shapiro_wilk", "anderson_darling", "vif", "condition_index"),
    *("breusch_pagan", "ncv_score", "white", "durbin_watson", "breusch_godfrey", "bonferroni_outlier", "single_case"),
}


def simulated(seed=0, n=60):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.uniform(1, 9, n), "z": rng.normal(size=n), "w": rng.uniform(0.5, 2, n)})
    frame["g"], frame["t"] = rng.choice(list("abc"), n), rng.permutation(n)
    frame["y"] = 20 + frame.x + frame.z + frame.x * rng.normal(size=n) / 3
    frame["lonely"], frame["two"] = np.where(frame.index == 5, "one", "rest"), rng.integers(2, size=n)
    frame["h"] = np.where((frame.g == "a") | (frame.z > 0), "p", "q")
    return frame.assign(total=frame.x + frame.z, exact=1 + 2 * frame.x, constant=3.0, zero=0.0)


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("y ~ x + z + total", {"focus": "total"}),
        ("y ~ g * h", {"focus": "g"}),
        ("y ~ x + lonely", {"inference": "hc3", "focus": "lonely"}),
        ("y ~ x - 1", {"weights": "w * two"}),
        ("y ~ 1", {}),
        ("y ~ 0 + zero", {}),
        ("y ~ z + offset(x)", {"cluster": "two", "inference": "cluster", "order_by": "t", "focus": "z"}),
        ("y ~ two", {}),
        ("y ~ x + constant", {}),
        ("y ~ x", {"subset": "t < 3", "focus": "x"}),
        ("y ~ poly(x, 2) + g", {"focus": "x", "order_by": "t", "inference": "hac"}),
    ],
)
def test_every_check_keeps_its_row_and_nothing_undefined_passes(formula, settings):
    checks = diagnose(simulated(), formula, explore=True, **settings).checks.query("fit == 'base'")
    assert set(checks["check"]) >= CHECKS
    assert checks["message"].str.len().min() > 10
    assert not checks["message"].str.contains(r"\bnan\b").any()
    assert checks.query("status == 'pass' and check in @CHECKS")["statistic"].notna().all()


@pytest.mark.parametrize(
    ("formula", "subset"),
    [("exact ~ x", None), ("constant ~ x", None), ("zero ~ x", None), ("y ~ x + z", "t < 3"), ("y ~ x + z", "t < 1")],
)
def test_a_perfect_fit_is_not_judged(formula, subset):
    results = diagnose(simulated(), formula, subset=subset, focus="x", explore=True)
    statuses = results.checks.query("fit == 'base'").groupby("check")["status"].first()
    assert set(statuses[["reset", "shapiro_wilk", "breusch_pagan", "bonferroni_outlier"]]) == {"not_computable"}
    assert results.checks.query("fit == 'wls'")["status"].tolist() == ["not_computable"]
    assert results.coefficients["p_value"].isna().all()
    assert results.models["status"].iloc[0] != "pass"


def test_a_constant_response_has_no_spread():
    assert diagnose(simulated(), "constant ~ x + z", figures="none").models["sigma"].tolist() == [0]


def test_hundreds_of_columns():
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 201))).add_prefix("v")
    results = diagnose(frame, "v0 ~ .", figures="none", wls=False)
    expected = np.linalg.lstsq(frame.assign(v0=1.0), frame["v0"])[0]
    np.testing.assert_allclose(results.coefficients["estimate"], expected, atol=1e-12)


def test_dropped_rows_have_their_reasons():
    frame = simulated(n=12).assign(t=range(12))
    frame.loc[1, "x"], frame.loc[2, "w"], frame.loc[3, "w"] = np.nan, 0, np.nan
    results = diagnose(frame, "y ~ x", weights="w", subset="t > 0", figures="none")
    cases = results.cases()
    assert cases["dropped_because"].notna().tolist() == [True] * 4 + [False] * 8
    assert cases["dropped_because"].nunique() == 4
    assert cases.loc[:3, ["fitted", "weight", "hat", "flagged:leverage"]].isna().all(axis=None)
    counts = results.checks.query("check == 'rows_used'")["message"].iloc[0]
    assert all(f"1 {reason}" in counts for reason in cases["dropped_because"].dropna())


@pytest.mark.parametrize("seed", range(3))
def test_row_order_units_and_weight_scale_change_no_check(seed):
    def checks(frame):
        found = diagnose(frame, "y ~ x + z + g", weights="w", order_by="t", figures="none").checks
        return found[["fit", "check", "term", "statistic", "p_value", "status"]]

    frame = simulated(seed)
    expected = checks(frame)
    for changed in (
        frame.sample(frac=1, random_state=seed),
        frame.assign(x=frame.x * 1e-9, z=frame.z * 1e12, y=frame.y * 1e5),
        frame.assign(w=frame.w * 1e7),
    ):
        pd.testing.assert_frame_equal(checks(changed), expected, rtol=1e-6)
