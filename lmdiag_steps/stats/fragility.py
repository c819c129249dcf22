"""The fewest rows that we can find whose removal flips a coefficient's sign or significance.

Broderick, Giordano and Meager (2020) rank the rows once, by their influence. Here they are ranked anew as rows go, and
a set counts only once the model, solved again on the other rows, shows the flip. A smaller set may exist.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from lmdiag_steps.stats import inference, sandwich
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reduced_fit import set_aside
from lmdiag_steps.stats.sampling import largest

Goal = Literal["sign", "significance"]

_FEW = 12  # rows; a set this small is worth a longer search
_RESTARTS = 5
_CLUMPS = (2, 4, 8)
_HOPELESS = 1 / 3  # of the way to the flip, that all the rows allowed promise together
_NO_ROWS: Ints = np.empty(0, np.intp)


class Flip(NamedTuple):
    rows: Ints
    """Of the fit, ascending."""
    estimate: float
    p_value: float


def most_removed(fit: LinearFit) -> int:
    return max(min(fit.n // 10, fit.df_residual - 1), 0)


def smallest_flip(
    fit: LinearFit,
    position: int,
    goal: Goal,
    alpha: float = 0.05,
    kind: str = "classical",
    order: Ints | None = None,
    clusters: Ints | None = None,
) -> Flip | None:
    """None if no set was found within a tenth of the rows. A coefficient may become significant with either sign."""
    if fit.is_perfect:
        return None
    sign = 1.0 if fit.coefficients[position] > -_rounding(fit, position) else -1.0
    aims: list[tuple[float | None, int]] = [(sign, 0)]
    if goal == "significance":
        significant = inference.estimates(fit, kind, order, clusters).p_value[position] < alpha
        aims = [(None, -1)] if significant else [(-sign, 1), (sign, 1)]
    best, most = None, most_removed(fit)
    for direction, side in aims:
        if (rows := _smallest(_Aim(fit, position, direction, side, alpha, kind, order, clusters), most)) is not None:
            best, most = np.sort(rows), len(rows) - 1
    if best is None:
        return None
    found = inference.estimates(set_aside(fit, best), kind, order, clusters)
    return Flip(best, float(found.estimate[position]), float(found.p_value[position]))


def _rounding(fit: LinearFit, position: int) -> float:
    """An estimate within this of 0 has no sign. With counts or scores, two groups' means can tie exactly."""
    noise = 1e-14 * np.linalg.norm(fit.r @ fit.coefficients) + 1e-9 * np.sqrt(fit.rss)
    return float(noise * np.linalg.norm(fit.r_inverse[position]))


@dataclass(frozen=True, eq=False)
class _Aim:
    """To bring `direction` times the estimate, plus `side` times its margin of error, below 0."""

    fit: LinearFit
    position: int
    direction: float | None
    """None stands for the estimate's own sign, whichever that is."""
    side: int
    """0 aims at the sign alone, which must be passed by more than rounding."""
    alpha: float
    kind: str
    order: Ints | None
    clusters: Ints | None


class _Removal:
    """The fit without some rows, and how far it is from the aim. NaN if the coefficient or its test is lost."""

    def __init__(self, aim: _Aim, rows: Ints) -> None:
        self.aim, self.rows = aim, rows
        self.fit = fit = set_aside(aim.fit, rows) if len(rows) else aim.fit
        self.estimate = float(inference.estimable(fit)[aim.position])
        if aim.side:
            critical = stdtrit(inference.degrees_of_freedom(fit, aim.kind, aim.clusters), 1 - aim.alpha / 2)
            test = inference.estimates(fit, aim.kind, aim.order, aim.clusters)
            self.margin = np.nan if fit.is_perfect else float(critical * test.std_error[aim.position])
        else:
            self.margin = _rounding(fit, aim.position)
        self.distance = float(self._distance(np.asarray(self.estimate), self.margin))

    def _distance(self, estimate: Floats, margin: Floats | float) -> Floats:
        signed = np.abs(estimate) if self.aim.direction is None else self.aim.direction * estimate
        return signed + (self.aim.side or 1) * margin

    def pull(self) -> Floats:
        """Each row's weight in the coefficient."""
        pull = self.fit.q @ sandwich.bread(self.fit)[self.aim.position]
        pull[self.rows] = 0
        return pull

    def best_rows(self, count: int) -> tuple[Ints, Floats]:
        """The further rows that would each bring it nearest the aim, and by how much."""
        pull = self.pull()
        margin = self.margin * (np.sqrt(np.maximum(self._variance_ratios(pull), 0)) if self.aim.side else 1.0)
        pull *= self.fit.whitened_residuals / self.fit.one_minus_hat
        gains = self.distance - self._distance(self.estimate - pull, margin)
        rows = largest(gains, count)
        return rows, gains[rows]

    def _variance_ratios(self, pull: Floats) -> Floats:
        """Exact for classical errors; for a sandwich, to first order and without regard to lags."""
        fit, residuals = self.fit, self.fit.whitened_residuals
        if self.aim.kind == "classical":
            spread = (1 - residuals**2 / fit.one_minus_hat / fit.rss) * fit.df_residual / max(fit.df_residual - 1, 1)
            return spread * (1 + pull**2 / fit.one_minus_hat / (pull @ pull))
        inflation = np.nan_to_num(1 / fit.one_minus_hat) if self.aim.kind == "hc3" else 1.0
        scores = totals = pull * residuals * inflation
        if self.aim.kind == "cluster" and self.aim.clusters is not None:
            totals = np.bincount(self.aim.clusters, scores).astype(float)[self.aim.clusters]
        change = scores * (scores - 2 * totals)
        # The other rows' residuals and weights move too.
        for own, other in ((pull, residuals), (residuals, pull)):
            moved = totals * inflation * other
            change += 2 * own * (moved - fit.residualize(moved)) / fit.one_minus_hat
        return 1 + change / (scores @ totals)


def _smallest(aim: _Aim, most: int) -> Ints | None:
    whole = _Removal(aim, _NO_ROWS)
    if most < 1 or not whole.distance > 0:
        return None
    best = _grow(whole, most)
    for start in _other_starts(whole, most if best is None else len(best) - 1):
        limit = most if best is None else len(best) - 1
        if len(start.rows) <= limit and (rows := _grow(start, limit)) is not None:
            best = rows
    return best


def _other_starts(whole: _Removal, most: int) -> Iterator[_Removal]:
    """The best single row need not be in the best set, and far rows that agree hide each other's influence."""
    if 1 <= most <= _FEW:
        yield from (_Removal(whole.aim, row) for row in whole.best_rows(_RESTARTS + 1)[0][1:, None])
    shares = whole.pull() ** 2
    farthest = largest(shares, max(_CLUMPS))
    shares = shares[farthest] / shares.sum()
    for size in _CLUMPS:
        could_hide = size <= most and shares[:size].sum() > 1 / 4
        if could_hide and (start := _Removal(whole.aim, farthest[:size])).distance < whole.distance / 2:
            yield start


def _grow(removal: _Removal, most: int) -> Ints | None:
    """Remove the most promising rows, half of the way at a time, until the aim is met."""
    aim = removal.aim
    while removal.distance > 0 and len(removal.rows) < most:
        ranked, gains = removal.best_rows(most - len(removal.rows))
        promised = np.maximum(gains, 0).cumsum()
        if not len(ranked) or (most > _FEW and promised[-1] < _HOPELESS * removal.distance):
            return None
        needed = int(np.searchsorted(promised, removal.distance)) + 1
        rows, taken = np.concatenate([removal.rows, ranked]), len(removal.rows)
        step = 1 if taken + needed <= _FEW else max(needed // 2, 1)
        del removal  # on large data its vectors take much room
        while np.isnan((removal := _Removal(aim, rows[: taken + step])).distance) and step > 1:
            step //= 2
        if removal.distance < 0 and step > 1:
            return _pruned(aim, _shortest_start(aim, removal.rows, taken + 1))
    return _pruned(aim, removal.rows) if removal.distance < 0 else None


def _shortest_start(aim: _Aim, rows: Ints, least: int) -> Ints:
    return rows[: bisect_left(range(len(rows)), True, least, key=lambda n: _Removal(aim, rows[:n]).distance < 0)]


def _pruned(aim: _Aim, rows: Ints) -> Ints:
    """Later rows may have made earlier ones needless."""
    for row in rows[::-1] if 1 < len(rows) <= _FEW else ():
        if _Removal(aim, fewer := rows[rows != row]).distance < 0:
            rows = fewer
    return rows
