"""Quick looks at a long vector."""

from functools import lru_cache

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints

_SAMPLE = 8_192


def finite_range(values: Floats) -> tuple[float, float]:
    """NaN twice where no value is finite."""
    if not values.size:
        return np.nan, np.nan
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    return finite_range(values[np.isfinite(values)]) if np.isinf([low, high]).any() else (low, high)


@lru_cache(4)
def sampled_rows(n: int) -> Ints:
    """All rows if they are few, else a fixed random sample."""
    if n <= _SAMPLE:
        return np.arange(n)
    # Every j-th row would be misled by data that repeats with a period, as panels do.
    return np.sort(np.random.default_rng(0).integers(n, size=_SAMPLE))


def sorted_sample(values: Floats) -> Floats:
    """The finite values in order; of a long vector, a fixed random sample of them."""
    sample = values.ravel()[sampled_rows(values.size)]
    return np.sort(sample[np.isfinite(sample)])


def largest(values: Floats, count: int) -> Ints:
    """The rows of the `count` largest values, largest first. NaN never counts, and earlier rows win ties."""
    floor = -np.inf
    if len(values) > _SAMPLE and len(sample := sorted_sample(values[:: len(values) // _SAMPLE + 1])) >= count > 0:
        floor = sample[-count]
    rows = np.flatnonzero(values >= floor)
    if len(rows) > count > 0:
        rows = rows[values[rows] >= np.partition(values[rows], -count)[-count]]
    return rows[np.argsort(-values[rows], kind="stable")[:count]]
