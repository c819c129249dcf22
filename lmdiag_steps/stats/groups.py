"""The search for rows that lie together, away from the rest, and so hide each other from every one-row measure.

Such rows have large entries in each other's columns of the hat matrix of the design and the response together. So an
extreme row's column proposes a group, and the fit without that group confirms or corrects it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import ReducedFit, set_aside

_FEWEST = 3
_MOST = 0.3  # of the rows
_PROPOSING_GAP, _CONFIRMING_GAP = 0.8, 0.6  # the next row's value over the last member's
_WIDTH = 3  # the first member's value over the last one's
_SHARPENINGS = 2
_ROUNDS = 3


class Group(NamedTuple):
    rows: Ints
    errors: Floats
    """Each row's distance from what the other rows predict, in SD of such a prediction. All have one sign."""
    without: ReducedFit


def outlying_group(fit: LinearFit) -> Group | None:
    """Of the groups found, the one whose nearest row is furthest from the other rows' fit."""
    proposed = {rows.tobytes(): rows for seed in _seeds(fit) for rows in _proposals(fit, seed) if rows is not None}
    found = filter(None, (_confirmed(fit, rows) for rows in proposed.values()))
    return max(found, key=lambda group: np.abs(group.errors).min(), default=None)


def _seeds(fit: LinearFit) -> list[int]:
    """The row that fits worst, the one that pulls most, and the most remote in design and response together."""
    squares, hat = fit.whitened_residuals**2 / fit.rss, fit.hat * (fit.hat < 1)
    return sorted({int(squares.argmax()), int((squares * hat).argmax()), int((squares + hat).argmax())})


def _proposals(fit: LinearFit, seed: int) -> Iterator[Ints | None]:
    """From the seed's column, and from a mean of its neighbours' columns, in which what they share stands out."""
    residuals = fit.whitened_residuals
    column = fit.q @ fit.q[seed] + residuals * (residuals[seed] / fit.rss)
    yield _above_gap(column, _PROPOSING_GAP)
    for _ in range(_SHARPENINGS):
        weights = np.square(np.maximum(column, 0, out=column), out=column)
        column = fit.q @ (weights @ fit.q)
        column += np.multiply(residuals, weights @ residuals / fit.rss, out=weights)
    yield _above_gap(column, _PROPOSING_GAP)


def _above_gap(values: Floats, gap: float) -> Ints | None:
    """The rows above the widest gap among the largest values, if it is wide enough."""
    floor = values.max() / _WIDTH
    top = np.sort(values[values > gap * floor])[::-1]
    last = min(int(np.count_nonzero(top >= floor)), int(_MOST * len(values)))
    if last < _FEWEST:
        return None
    ratios = np.append(top, gap * floor)[_FEWEST : last + 1] / top[_FEWEST - 1 : last]
    widest = int(ratios.argmin())
    return np.flatnonzero(values >= top[_FEWEST - 1 + widest]) if ratios[widest] < gap else None


def _confirmed(fit: LinearFit, proposed: Ints) -> Group | None:
    rows: Ints | None = proposed
    for _ in range(_ROUNDS):
        if rows is None or (without := set_aside(fit, rows)).df_residual < len(rows) or without.is_perfect:
            return None
        errors = without.whitened_residuals.copy()
        errors[rows] = fit.whiten(fit.y - without.y)[rows]
        previous, rows = rows, _above_gap(errors * np.copysign(1, errors[rows].sum()), _CONFIRMING_GAP)
        if rows is not None and np.array_equal(rows, previous):
            variances = 1 + np.vecdot(fit.q[rows], without.coordinates(fit.q[rows].T).T)
            return Group(rows, errors[rows] / (without.sigma * np.sqrt(variances)), without)
    return None
