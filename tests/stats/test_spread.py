import numpy as np
import pytest
from scipy.special import chdtrc

from lmdiag_steps.stats.columns import Predictor
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.spread import residual_sizes


@pytest.mark.parametrize("errors", ["normal", "exponential", "lognormal"])
def test_errors_of_one_spread_are_rejected_as_often_as_the_level_says(errors):
    rng, n, p_values = np.random.default_rng(0), 200, []
    groups = np.arange(n) % 4
    for _ in range(500):
        x = rng.normal(size=n)
        fit = fit_linear(
            np.asfortranarray(np.column_stack([np.ones(n), x, np.eye(4)[groups, 1:]])), getattr(rng, errors)(size=n)
        )
        sizes = residual_sizes(fit.standardized, fit.one_minus_hat)
        statistic, df = sizes.between(groups)
        p_values.append(chdtrc([1, df], [sizes.trend(Predictor(x).near), statistic]))
    assert np.mean(np.less(p_values, 0.05), axis=0) == pytest.approx([0.05, 0.05], abs=0.04)
