import itertools

import numpy as np
import pytest

from lmdiag_steps.stats import influence
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.summary import summarize


def plain_fit(x, y, w):
    unscaled = np.linalg.inv(x.T * w @ x)
    coefficients = unscaled @ (x.T * w @ y)
    return coefficients, w @ (y - x @ coefficients) ** 2 / (len(y) - x.shape[1]), unscaled


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weighted", [False, True])
def test_closed_forms_equal_refits_without_each_row(seed, weighted):
    rng = np.random.default_rng(seed)
    n, k = 14, 1 + seed
    x = np.column_stack([np.ones(n), rng.lognormal(size=(n, k - 1))])
    y, w = rng.standard_t(3, n), rng.uniform(0.2, 5, n) if weighted else np.ones(n)
    fit = fit_linear(np.array(x, order="F"), y, w if weighted else None)
    b, variance, unscaled = plain_fit(x, y, w)
    misses = []
    for i in range(n):
        others = np.arange(n) != i
        b_i, variance_i, unscaled_i = plain_fit(x[others], y[others], w[others])
        misses.append(y[i] - x[i] @ b_i)
        expected = {
            "sigma": np.sqrt(variance_i),
            "studentized": misses[i] / np.sqrt(variance_i * (1 / w[i] + x[i] @ unscaled_i @ x[i])),
            "cook": w @ (x @ (b - b_i)) ** 2 / (k * variance),
            "dffits": x[i] @ (b - b_i) / np.sqrt(variance_i * x[i] @ unscaled @ x[i]),
            "covratio": np.linalg.det(variance_i * unscaled_i) / np.linalg.det(variance * unscaled),
        }
        found = (
            fit.sigma_without,
            fit.studentized,
            *(f(fit) for f in (influence.cooks_distance, influence.dffits, influence.covratio)),
        )
        assert dict(zip(expected, (values[i] for values in found), strict=True)) == pytest.approx(expected, rel=1e-8)
        np.testing.assert_allclose(influence.dfbeta(fit)[i], b - b_i, rtol=1e-7)
        np.testing.assert_allclose(
            influence.dfbetas(fit)[i], (b - b_i) / np.sqrt(variance_i * np.diag(unscaled)), rtol=1e-7
        )
    assert summarize(fit).loo_rmse == pytest.approx(np.sqrt(np.average(np.square(misses), weights=w)))


def test_a_row_with_leverage_one_has_no_deletion_measures():
    x = np.column_stack([np.ones(6), [8, 8, 8, 8, 8, 19.0]])
    fit = fit_linear(np.array(x, order="F"), np.array([6.5, 5.7, 7.7, 8.8, 8.4, 12.5]))
    assert fit.hat[5] == 1
    for values in (
        fit.studentized,
        influence.cooks_distance(fit),
        influence.covratio(fit),
        influence.dfbetas(fit)[:, 1],
    ):
        assert np.isnan(values).tolist() == [False] * 5 + [True]


def test_the_one_row_off_an_exact_line_is_infinitely_far():
    t = np.arange(8.0)
    fit = fit_linear(np.array(np.column_stack([np.ones(8), t]), order="F"), 2 * t + (t == 3))
    assert fit.sigma_without[3] == 0
    assert fit.studentized[3] == np.inf


@pytest.mark.parametrize("seed", range(4))
def test_the_most_moving_pair_equals_refits_without_each_pair(seed):
    rng = np.random.default_rng(seed)
    n = 12
    x = np.column_stack([np.ones(n), rng.lognormal(size=(n, 2)), np.arange(n) < 2])
    y, w = rng.standard_t(3, n), rng.uniform(0.2, 5, n)
    b, _, unscaled = plain_fit(x, y, w)
    moves = []
    # The first pair is all that there is of the last column.
    for pair in list(itertools.combinations(range(n), 2))[1:]:
        others = ~np.isin(np.arange(n), pair)
        without, variance, _ = plain_fit(x[others], y[others], w[others])
        changes = b - without
        moves += [(abs(changes[j]) / np.sqrt(variance * unscaled[j, j]), changes[j], j - 1, *pair) for j in (1, 2)]
    found = influence.most_moving_pair(fit_linear(np.array(x, order="F"), y, w), np.array([1, 2]), np.arange(n))
    assert (found.shift, found.change, found.slope, *found.rows) == pytest.approx(max(moves))
