"""The search for rows that lie together, away from the rest, and so hide each other from every one-row measure.

Such rows have large entries in each other's columns of the hat matrix of the design and the response together. So a
mean of some of its columns proposes a group, and the fit without that group confirms or corrects it.
"""

from collections.abc import Callable, Iterator
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import ReducedFit, set_aside

FEWEST = 3
_MOST = 0.3  # of the rows
_PROPOSING_GAP, _CONFIRMING_GAP = 0.8, 0.5  # the next row's value over the last member's
_WIDTH = 3  # the first member's value over the last one's
_SHARPENINGS = 2
_ROUNDS = 3


class Group(NamedTuple):
    rows: Ints
    errors: Floats
    """Each row's distance from what the other rows predict, in SD of such a prediction. All have one sign."""
    without: ReducedFit


def outlying_group(fit: LinearFit, bar: Callable[[LinearFit], float]) -> Group | None:
    """Of the groups whose rows are all beyond the `bar` of the fit without them, the one that leaves the best fit."""
    proposals = (_standing_out(fit, column, _PROPOSING_GAP) for column in _directions(fit))
    distinct = {rows.tobytes(): rows for rows in proposals if rows is not None}
    found = filter(None, (_confirmed(fit, rows) for rows in distinct.values()))
    far = (group for group in found if np.abs(group.errors).min() > bar(group.without))
    return min(far, key=lambda group: group.without.sigma, default=None)


def _directions(fit: LinearFit) -> Iterator[Floats]:
    """Each is overwritten once the next is asked for."""
    residuals, remoteness = fit.whitened_residuals, fit.whitened_residuals**2 / fit.rss
    seeds = {int(remoteness.argmax()), int((remoteness * fit.hat).argmax())}
    # The direction of skewness finds a group that is too large for any of its rows to be extreme.
    remoteness += fit.hat
    remoteness -= (fit.k + 1) * (1 / fit.n if fit.weights is None else fit.weights / fit.weights.sum())
    yield _sharpened(fit, _mean_column(fit, remoteness))
    del remoteness
    for seed in sorted(seeds):
        # A sound row fits worst if its neighbours in the design have drawn the fit away, so first try them all.
        yield (column := fit.q @ fit.q[seed])
        column += residuals * (residuals[seed] / fit.rss)
        yield column
        yield _sharpened(fit, column)


def _mean_column(fit: LinearFit, weights: Floats) -> Floats:
    """Overwrites the weights."""
    column = fit.q @ (weights @ fit.q)
    column += np.multiply(fit.whitened_residuals, weights @ fit.whitened_residuals / fit.rss, out=weights)
    return column


def _sharpened(fit: LinearFit, column: Floats) -> Floats:
    """What the rows with large entries share stands out in the mean of their own columns."""
    for _ in range(_SHARPENINGS):
        column = _mean_column(fit, np.square(np.maximum(column, 0, out=column), out=column))
    return column


def _standing_out(fit: LinearFit, whitened: Floats, gap: float) -> Ints | None:
    """Weights can blur a gap on either scale."""
    rows = _above_gap(fit.unwhiten(whitened), gap)
    return _above_gap(whitened, gap) if rows is None and fit.weights is not None else rows


def _above_gap(values: Floats, gap: float) -> Ints | None:
    """The rows above the widest gap among the largest values, if it is wide enough."""
    floor = values.max() / _WIDTH
    top = np.sort(values[values > gap * floor])[::-1]
    last = min(int(np.count_nonzero(top >= floor)), int(_MOST * len(values)))
    if last < FEWEST:
        return None
    ratios = np.append(top, gap * floor)[FEWEST : last + 1] / top[FEWEST - 1 : last]
    widest = int(ratios.argmin())
    return np.flatnonzero(values >= top[FEWEST - 1 + widest]) if ratios[widest] < gap else None


def _confirmed(fit: LinearFit, proposed: Ints) -> Group | None:
    rows: Ints | None = proposed
    for _ in range(_ROUNDS):
        if rows is None or (without := set_aside(fit, rows)).df_residual < len(rows):
            return None
        errors = without.whitened_residuals.copy()
        errors[rows] = fit.whiten(fit.y - without.y)[rows]
        previous, rows = rows, _standing_out(fit, errors * np.copysign(1, errors[rows].sum()), _CONFIRMING_GAP)
        if rows is not None and np.array_equal(rows, previous):
            variances = 1 + np.vecdot(fit.q[rows], without.coordinates(fit.q[rows].T).T)
            return Group(rows, errors[rows] / (_noise(without) * np.sqrt(variances)), without)
    return None


def _noise(fit: LinearFit) -> float:
    return sqrt(max(fit.rss, fit.rounding_rss, 1e-300) / fit.df_residual)


def gain_over_spread(fit: LinearFit, group: Group) -> float:
    """The log likelihood ratio of the group against its rival: that the rows at its place in the design are noisier.

    A few rows of a noisy arm can bunch by chance. The group pays for its own mean and for who belongs to it.
    """
    rows, noise = group.rows, _noise(group.without)
    nearness = fit.unwhiten(fit.q @ fit.q[rows].sum(axis=0))
    is_near = nearness >= np.median(nearness[rows]) / 2
    is_near[rows] = True
    near, size = int(is_near.sum()), len(rows)
    squares = float(np.square(fit.whitened_residuals[is_near]).sum())
    classes = (near, squares), (fit.n - near, max(fit.rss - squares, fit.rounding_rss))
    as_noise = sum(float(xlogy(count, total / max(count, 1))) / 2 for count, total in classes)
    errors, roots = fit.y[rows] - group.without.y[rows], 1 if fit.root_weights is None else fit.root_weights[rows]
    scatter = max(min(float(np.std(e, ddof=1)) for e in ((errors - errors.mean()) * roots, errors * roots)), noise)
    membership = -float(xlogy(size, size / near) + xlogy(near - size, 1 - size / near))
    return as_noise - (fit.n - size) * log(noise) - size * log(scatter) - membership
