from pathlib import Path

import numpy as np
import pytest

from lmdiag_steps.stats import blocks, sandwich
from lmdiag_steps.stats.inference import covariance, estimates, standard_errors
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.reduced_fit import set_aside

ROW = np.arange(50)
KINDS = ["classical", "hc3", "cluster", "hac"]
SETTINGS = {
    "hc3": ("hc3", None, None),
    "cluster": ("cluster", None, ROW % 7),
    "hac": ("hac", np.argsort(ROW * 13 % 50), None),
    "panel": ("hac", np.argsort(ROW % 10, kind="stable"), ROW // 10),
}
# lm(sr ~ pop15 + ddpi) under R's sandwich: vcovHC(type = "HC3"), vcovCL(type = "HC1"),
# NeweyWest(lag = 3, prewhite = FALSE) and vcovPL(lag = 3, aggregate = FALSE, adjust = FALSE).
FROM_R = {
    ("hc3", False): [2.611922319641, 0.06373004622799, 0.3280782041267],
    ("cluster", False): [2.260061802343, 0.05709071687033, 0.1845410097968],
    ("hac", False): [2.030558016559, 0.04821414729808, 0.2466117292301],
    ("panel", False): [2.10785821616, 0.0591995810878, 0.2195331383119],
    ("hc3", True): [2.596680072281, 0.06647387865278, 0.2757012880323],
    ("cluster", True): [2.239610602682, 0.05930936718828, 0.2057091519898],
    ("hac", True): [2.405149429179, 0.05358648450717, 0.2867969806347],
    ("panel", True): [2.269993878086, 0.06123562800367, 0.2165193374489],
}


def fitted(x, y, weights=None):
    return fit_linear(np.array(x, float, order="F"), y, weights)


def savings(weighted):
    path = Path(__file__).parents[2] / "configs/data/savings.csv"
    sr, pop15, ddpi = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2, 5), unpack=True)
    return fitted(np.column_stack([np.ones(50), pop15, ddpi]), sr, 1.0 + ROW % 4 if weighted else None)


def simulated(n=110):
    rng = np.random.default_rng(0)
    x = np.column_stack([np.ones(n), rng.normal(size=(n, 2))])
    return x, x.sum(axis=1) + rng.normal(size=n), rng.uniform(1, 3, n), rng.permutation(n), np.arange(n) % 20


@pytest.mark.parametrize("block_values", [1 << 16, 1])
@pytest.mark.parametrize(("name", "weighted"), FROM_R)
def test_errors_are_those_of_r(name, weighted, block_values, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_VALUES", block_values)
    assert standard_errors(savings(weighted), *SETTINGS[name]) == pytest.approx(FROM_R[name, weighted], rel=1e-10)


def test_cluster_tests_use_one_less_than_the_number_of_clusters():
    found = estimates(savings(weighted=False), *SETTINGS["cluster"])  # coeftest and coefci with df = 6
    assert found.p_value == pytest.approx([0.000457002093826, 0.009072940851899, 0.053321743983941])
    assert found.conf_low == pytest.approx([10.069403753110734, -0.356072153946960, -0.008725419755478])


def test_newey_west_on_many_rows_is_the_sum_over_lags():
    x, y, *_ = simulated(40_000)
    fit, lags = fitted(x, y), sandwich.newey_west_lag(40_000)
    scores = x @ np.linalg.inv(x.T @ x) * fit.residuals[:, None]
    half = sum((1 - lag / (lags + 1)) * scores[lag:].T @ scores[:-lag] for lag in range(1, lags + 1))
    assert covariance(fit, "hac") == pytest.approx(scores.T @ scores + half + half.T, rel=1e-8, abs=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[7], [0, 20, 40, 60, 80, 100, 3, 4, 5, 6, 9]], ids=["one", "a cluster and more"])
def test_setting_rows_aside_gives_the_tests_of_a_new_fit(kind, rows):
    x, y, weights, times, clusters = simulated()
    found = estimates(set_aside(fitted(x, y, weights), np.array(rows)), kind, np.argsort(times), clusters)
    x, y, weights, times, clusters = (np.delete(values, rows, 0) for values in (x, y, weights, times, clusters))
    np.testing.assert_allclose(found, estimates(fitted(x, y, weights), kind, np.argsort(times), clusters), 1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_coefficient_whose_rows_are_all_set_aside_has_no_estimate(kind):
    x, y, _, _, clusters = simulated()
    reduced = set_aside(fitted(np.column_stack([np.arange(len(y)) < 2, x]), y), np.arange(3))
    found = np.array(estimates(reduced, kind, None, clusters))
    assert np.isnan(found[:, 0]).all()
    np.testing.assert_allclose(found[:, 1:], estimates(fitted(x[3:], y[3:]), kind, None, clusters[3:]), 1e-9)


def test_hc3_is_undefined_only_for_the_coefficient_that_rests_on_one_row():
    x, y, *_ = simulated()
    errors = standard_errors(fitted(np.column_stack([x, np.arange(len(y)) == 0]), y), "hc3")
    assert errors == pytest.approx([*standard_errors(fitted(x[1:], y[1:]), "hc3"), np.nan], nan_ok=True)


def test_a_dummy_for_one_of_two_clusters_has_no_test():
    _, y, *_ = simulated()
    halves = np.arange(len(y)) % 2
    assert np.isnan(estimates(fitted(np.column_stack([halves, 1 - halves]), y), "cluster", None, halves).p_value).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "k"), [(3, 3), (1, 1), (5, 0)])
def test_fits_without_residuals_or_columns_have_no_tests(kind, n, k):
    x, y, *_ = simulated(n)
    p_values = estimates(fitted(x[:, :k], y), kind, None, np.arange(n) % 2).p_value
    assert np.isnan(p_values).sum() == len(p_values) == k
