import numpy as np
from numpy.testing import assert_allclose

from lmdiag_steps.stats.multiplicity import benjamini_hochberg, holm

P = np.array([0.01, 0.04, np.nan, 0.03, 0.005, 0.04, 0.9, 0.3])


def test_adjustments_equal_p_adjust():
    assert_allclose(holm(P), [0.06, 0.16, np.nan, 0.15, 0.035, 0.16, 0.9, 0.6])
    assert_allclose(benjamini_hochberg(P), [0.035, 0.056, np.nan, 0.056, 0.035, 0.056, 0.9, 0.35])


def test_no_p_value_passes_one_or_comes_from_nothing():
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]
    assert np.isnan([holm(np.array([np.nan])), benjamini_hochberg(np.array([np.nan]))]).all()
