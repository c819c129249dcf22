import numpy as np
import pytest

from lmdiag_steps.stats.selection import forward_selection


def test_only_the_real_regressors_are_chosen_with_their_least_squares_slopes():
    rng = np.random.default_rng(0)
    x = rng.normal(5, 1, size=(4, 500)) * [[1], [1e6], [1], [1e-6]]
    y = x[1] / 1e6 - 2e6 * x[3] + rng.normal(size=500)
    chosen = forward_selection([*x, x[3] * 2, np.ones(500)], y, most=4)
    assert list(chosen) == [3, 1]
    slopes = np.linalg.lstsq(np.column_stack([x[3] * 1e6, x[1] / 1e6, np.ones(500)]), y)[0][:2]
    assert list(chosen.values()) == pytest.approx(slopes * [1e6, 1e-6])


def test_nothing_is_chosen_from_constants_or_from_no_candidates():
    assert forward_selection([np.ones(9)], np.arange(9.0), 2) == forward_selection([], np.arange(9.0), 2) == {}
