"""Outliers that hide each other."""

import numpy as np
import pandas as pd
import pytest

from lmdiag_steps.stats.groups import outlying_group
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts.groups import far_group
from lmdiag_steps.verdicts.screen import screen
from tests.verdicts.subjects import judged, subject_of
from tests.verdicts.test_stories import told

GIANTS = [11, 20, 30, 34]  # the rows that robustbase::lmrob gives no weight


def planted(seed, n=120, size=8, predictors=3):
    """The first rows lie far out along x0, and far below the others' plane."""
    rng = np.random.default_rng(seed)
    data = {f"x{j}": rng.normal(size=n) for j in range(predictors)} | {"w": rng.uniform(1, 2, n)}
    data["x0"][:size] = 6 + 0.2 * rng.normal(size=size)
    return data | {"y": data["x0"] - data["x1"] + rng.normal(size=n) - 14 * (np.arange(n) < size)}


def test_the_giant_stars_are_found_with_rs_prediction_errors():
    group = outlying_group(subject_of("star", "light ~ temp").fit, lambda fit: 4)
    assert (group.rows + 1).tolist() == GIANTS
    assert group.errors == pytest.approx([4.745110545, 5.032291671, 5.328953568, 5.750244486])


def test_the_giants_lead_the_curve_that_they_fake():
    checks = judged("star", "light ~ temp")
    assert told(checks) == ["outlying_group", "curvature"]
    message = checks["outlying_group"].message
    assert "(11, 20, 30 and 34)" in message
    assert "from −0.413 to 2.05, and the curve is no longer detected" in message
    assert screen(subject_of("star", "light ~ temp"), JUDGES).message == message


def test_a_group_that_moves_no_slope_far_enough_is_only_reported():
    assert judged("star", "light ~ temp", thresholds={"group_shift": 9})["outlying_group"].status == "info"


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_group_has_the_errors_of_a_brute_force_refit(seed):
    data = planted(seed)
    subject = subject_of(data, "y ~ x0 + x1 + x2", weights="w")
    root = np.sqrt(data["w"])
    x, y = np.column_stack([root, *(root * data[f"x{j}"] for j in range(3))]), root * data["y"]
    slopes, (rss,), *_ = np.linalg.lstsq(x[8:], y[8:])
    variances = rss / 108 * (1 + np.diag(x[:8] @ np.linalg.inv(x[8:].T @ x[8:]) @ x[:8].T))
    group = outlying_group(subject.fit, lambda fit: 4)
    assert group.rows.tolist() == list(range(8))
    assert group.errors == pytest.approx((y - x @ slopes)[:8] / np.sqrt(variances))
    assert screen(subject, JUDGES).message.startswith("8 cases (1, 2, 3, 4, 5 and 3 more)")


@pytest.mark.parametrize("seed", range(8))
def test_a_far_group_that_agrees_with_the_others_or_carries_on_their_curve_is_no_finding(seed):
    dose, errors = np.repeat([1.0, 2, 4, 64], 6), np.random.default_rng(seed).normal(size=24)
    for y in (dose + errors, np.log(dose) ** 0.5 + errors / 20):
        assert judged({"dose": dose, "y": y}, "y ~ dose")["outlying_group"].status == "pass"


@pytest.mark.parametrize(("n", "size"), [(100, 20), (5000, 500), (5000, 1000)])
def test_a_group_too_large_for_any_row_to_be_extreme_is_found(n, size):
    data = planted(1, n, size)
    data["y"][:size] -= 10
    assert judged(data, "y ~ x0 + x1 + x2")["outlying_group"].statistic == size


def test_a_group_is_found_under_very_unequal_weights_and_in_an_otherwise_perfect_fit():
    data, is_member = planted(2), np.arange(120) < 8
    exact = data["x0"] - 14 * is_member
    data["w"] = np.resize([1, 5, 30], 120)
    data["y"] = exact + np.random.default_rng(0).normal(size=120) / np.sqrt(data["w"])
    assert outlying_group(subject_of(data, "y ~ x0", weights="w").fit, lambda fit: 4).rows.tolist() == list(range(8))
    assert judged(data | {"y": exact}, "y ~ x0")["outlying_group"].statistic == 8


def test_sound_far_rows_are_not_taken_for_the_group_that_draws_the_fit_from_them():
    data = planted(1, 75, 14, 2)
    data["x0"][:14] += 6
    data["y"][:14] += 6
    data["y"][10:14] += 14
    message = judged(data, "y ~ x0 + x1")["outlying_group"].message
    assert message.startswith("10 cases (1, 2, 3")
    assert "(11, 12, 13 and 14) then fits well" in message


def noisy_arm(rng):
    treated = np.arange(100) < 8
    return {"x": 1.0 * treated, "y": treated + rng.normal(size=100) * np.where(treated, 5, 1)}


def two_values(rng):
    treated = np.arange(400) < 80
    return {"x": treated + rng.normal(size=400) / 20, "y": 1.0 * (rng.random(400) < np.where(treated, 0.9, 0.005))}


def ratings(rng):
    x = rng.normal(size=300)
    return {"x": x, "y": np.clip(np.round(5 + 0.3 * x + 0.5 * rng.normal(size=300)), 1, 5)}


def copies(rng):
    x, errors = np.repeat(rng.normal(size=(2, 7)), 3, axis=1)
    return {"x": x, "y": x + errors}


@pytest.mark.parametrize("simulate", [noisy_arm, two_values, ratings, copies])
def test_plainer_causes_fake_no_group(simulate):
    subjects = (subject_of(simulate(np.random.default_rng(seed)), "y ~ x") for seed in range(60))
    assert not any(map(far_group, subjects))


def test_an_outlier_that_a_worse_one_hides_is_not_excused_for_its_pull():
    data = planted(4, 40, 0)
    data["x0"][0] = 5
    data["x0"][1], data["x1"][1] = data["x0"].mean(), data["x1"].mean()
    data["y"][:2] = 5 - data["x1"][0] + 18, 50
    checks = judged(data, "y ~ x0 + x1")
    assert "(2 and 1)" in checks["bonferroni_outlier"].message
    assert (checks["single_case"].is_alarm, checks["single_case"].case) == (True, "1")


def test_rows_that_share_a_missing_code_are_one_finding():
    data = planted(0, size=0)
    data["x0"][:8] = 99
    assert "outlying_group" not in (story := told(judged(data, "y ~ x0 + x1")))
    assert story[0] == "missing_code"


def test_the_report_shows_the_fit_without_the_group_and_does_not_just_bend_to_it(make_project):
    study = "datasets: {star: {path: DATA/star.csv}}\nmodels: {m: {formula: light ~ temp, figures: none}}"
    project = make_project().write(study)
    project.run_here()
    group, scenarios, remedies = (
        pd.read_parquet(project.results / f"models/m/{table}.parquet")
        for table in ("base/influence/group", "robustness/scenarios", "advice/remedies")
    )
    assert group["row"].tolist() == GIANTS
    refit = scenarios.query("scenario == 'without_group' and term == 'temp'").iloc[0]
    assert refit[["n", "estimate", "std_error"]].tolist() == pytest.approx([43, 2.046657392, 0.4201744725])
    assert remedies["check"][0] == "outlying_group"
    curves = remedies.dropna(subset="yaml")["outcome"]
    assert len(curves) > 0
    assert curves.str.contains("bending to the group").all()
    assert not curves.str.contains("No warning remains").any()


def test_the_page_lists_a_group_whose_ids_are_dates(make_project):
    project = make_project().write(
        "datasets: {d: {path: d.csv, id: day}}\nmodels: {m: {formula: y ~ x0 + x1}}\nfigures: none"
    )
    pd.DataFrame(planted(0)).assign(day=pd.date_range("2020-01-01", periods=120)).to_csv(
        project.folder / "d.csv", index=False
    )
    project.run_here()
    page = (project.results / "models/m/report.html").read_text(encoding="utf-8")
    assert "2020-01-08" in page.partition("The outlying group")[2]


def test_all_the_outliers_are_named():
    data = planted(1, size=0)
    data["y"][[4, 9]] += [30, -40]
    assert "(10 and 5)" in judged(data, "y ~ x0 + x1")["bonferroni_outlier"].message
