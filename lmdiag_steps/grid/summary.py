"""What a grid's estimates say together. Only estimates of one coefficient on one scale are ever pooled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_floats, to_numpy
from lmdiag_steps.data.values import Mask
from lmdiag_steps.grid.choices import Choice
from lmdiag_steps.stats.blocks import Floats, Ints


class Shares(NamedTuple):
    """Of some specifications, set against the reference. The last three count only those that keep flagged rows."""

    specifications: int
    median: float
    lowest: float
    highest: float
    same_sign: int
    tested: int
    significant: int
    """With the reference's sign."""
    significant_opposite: int


class Shift(NamedTuple):
    """How far one choice moves the estimate, among specifications that agree in every other choice."""

    choice: str
    shift: float
    """The mean range."""
    largest_shift: float
    shift_in_errors: float
    """In standard errors of the reference."""
    lowest: str
    highest: str


@dataclass(frozen=True, eq=False)
class Curve:
    """The estimates of one coefficient on one scale, in the order of their specifications."""

    term: str
    scale: str
    meaning: str
    number: Ints
    """0-based."""
    estimate: Floats
    std_error: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats
    status: np.ndarray
    changes: Ints
    drops_rows: Mask
    is_first: Mask
    """False where other choices have already made the same specification, which must not count twice."""

    @cached_property
    def reference(self) -> int:
        """The position of the specification nearest to the declared model."""
        return int(np.lexsort((self.changes, self.drops_rows))[0])

    @property
    def reference_name(self) -> str:
        at = self.reference
        return f"specification {self.number[at] + 1}" if self.changes[at] else "the declared model"

    def shares(self, alpha: float, sound_only: bool = False) -> Shares:
        among = self.is_first & (self.status == "pass") if sound_only else self.is_first
        estimates, sign = self.estimate[among], np.sign(self.estimate[self.reference])
        spread = np.quantile(estimates, [0.5, 0, 1]).tolist() if len(estimates) else [np.nan] * 3
        tested = among & ~self.drops_rows & ~np.isnan(self.p_value)
        same, significant = np.sign(self.estimate) == sign, tested & (self.p_value < alpha)
        counts = [int(rows.sum()) for rows in (among & same, tested, significant & same, significant & ~same)]
        return Shares._make([len(estimates), *spread, *counts])

    def shifts(self, axes: Sequence[Choice]) -> list[Shift]:
        """The largest first."""
        return sorted(filter(None, map(self._shift, axes)), key=lambda shift: -shift.shift)

    def _shift(self, axis: Choice) -> Shift | None:
        taken = axis.taken(self.number)
        others = self.number - taken * axis.stride
        matched = np.bincount(others)[others] > 1
        if not matched.any():
            return None
        taken, estimates = taken[matched], self.estimate[matched]
        _, group, sizes = np.unique(others[matched], return_inverse=True, return_counts=True)
        low, high = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
        np.minimum.at(low, group, estimates)
        np.maximum.at(high, group, estimates)
        departures = estimates - (np.bincount(group, estimates) / sizes)[group]
        options = np.flatnonzero(uses := np.bincount(taken))
        ranked = options[np.argsort(np.bincount(taken, departures)[options] / uses[options], kind="stable")]
        shift, error = float(np.mean(high - low)), float(self.std_error[self.reference]) or np.nan
        lowest, highest = (option_name(axis.options[position]) for position in ranked[[0, -1]])
        return Shift(axis.column, shift, float(np.max(high - low)), shift / error, lowest, highest)


def option_name(option: str | bool) -> str:
    return option if isinstance(option, str) else "added" if option else "left out"


def curves(table: pa.Table, is_first: Mask) -> Iterator[Curve]:
    """Those nearest to the declared model first."""
    numbers = {name: to_floats(table[name]) for name in ("estimate", "std_error", "p_value", "conf_low", "conf_high")}
    number, changes = (to_numpy(table[name], np.intp) for name in ("specification", "changes"))
    status, drops_rows = np.array(table["status"].to_pylist()), np.array(table["exclude"].to_pylist()) != "none"
    usable = ~np.isnan(numbers["estimate"])
    for reason in ("basis", "caution"):
        usable &= np.array([text is None for text in table[reason].to_pylist()])
    groups = alike(table, usable & ~lacks_error(table))
    meanings = {key: table["meaning"][rows[0]].as_py() for key, rows in groups.items()}
    uses = Counter((term, meaning) for (term, _), meaning in meanings.items())
    for (term, scale), rows in sorted(groups.items(), key=lambda group: changes[group[1]].min()):
        meaning = meanings[term, scale]
        yield Curve(
            term,
            scale,
            # Two scales can read alike, as x:a + x:b does with and without x:a:b.
            meaning if uses[term, meaning] == 1 else f"{meaning} [{scale}]",
            number[rows] - 1,
            **{name: values[rows] for name, values in numbers.items()},
            status=status[rows],
            changes=changes[rows],
            drops_rows=drops_rows[rows],
            is_first=is_first[rows],
        )


def alike(table: pa.Table, among: Mask) -> dict[tuple[str, str], Ints]:
    """Some rows, by their term and scale."""
    groups: dict[tuple[str, str], list[int]] = {}
    terms, scales = table["term"].to_pylist(), table["scale"].to_pylist()
    for row in np.flatnonzero(among).tolist():
        groups.setdefault((terms[row], scales[row]), []).append(row)
    return {key: np.array(rows) for key, rows in groups.items()}


def lacks_error(table: pa.Table) -> Mask:
    """An estimate from as many rows as coefficients has no standard error, and would only stretch a range."""
    return (np.array(table["status"].to_pylist()) == "not_computable") & np.isnan(to_floats(table["std_error"]))


def first_of_its_kind(table: pa.Table) -> Mask:
    """The forms of a covariate that is left out all give the same specification."""
    first: dict[tuple, int] = {}
    keys = zip(
        *(table[name].to_pylist() for name in ("formula", "subset", "exclude", "estimator", "term")), strict=True
    )
    return np.array([first.setdefault(key, row) == row for row, key in enumerate(keys)])
