from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmdiag_steps.stats import surface
from lmdiag_steps.stats.surface import SurfaceLoess, convex_hull, overlapping_intervals

AIR = np.genfromtxt(Path(__file__).parents[2] / "configs/data/airquality.csv", delimiter=",", skip_header=1)
OZONE, _, WIND, TEMP, *_ = AIR[~np.isnan(AIR).any(axis=1)].T
PLACES = np.array([[65, 77, 85, 93], [11.5, 9.66, 7.82, 5.98]])


@pytest.mark.parametrize(
    ("span", "from_r"),
    [
        (0.3, [21.2375235621312, 33.9787909833385, 57.0550728125739, 87.8515971431794]),
        (0.75, [15.9470763201714, 25.0972554605474, 57.8063348765891, 84.2143868036735]),
        (1, [11.6749688741622, 28.1151106772391, 56.5813608623172, 90.2976570547964]),
    ],
)
def test_the_surface_equals_loess_in_any_units(span, from_r):
    assert_allclose(SurfaceLoess(TEMP, WIND, OZONE, span).at(*PLACES), from_r, rtol=1e-8)
    rescaled = SurfaceLoess(TEMP * 1e9, WIND * 1e-9, OZONE, span).at(*PLACES * [[1e9], [1e-9]])
    assert_allclose(rescaled, from_r, rtol=1e-8)


def test_cells_change_the_surface_too_little_to_see(monkeypatch):
    random = np.random.default_rng(0)
    x, y = random.normal(size=20_000), random.lognormal(size=20_000)
    z = np.sin(2 * x) + np.sqrt(y) + random.normal(size=20_000)
    places = np.meshgrid(np.linspace(-2, 2, 6), np.linspace(0.2, 8, 6))
    binned = SurfaceLoess(x, y, z, 0.5).at(*places)
    monkeypatch.setattr(surface, "_EXACT_UP_TO", len(z))
    exact = SurfaceLoess(x, y, z, 0.5).at(*places)
    assert np.abs(binned - exact).max() < 0.01 * np.ptp(exact)


def test_neighbours_on_two_lines_still_give_back_a_plane():
    x, y = np.repeat([0.0, 1, 10], 30), np.tile(np.linspace(0, 1, 30), 3)
    assert SurfaceLoess(x, y, 100 + x + y, 0.6).at(np.array([0.5]), np.array([0.5])) == pytest.approx(101)


def test_intervals_equal_co_intervals():
    from_r = [2.25, 8.05, 7.35, 10.35, 9.65, 12.05, 11.45, 20.75]
    assert_allclose(overlapping_intervals(np.sort(WIND), 4, 0.25).ravel(), from_r)
    assert overlapping_intervals(np.array([1.0] * 20 + [2, 2, 5]), 4, 0.25).tolist() == [[0.5, 1.5], [0.5, 5.5]]


def test_a_hull_holds_its_edge_and_a_line_has_none():
    hull = convex_hull(np.array([0.0, 4, 0, 1]), np.array([0.0, 0, 400, 100]))
    assert hull.contains(np.array([1, 2, 0, 2.1]), np.array([100, 200, 0, 200])).tolist() == [True, True, True, False]
    assert_allclose(hull.nearest_on_edge(np.array([4.0]), np.array([400.0]), np.array([4, 400])), [[2], [200]])
    assert convex_hull(WIND, 3 * WIND) is None


@pytest.mark.parametrize("n", [100, 20_000])
@pytest.mark.parametrize("usual", [0, 0.1])
def test_neighbours_on_one_line_still_give_the_curve_along_it(n, usual):
    """Most rows share one value of a predictor, as non-smokers do."""
    x, y = np.where(np.arange(n) % 10, usual, 50 + np.arange(n) / n), np.linspace(0, 1, n)
    at = np.full(5, float(usual)), np.linspace(0, 1, 5)
    assert_allclose(SurfaceLoess(x, y, y**2, 0.75).at(*at), at[1] ** 2, atol=1e-3)
    assert_allclose(SurfaceLoess(y, x, y**2, 0.75).at(*at[::-1]), at[1] ** 2, atol=1e-3)
