from itertools import combinations

import numpy as np
import pytest

from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.nesting import nested_pairs, sketch_span


def nested(*designs):
    fits = [fit_linear(np.array(columns, float).T.copy("F"), np.zeros(len(columns[0]))) for columns in designs]
    found = nested_pairs([sketch_span(fit.q) for fit in fits], np.array([fit.k for fit in fits]))
    return {(int(smaller), larger) for larger, within in found for smaller in within}


@pytest.mark.parametrize("n", [8, 67, 500, 40_000])
def test_subsets_of_columns_are_nested_and_nothing_else_is(n):
    columns = np.random.default_rng(n).normal(size=(6, n))
    subsets = [set(chosen) for size in range(1, 7) for chosen in combinations(range(6), size)]
    expected = {(i, j) for i, a in enumerate(subsets) for j, b in enumerate(subsets) if a < b}
    assert nested(*(columns[sorted(subset)] for subset in subsets)) == expected


def test_nesting_is_by_span_even_for_raw_powers_of_years():
    year = np.linspace(1950, 2020, 300)
    one, centred = np.ones(300), year - 1985
    designs = [one, centred], [one, year, year**2, year**3], [one, centred**2], [one, np.log(year), centred**3]
    assert nested(*designs) == {(0, 1), (2, 1)}


def test_a_difference_in_one_row_is_seen():
    n = 50_000
    x, z = np.random.default_rng(0).normal(size=(2, n))
    # These rows share one of their two sums, or both.
    first, *others = (np.arange(n) == row for row in (0, 67, 71, 67 * 71))
    assert nested([x + first], [x, z], [x, first], *([x, other] for other in others)) == {(0, 2)}


def test_a_model_with_hundreds_of_levels_holds_a_small_one():
    level, x = np.arange(900) % 300, np.random.default_rng(0).normal(size=900)
    dummies = [level == value for value in range(300)]
    assert nested([np.ones(900), level], [np.ones(900), x], dummies, [*dummies, x]) == {(0, 2), (0, 3), (1, 3), (2, 3)}
