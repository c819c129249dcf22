"""The expected values are R 4's, for the savings and ToothGrowth data."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtri

from lmdiag_steps.stats import distribution, patterns
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.sampling import finite_range, largest


def read(name):
    path = Path(__file__).parents[2] / f"configs/data/{name}.csv"
    return np.genfromtxt(path, delimiter=",", names=True)


SAVINGS = read("savings")
RATE = distribution.in_order(SAVINGS["sr"])


def savings_fit():
    columns = [np.ones(50), *(SAVINGS[name] for name in ("pop15", "pop75", "dpi", "ddpi"))]
    return fit_linear(np.column_stack(columns), SAVINGS["sr"].copy())


def test_qq_equals_qqnorm_qqline_and_cars_envelope():
    plot, at = distribution.normal_quantiles(RATE), [0, 9, 49]
    assert_allclose(plot.theoretical[at], [-2.326347874, -0.87789629505, 2.326347874], 1e-9)
    assert_allclose([plot.intercept, plot.slope], [9.79375, 4.1864980145], 1e-9)
    assert_allclose(plot.margin[at], [4.3321097838, 1.6775636795, 4.3321097838], 1e-9)
    assert_allclose(distribution.normal_quantiles(RATE[:5]).theoretical[:2], [-1.1797611176, -0.49720057068], 1e-9)


def test_a_long_sample_keeps_its_tails_and_their_true_quantiles():
    n = 50_000
    ordered = ndtri((np.arange(n) + 0.5) / n)
    plot = distribution.normal_quantiles(ordered)
    assert len(plot.sample) < 5000
    assert_array_equal(plot.sample[-1000:], ordered[-1000:])
    assert_allclose(plot.theoretical, plot.sample, atol=1e-9)


def test_half_normal_quantiles_follow_faraway():
    assert_allclose(distribution.half_normal_quantiles(np.arange(2.0))[0], [0.2533471031, 0.8416212336], 1e-9)


def test_density_equals_r():
    found = distribution.kernel_density(RATE, np.array([0.0, 5, 10, 20]))
    assert_allclose(found, [0.013760191408, 0.047368639842, 0.083903586183, 0.0081430598754], 0.02)


@pytest.mark.parametrize("values", [RATE, np.zeros(5), np.array([0.0, 0, 0, 0, 0, 1e9])])
def test_a_histogram_has_area_one(values):
    edges, heights = distribution.histogram(values, values[0], values[-1])
    assert np.diff(edges) @ heights == pytest.approx(1)


def test_boxes_equal_boxplot_stats():
    box = distribution.box_statistics(np.append(SAVINGS["ddpi"], np.nan))
    assert_allclose(
        np.ravel([box.low, box.lower_hinge, box.median, box.upper_hinge, box.high]), [0.22, 2, 3, 4.52, 8.21]
    )
    assert_allclose(box.outside_value, [10.23, 16.71])
    teeth = read("toothgrowth")
    boxes = distribution.box_statistics(teeth["len"], (2 * teeth["dose"]).astype(int) - 1, 4)
    assert_allclose(boxes.lower_hinge, [7.15, 16, np.nan, 23.45])
    assert_allclose(boxes.upper_hinge, [13, 23.45, np.nan, 28.35])


def test_autocorrelations_equal_acf():
    found = patterns.autocorrelations(savings_fit().residuals)[0]
    assert len(found) == 16
    assert_allclose(found[:4], [0.025570506801, -0.25574717428, -0.089861056755, -0.20288202179], 1e-9)


def test_autocorrelations_do_not_cross_clusters():
    assert_allclose(patterns.autocorrelations(np.array([1.0, 1, -1, -1]), np.array([0, 0, 1, 1])), [[1], [2]])


def test_a_short_panel_does_not_shrink_a_correlation():
    rng = np.random.default_rng(0)
    panel = rng.normal(size=(500, 1)) + rng.normal(size=(500, 3))
    pairwise = [np.corrcoef(panel[:, :-lag].ravel(), panel[:, lag:].ravel())[0, 1] for lag in (1, 2)]
    found, counts = patterns.autocorrelations(panel.ravel(), np.arange(1500) // 3)
    assert_allclose(found, pairwise, atol=0.005)
    assert counts.tolist() == [1000, 500]


def test_added_variable_values_equal_cars():
    fit = savings_fit()
    x = patterns.adjusted_column(fit, 4)
    assert_allclose(x[:3], [-0.012804996818, -0.87002880951, -0.22174936687], 1e-9)
    assert_allclose((fit.residuals + fit.coefficients[4] * x)[:3], [0.85833362084, 0.25993959738, 2.1281083375], 1e-9)


def test_a_bend_is_a_stronger_pattern_than_noise():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 500))
    assert patterns.pattern_strength(x, x**2 + noise, False) > 10 > 3 > patterns.pattern_strength(other, noise, False)


@pytest.mark.parametrize("n", [2, 100, 30_000])
def test_largest_agrees_with_a_full_sort(n):
    values = np.random.default_rng(n).normal(size=n).round(1)
    values[::7] = np.nan
    expected = np.argsort(-values, kind="stable")[: min(5, np.isfinite(values).sum())]
    assert_array_equal(largest(values, 5), expected)


def test_the_range_ignores_what_is_not_finite():
    assert finite_range(np.array([np.inf, 2, np.nan, -1])) == (-1, 2)
    assert np.isnan(finite_range(np.array([np.inf, np.nan]))).all()


@pytest.mark.parametrize("spacing", [1, 0.1, 250])
@pytest.mark.parametrize(("places", "copies"), [(2, 50), (7, 1000), (63, 10), (63, 1000), (200, 3)])
def test_evenly_spread_rounded_values_give_level_bars(spacing, places, copies):
    values = np.arange(18, 18 + places).repeat(copies) * float(spacing)
    edges, heights = distribution.histogram(values, values[0], values[-1])
    assert_allclose(heights[:-1], 1 / (places * spacing))
    assert 0 < heights[-1] <= heights[0]
    assert np.diff(edges) @ heights == pytest.approx(1)


def test_the_rounding_in_a_constants_mean_is_no_spread():
    values, at = np.full(300, 3.3), np.array([3.3])
    assert_allclose(distribution.kernel_density(values, at), 0.42031788)
    assert np.isnan(distribution.normal_density(values, at))
