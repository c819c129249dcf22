from itertools import combinations

import numpy as np
import pytest

from lmdiag_steps.stats.fragility import smallest_flip
from lmdiag_steps.stats.inference import estimates
from lmdiag_steps.stats.linear_fit import fit_linear

GOALS = ["sign", "significance"]


def simulated(seed, n, t):
    """Column 1 has a t statistic of about `t`."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([np.ones(n), rng.standard_t(5, size=(n, 2))])
    return x, x @ [1, t / n**0.5, 1] + rng.standard_t(5, size=n)


def fitted(x, y, weights=None):
    return fit_linear(np.array(x, order="F"), y, weights)


def fewest_by_exhaustion(x, y, most):
    """By goal, from the normal equations of every subset."""
    from scipy.special import stdtr

    fewest, n = {}, len(y)
    for size in range(most + 1):
        kept = np.ones((len(sets := list(combinations(range(n), size))), n))
        np.put_along_axis(kept, np.array(sets, int), 0, 1)
        inverse = np.linalg.inv(np.einsum("si,ij,ik->sjk", kept, x, x, optimize=True))
        beta = np.einsum("sjk,sk->sj", inverse, kept * y @ x)
        df = n - size - x.shape[1]
        t = beta[:, 1] / np.sqrt((kept * (y - beta @ x.T) ** 2).sum(axis=1) / df * inverse[:, 1, 1])
        states = {"sign": t > 0, "significance": 2 * stdtr(df, -abs(t)) < 0.05}
        if not size:
            start = states
        fewest = {goal: size for goal in GOALS if (states[goal] != start[goal]).any()} | fewest
    return fewest


def test_sets_are_as_small_as_exhaustive_search_finds():
    sizes = []
    for seed in range(40):
        x, y = simulated(seed, 30, 1.5)
        fewest = fewest_by_exhaustion(x, y, 3)
        for goal in GOALS:
            flip = smallest_flip(fitted(x, y), 1, goal)
            assert (flip and len(flip.rows)) == fewest.get(goal), (seed, goal)
            sizes.append(fewest.get(goal))
    assert set(sizes) == {1, 2, 3, None}


@pytest.mark.parametrize("kind", ["classical", "hc3", "cluster", "hac"])
@pytest.mark.parametrize(("n", "t"), [(200, 2), (3000, 0.5), (3000, 6)])
@pytest.mark.parametrize("goal", GOALS)
def test_a_new_fit_without_the_rows_shows_the_flip(kind, n, t, goal):
    x, y = simulated(1, n, t)
    weights, clusters = np.linspace(1, 2, n), np.arange(n) // 4

    def without(rows):
        kept = np.delete(np.arange(n), rows)
        found = estimates(fitted(x[kept], y[kept], weights[kept]), kind, None, clusters[kept])
        estimate, p_value = found.estimate[1], found.p_value[1]
        return estimate, p_value, estimate > 0 if goal == "sign" else p_value < 0.1

    flip = smallest_flip(fitted(x, y, weights), 1, goal, 0.1, kind, None, clusters)
    estimate, p_value, state = without(flip.rows)
    assert (flip.estimate, flip.p_value) == pytest.approx((estimate, p_value))
    assert state != without([])[2]
    assert len(set(flip.rows)) == len(flip.rows) <= n // 10


def test_the_set_is_no_larger_than_one_ranking_gives():
    x, y = simulated(2, 2000, 6)
    fit = fitted(x, y)
    ranked = np.argsort(-np.linalg.pinv(x)[1] * fit.residuals)
    kept = np.delete(np.arange(2000), ranked[: len(smallest_flip(fit, 1, "sign").rows) - 1])
    assert fitted(x[kept], y[kept]).coefficients[1] > 0


def test_far_rows_that_hide_each_other_are_found():
    x, y = simulated(3, 300, -3)
    x[:3, 1], y[:3] = 200, 200 + x[:3, 2]
    assert smallest_flip(fitted(x, y), 1, "sign").rows.tolist() == [0, 1, 2]


@pytest.mark.parametrize("goal", GOALS)
def test_a_strong_effect_has_no_set(goal):
    assert smallest_flip(fitted(*simulated(0, 500, 60)), 1, goal) is None


@pytest.mark.parametrize("kind", ["classical", "hc3"])
def test_losing_the_coefficient_is_no_flip(kind):
    x, y = simulated(0, 100, 0)
    x[:, 1] = np.arange(100) < 2
    y[:2] += 100
    assert smallest_flip(fitted(x, y), 1, "sign", kind=kind) is None


@pytest.mark.parametrize("lead", [0, 1, 2, 3])
def test_a_tie_is_no_flip_of_the_sign(lead):
    """Two groups of 30 answer yes or no. Removing a `lead` of yeses from one and of noes from the other can tie."""
    for yeses in range(3, 25):
        group = np.repeat([0.0, 1], 30)
        y = 1.0 * (np.tile(np.arange(30), 2) < yeses + lead * group)
        flip = smallest_flip(fitted(np.column_stack([np.ones(60), group]), y), 1, "sign")
        assert flip.estimate < -1e-4, yeses
