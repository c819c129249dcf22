"""The expected values are R 4's `predict(loess(..., surface = "direct"), se = TRUE)`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtri, stdtrit

from lmdiag_steps.stats import loess
from lmdiag_steps.stats.loess import Loess

FIVE = [0, 12, 24, 36, 49]


def complete_columns(dataset, *names):
    with (Path(__file__).parents[2] / f"configs/data/{dataset}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not {"", "NA"} & set(row.values())]
    return [np.array([float(row[name]) for row in rows]) for name in names]


def test_equals_r_with_exact_statistics():
    x, y = complete_columns("savings", "ddpi", "sr")
    curve = Loess(x).curve(y, band=True)
    assert_allclose(curve.fit[FIVE], [6.4392461349, 11.778078667, 13.257877518, 12.470839016, 8.5037480725], 1e-9)
    errors = [2.7548371858, 1.1746934299, 1.6346248096, 2.2673592859, 4.1060127547]
    assert_allclose(curve.std_error[FIVE], errors, 1e-9)
    assert_allclose(curve.margin, stdtrit(43.828099863, 0.975) * curve.std_error, 1e-9)


def test_equals_r_with_ties():
    x, y = complete_columns("airquality", "Day", "Ozone")
    curve = Loess(x).curve(y, band=True)
    assert_allclose(curve.fit[FIVE], [56.575358876, 45.812797379, 25.686759083, 36.948155174, 69.259964356], 1e-9)
    assert_allclose(curve.std_error[FIVE], [10.308868967, 5.6701633429, 5.3984019121, 5.5573349929, 10.538402595], 1e-9)


def test_bins_stay_close_to_r_on_a_skewed_predictor():
    i = np.arange(1.0, 3001)
    x = np.exp(1.2 * ndtri(i * 0.6180339887 % 1))
    curve, at = Loess(x, (x.min(), 10)).curve(np.log1p(x) + np.sin(i**2), band=True), [0, 3, 12, 24, 49]
    errors = np.array([0.043876216209, 0.020652770759, 0.03080024849, 0.038266282258, 0.056555944232])
    fits = [0.0030236390254, 0.49137212967, 1.2675534307, 1.7724988429, 2.3945513088]
    assert (abs(curve.fit[at] - fits) < 0.05 * errors).all()
    assert_allclose(curve.std_error[at], errors, 0.01)


@pytest.mark.parametrize("shape", ["normal", "far_value", "mostly_zero", "two_clumps", "counts"])
def test_bins_move_the_curve_by_a_small_part_of_its_error(shape, monkeypatch):
    rng = np.random.default_rng(1)
    z = rng.normal(size=1500)
    x = {
        "normal": z,
        "far_value": np.append(z[1:], 1e9),
        "mostly_zero": np.where(z > 0.4, np.exp(z), 0),
        "two_clumps": z + 30 * (rng.random(1500) < 0.5),
        "counts": rng.poisson(6, 1500).astype(float),
    }[shape]
    y, limits = np.sin(z) + rng.normal(size=1500), tuple(np.quantile(x, [0.001, 0.999]))
    binned = Loess(x, limits).curve(y, band=True)
    monkeypatch.setattr(loess, "_EXACT_UP_TO", 1500)
    assert (abs(binned.fit - Loess(x, limits).curve(y).fit) < 0.15 * binned.std_error).all()


@pytest.mark.parametrize("n", [40, 4000])
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.3, 0.4, 0.3]])
def test_few_distinct_values_give_their_means_despite_rounding(n, shares):
    rng = np.random.default_rng(2)
    groups, y = rng.choice(len(shares), n, p=shares), rng.normal(size=n)
    curve = Loess(groups + 1e-15 * rng.normal(size=n)).curve(y, band=True)
    assert_allclose(curve.fit, np.bincount(groups, y) / np.bincount(groups), atol=1e-9)


@pytest.mark.parametrize(("scale", "shift"), [(1e-150, 0), (1e150, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift):
    x, y = np.random.default_rng(3).normal(size=(2, 100))
    assert_allclose(Loess(x * scale + shift).curve(y).fit, Loess(x).curve(y).fit, atol=1e-5)


def test_undefined_rows_are_left_out():
    x, y = np.random.default_rng(4).normal(size=(2, 30))
    expected = Loess(x[2:]).curve(y[2:]).fit
    x[0], y[1] = np.nan, np.inf
    assert_allclose(Loess(x).curve(y).fit, expected)


@pytest.mark.parametrize("x", [np.ones(20), np.arange(3.0), np.full(20, np.nan), np.empty(0)])
def test_no_curve_without_enough_to_go_on(x):
    assert Loess(x).curve(np.arange(len(x), dtype=float), band=True) is None


@pytest.mark.parametrize(
    ("x", "gaps"),
    [
        (np.r_[np.linspace(0, 1, 30), 20], [(1, 20)]),
        (np.r_[np.linspace(0, 1, 3000), np.linspace(4, 5, 3000)], [(1, 4)]),
        (np.r_[-10, np.linspace(0, 1, 30), 11], [(-10, 0), (1, 11)]),
        (np.add.outer([0, 0.4, 1], np.linspace(0, 0.1, 25)).ravel(), [(0.1, 0.4), (0.5, 1)]),
    ],
    ids=["a far row", "two crowds", "narrower gaps in which the fit is noise", "three arms"],
)
def test_a_curve_is_kept_whole_but_not_drawn_across_a_void(x, gaps):
    curve = Loess(x).curve(np.random.default_rng(1).normal(size=len(x)), band=True)
    assert np.isfinite(curve.fit).all() and np.isfinite(curve.margin).all()
    inside = np.any([(curve.x > low) & (curve.x < high) for low, high in gaps], axis=0)
    assert np.isnan(curve.drawn)[1:-1].tolist() == inside[1:-1].tolist()


def test_ordinary_curves_are_drawn_whole():
    columns = complete_columns("savings", "ddpi", "dpi", "pop15") + complete_columns("airquality", "Ozone", "Wind")
    for x in [*columns, np.repeat([0.0, 1, 10], 5), np.random.default_rng(1).exponential(size=5000)]:
        curve = Loess(x).curve(np.sin(x))
        assert np.array_equal(curve.drawn, curve.fit)
