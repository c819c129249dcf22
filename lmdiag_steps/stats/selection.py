"""Choosing a few regressors."""

from collections.abc import Sequence

import numpy as np

from lmdiag_steps.stats.blocks import Floats

_CLEAR_T = 3


def forward_selection(candidates: Sequence[Floats], target: Floats, most: int) -> dict[int, float]:
    """The slopes, beside an intercept, of the best candidate and of each further one whose t statistic is clear."""
    columns = np.array([*candidates, target])
    columns -= columns.mean(axis=1, keepdims=True)
    products = columns @ columns.T
    lengths = np.sqrt(np.diagonal(products))
    lengths = np.where(lengths > 0, lengths, 1)
    whole = rest = products / lengths / lengths[:, None]
    chosen: list[int] = []
    while len(chosen) < min(most, len(candidates)):
        left = np.diagonal(rest)[:-1]
        gains = rest[-1, :-1] ** 2 / np.where(left > 1e-8, left, np.inf)
        best = int(gains.argmax())
        needed = _CLEAR_T**2 * (rest[-1, -1] - gains[best]) / len(target) if chosen else 0
        if gains[best] <= needed:
            break
        chosen.append(best)
        rest = rest - np.outer(rest[best], rest[best]) / rest[best, best]
    slopes = np.linalg.solve(whole[np.ix_(chosen, chosen)], whole[chosen, -1]) * lengths[-1] / lengths[chosen]
    return dict(zip(chosen, slopes.tolist(), strict=True))
