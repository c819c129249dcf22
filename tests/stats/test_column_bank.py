import itertools

import numpy as np
import pytest

from lmdiag_steps.stats.column_bank import ColumnBank
from lmdiag_steps.stats.linear_fit import fit_linear


def assert_same_fit(bank, x, y, weights, columns):
    shared, alone = bank.fit(columns, True), fit_linear(np.asfortranarray(x[:, columns]), y, weights)
    assert shared.kept.tolist() == alone.kept.tolist()
    assert shared.is_perfect == alone.is_perfect
    for name in ("coefficients", "unscaled_errors", "hat"):
        np.testing.assert_allclose(getattr(shared, name), getattr(alone, name), rtol=1e-8)
    np.testing.assert_allclose(shared.residuals, alone.residuals, atol=1e-10)


@pytest.mark.parametrize("n", [3, 6, 60])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_subset_equals_its_own_fit_with_aliased_and_empty_columns(n, weighted):
    rng = np.random.default_rng(n)
    a, b, c, y = rng.normal(size=(4, n))
    x = np.column_stack([np.ones(n), a, 1e9 * b, a - b, np.zeros(n), 1e-9 * c, 3 * a + 1])
    weights = rng.uniform(0.1, 5, n) if weighted else None
    bank = ColumnBank(x, y, weights, None)
    for size in range(7):
        for chosen in itertools.combinations(range(1, 7), size):
            assert_same_fit(bank, x, y, weights, [0, *rng.permutation(chosen).astype(int).tolist()])


def test_hard_problems_keep_the_digits_of_a_refined_fit():
    t = np.linspace(-9, -3, 80)
    x = np.vander(t, 11, increasing=True)
    for y, columns in ((np.sin(t) + np.cos(40 * t) / 100, list(range(11))), (x[:, :3].sum(axis=1), [0, 1, 2])):
        bank = ColumnBank(x, y, None, None)
        assert_same_fit(bank, x, y, None, columns)
