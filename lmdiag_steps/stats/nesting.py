"""Tell whether one model's columns lie in the span of another's, from a few numbers that each fit leaves behind.

One fixed random map S takes the rows to a few hundred sums. A model keeps S v, for a random v in its span, and vectors
u at right angles to S times its span. The u of one model and the S v of another are then at right angles if the
second is nested in the first, and otherwise almost never. This is Freivalds's (1977) way of testing an identity.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints

# Each row enters two sums, one for each of two primes, so that two rows hardly ever share both.
_PERIODS = ((67, 71), (1021, 1031))
_SPARE = 30  # sums beyond the rank
_NORMALS = 2
_RIGHT_ANGLE = 1e-8
_BLOCK = 1 << 15  # rows


class Span(NamedTuple):
    inside: Floats
    """S v for the small map and then for the large one, each of unit length."""
    normals: Floats
    """The vectors u end to end, for the smallest map that has room. Empty above 2,022 coefficients."""


def sketch_span(q: Floats) -> Span:
    """`q` is an orthonormal basis."""
    k, random = q.shape[1], np.random.default_rng(0)
    vector = q @ random.standard_normal(k)
    inside = [_sums(vector[:, None], periods)[:, 0] for periods in _PERIODS]
    normals = np.empty(0)
    if periods := next((periods for periods in _PERIODS if k + _SPARE <= sum(periods)), None):
        basis = np.linalg.qr(_sums(q, periods))[0]
        probes = random.standard_normal((_NORMALS, len(basis)))
        normals = np.concatenate([_unit(probe) for probe in probes - probes @ basis @ basis.T])
    return Span(np.concatenate([_unit(part) for part in inside]), normals)


def nested_pairs(spans: Sequence[Span], ranks: Ints) -> Iterator[tuple[int, Ints]]:
    """Each model, with those of lower rank that are nested in it. All share their rows and weights."""
    sizes = [sum(periods) for periods in _PERIODS]
    parts = np.split(np.array([span.inside for span in spans]), np.cumsum(sizes)[:-1], axis=1)
    inside = {size: np.ascontiguousarray(part) for size, part in zip(sizes, parts, strict=True)}
    for larger, span in enumerate(spans):
        if len(span.normals):
            normals = span.normals.reshape(_NORMALS, -1)
            cosines = np.abs(normals @ inside[normals.shape[1]].T).max(axis=0)
            yield larger, np.flatnonzero((cosines < _RIGHT_ANGLE) & (ranks < ranks[larger]))


def _sums(columns: Floats, periods: tuple[int, int]) -> Floats:
    n, k = columns.shape
    parts = []
    for period in periods:
        random, total, step = np.random.default_rng(period), np.zeros((k, period)), _BLOCK // period * period
        for start in range(0, n, step):
            block = columns[start : start + step].T
            turns, rest = divmod(block.shape[1], period)
            weights, whole = random.uniform(-1, 1, int(block.shape[1])), turns * period
            folded = block[:, :whole].reshape(k, turns, period)
            total += np.einsum("ktp,tp->kp", folded, weights[:whole].reshape(turns, period))
            total[:, :rest] += block[:, whole:] * weights[whole:]
        parts.append(total.T)
    return np.concatenate(parts)


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1)
