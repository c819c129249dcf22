"""A smooth curve of several turns, which a square or a cube would catch only a little of."""

from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.independence import Series
from lmdiag_steps.stats.outcome import f_test

_COSINES, _ROWS_A_COSINE = 10, 8
_MOST_VALUES = 500  # past it, neighbours are pooled
_UNCORRELATED = 0.2


def _wave(noise: Floats, along: Floats) -> Floats:
    """The part of the noise that the slowest cosines of a variable's ranks hold. Rows that tie count as their mean."""
    _, values, counts = np.unique(along, return_inverse=True, return_counts=True)
    if len(counts) > _MOST_VALUES:
        values = values * _MOST_VALUES // len(counts)
        counts = np.bincount(values)
    angles = np.pi * (np.cumsum(counts) - counts / 2) / len(noise)
    roots = np.sqrt(counts)
    basis = np.linalg.qr(np.cos(np.outer(angles, np.arange(min(_COSINES, len(counts))))) * roots[:, None])[0]
    return (basis @ ((np.bincount(values, noise) / roots) @ basis) / roots)[values]


class Wave(NamedTuple):
    share: float
    """Of the noise's sum of squares, beyond what chance gives."""
    p_value: float
    rest: Floats
    """The noise without the wave."""


def wave_test(noise: Floats, along: Floats) -> Wave:
    """An F test. Too few rows show no wave."""
    if (n := len(noise)) < _ROWS_A_COSINE * _COSINES:
        return Wave(0, 1, noise)
    rest, df = noise - _wave(noise, along), n - _COSINES
    total, left = float(noise @ noise), float(rest @ rest)
    return Wave(1 - left / total * n / df, f_test(total - left, _COSINES, left, df).p_value, rest)


def is_only_a_wave(noise: Floats, along: Floats, rows: Series) -> bool:
    """Whether a smooth function of a variable is most of the noise, and leaves its neighbours uncorrelated.

    Errors that are truly correlated stay so on the short scale once their slow drift is taken out.
    """
    share, _, rest = wave_test(noise, along)
    return bool(share >= 0.5 and rows.lag_product(rest) < _UNCORRELATED * (rest @ rest))
