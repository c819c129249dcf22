from fractions import Fraction

import numpy as np
import pytest

from lmdiag_steps.stats.decomposition import decompose
from lmdiag_steps.stats.linear_fit import fit_linear


def exact_least_squares(x, y, w):
    """Coefficients and the diagonal of the inverse cross-product, in rational arithmetic."""
    x, y, w = (np.vectorize(Fraction, otypes=[object])(a) for a in (x, y, w))
    k = x.shape[1]
    system = np.column_stack([x.T * w @ x, x.T * w @ y, np.eye(k, dtype=int).astype(object)])
    for j in range(k):
        system[j] = system[j] / system[j, j]
        for i in set(range(k)) - {j}:
            system[i] = system[i] - system[i, j] * system[j]
    return system[:, k].astype(float), np.diagonal(system[:, k + 1 :]).astype(float)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("degree", "low", "high", "noise"), [(10, -9, -3, 0.003), (5, 0, 20, 2e7), (2, 1e5, 3e6, 1e-3)]
)
def test_ill_conditioned_polynomials_keep_their_digits(degree, low, high, noise, weighted):
    rng = np.random.default_rng(degree)
    x = rng.uniform(low, high, 60)[:, None] ** np.arange(degree + 1)
    y = np.sin(x[:, 1]) + noise * rng.normal(size=60)
    w = rng.uniform(0.5, 2, 60) if weighted else None
    coefficients, variances = exact_least_squares(x, y, np.ones(60) if w is None else w)
    fit = fit_linear(np.array(x, order="F"), y, w)
    np.testing.assert_allclose(fit.coefficients, coefficients, rtol=1e-11)
    np.testing.assert_allclose(fit.unscaled_errors**2, variances, rtol=1e-11)
    np.testing.assert_allclose(fit.q.T @ fit.q, np.eye(degree + 1), atol=1e-11)


@pytest.mark.parametrize("units", [1, 1e-150, 1e150])
def test_the_later_of_aliased_columns_is_dropped_in_any_units(units):
    a, b, c = np.random.default_rng(1).normal(size=(3, 30))
    x = np.column_stack([np.ones(30), a * units, 0 * a, b, a - 2 * b, c, np.full(30, 7.0)])
    assert decompose(x, a + c).kept.tolist() == [0, 1, 3, 5]


def test_more_columns_than_rows():
    x = np.random.default_rng(2).normal(size=(3, 6))
    fit = fit_linear(np.array(x, order="F"), np.array([1.0, 2, 4]))
    assert fit.kept.tolist() == [0, 1, 2]
    assert fit.is_perfect
    np.testing.assert_allclose(x[:, :3] @ fit.coefficients, [1, 2, 4])


def test_row_blocks_give_the_whole_problems_answer():
    rng = np.random.default_rng(3)
    x, y, w = rng.normal(size=(50_000, 4)), rng.normal(size=50_000), rng.uniform(0.1, 3, 50_000)
    expected = np.linalg.lstsq(x * np.sqrt(w)[:, None], y * np.sqrt(w))[0]
    fit = fit_linear(np.array(x, order="F"), y, w, has_intercept=False)
    np.testing.assert_allclose(fit.coefficients, expected, rtol=1e-10)
    np.testing.assert_allclose(fit.residuals, y - x @ expected, atol=1e-12)
