import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmdiag_steps.stats.cluster_deletion import delete_clusters
from lmdiag_steps.stats.linear_fit import fit_linear

CLUSTERS = np.random.default_rng(0).permutation(np.repeat(np.arange(7), [1, 2, 2, 3, 9, 9, 20]))
N = len(CLUSTERS)


def coefficients(x, y, weights, rows):
    root = np.sqrt(weights[rows])
    return np.linalg.lstsq(x[rows] * root[:, None], y[rows] * root)[0]


@pytest.mark.parametrize("weighted", [False, True])
def test_equals_refitting_without_each_cluster(weighted):
    rng = np.random.default_rng(1)
    x, y = np.column_stack([np.ones(N), rng.normal(size=(N, 3))]), rng.normal(size=N)
    weights = rng.uniform(0.2, 3, N) if weighted else np.ones(N)
    fit = fit_linear(x.copy(), y, weights if weighted else None)
    found = delete_clusters(fit, CLUSTERS, np.arange(4))
    change = np.array([fit.coefficients - coefficients(x, y, weights, g != CLUSTERS) for g in range(7)])
    assert_allclose(found.dfbeta, change, atol=1e-9)
    assert_allclose(found.cooks_d, (change @ x.T) ** 2 @ weights / (4 * fit.sigma**2), 1e-8)


def test_a_clusters_own_dummy_is_inestimable_without_it_but_a_slope_is_not():
    rng = np.random.default_rng(2)
    x, y = np.column_stack([rng.normal(size=N), np.eye(7)[CLUSTERS]]), rng.normal(size=N)
    fit = fit_linear(x.copy(), y, has_intercept=False)
    found = delete_clusters(fit, CLUSTERS, np.arange(8))
    slopes = [coefficients(x, y, np.ones(N), g != CLUSTERS)[0] for g in range(7)]
    assert_allclose(found.dfbeta[:, 0], fit.coefficients[0] - slopes, atol=1e-8)
    assert (np.isnan(found.dfbeta[:, 1:]) == np.eye(7)).all()
