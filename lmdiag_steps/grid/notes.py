"""A grid's results in plain words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_floats, to_numpy
from lmdiag_steps.data.values import Mask
from lmdiag_steps.grid.summary import Curve, Shares, Shift
from lmdiag_steps.report.cells import listed, number, p_text
from lmdiag_steps.verdicts.phrases import counted

_STABLE = 0.9  # the share of specifications that must reach the reference's conclusion
_MOST_REASONS = 3


class Note(NamedTuple):
    topic: str
    term: str | None
    message: str
    alarming: bool = False


def title(curve: Curve) -> str:
    return f"{curve.term} on {curve.scale}"


def choice_name(column: str) -> str:
    axis, _, name = column.partition(":")
    names = {"covariates": f"adding {name}", "terms": f"the form of {name}", "exclude": "dropping flagged rows"}
    return names.get(axis, f"the {axis}")


def about_curve(curve: Curve, shifts: Sequence[Shift], alpha: float) -> Iterator[Note]:
    every, sound, at = curve.shares(alpha), curve.shares(alpha, sound_only=True), curve.reference
    reference = f"{curve.reference_name} ({number(curve.estimate[at])}{_with_p(curve.p_value[at])})"
    if every.specifications == 1:
        yield Note("estimate", curve.term, f"{title(curve)}: only {reference} estimates it on this scale.")
        return
    others = every.tested - every.significant - every.significant_opposite
    agreeing = every.significant if curve.p_value[at] < alpha else others
    unstable = agreeing < _STABLE * every.tested
    # A narrow range needs more figures, or its ends would read alike.
    digits = next((d for d in range(3, 7) if number(every.lowest, d) != number(every.highest, d)), 3)
    message = (
        f"{title(curve)}: the estimate runs from {number(every.lowest, digits)} to {number(every.highest, digits)} "
        f"over {counted(every.specifications, 'specification')}, "
        f"with a median of {number(every.median, digits)}. "
        f"The sign of {reference} holds in {_kept(every, alpha)}"
    )
    yield Note("estimate", curve.term, message + " The conclusion depends on the choices." * unstable, unstable)
    if 0 < sound.specifications < every.specifications:
        message = (
            f"{title(curve)}: {sound.specifications:,} of the {every.specifications:,} passed their checks, "
            f"with a median of {number(sound.median)}. Among these the sign holds in {_kept(sound, alpha)} "
            "They are a selection made on the same data, so this share is no test."
        )
        yield Note("sound", curve.term, message)
    if shifts and shifts[0].shift > 0:
        yield Note("choices", curve.term, f"{title(curve)}: {_moved(shifts)}")


def _with_p(p_value: float) -> str:
    shown = p_text(p_value)
    return "" if np.isnan(p_value) else f", p < {shown[1:]}" if shown.startswith("<") else f", p = {shown}"


def _share(count: int, total: int) -> str:
    """Never rounded to none or to all."""
    if count in (0, total):
        return f"all {total:,}" if count else f"none of {total:,}"
    percent = 100 * count / total
    shown = "under 1" if percent < 1 else "over 99" if percent > 99 else f"{percent:.0f}"
    return f"{count:,} of {total:,} ({shown}%)"


def _kept(shares: Shares, alpha: float) -> str:
    words = _share(shares.same_sign, shares.specifications)
    if shares.tested:
        words += f", and it is significant at {alpha:g} with that sign in {_share(shares.significant, shares.tested)}"
        words += " whose p-values count" * (shares.tested < shares.specifications)
    if shares.significant_opposite:
        words += f", and with the opposite sign in {shares.significant_opposite:,}"
    return words + "."


def _moved(shifts: Sequence[Shift]) -> str:
    first = shifts[0]
    words = f"{choice_name(first.choice)} moves the estimate most, by {number(first.shift)} on average"
    if not np.isnan(first.shift_in_errors):
        words += f" ({number(first.shift_in_errors, 2)} standard errors)"
    if first.choice.startswith("covariates:"):
        words += f", and on the whole {'raises' if first.highest == 'added' else 'lowers'} it."
    else:
        words += f": it is lowest with {first.lowest} and highest with {first.highest}."
    following = [f"{choice_name(shift.choice)} ({number(shift.shift)})" for shift in shifts[1:3] if shift.shift > 0]
    return words + (f" Next: {listed(following)}." if following else "")


def about_grid(table: pa.Table, is_first: Mask, rows: str, declared_n: int, alpha: float) -> Iterator[Note]:
    """`rows` is the grid's setting, and `declared_n` the number of rows of the model that it varies."""
    numbers = to_numpy(table["specification"], np.intp)
    yield from _statuses(table, numbers)
    yield from _bases(table, alpha)
    excludes = np.array(table["exclude"].to_pylist()) != "none"
    if excludes.any():
        message = (
            f"Flagged rows are dropped in {counted(len(np.unique(numbers[excludes])), 'specification')}. Their "
            "p-values are too small, since the same data chose the rows, so they stay out of every share of "
            "significant results."
        )
        yield Note("exclusions", None, message)
    yield from _rows(table, rows, declared_n)
    if repeats := numbers.max() - len(np.unique(numbers[is_first])):
        yield Note("repeats", None, f"Counted once, though the table has them again: {counted(repeats, 'repeat')}.")


def _statuses(table: pa.Table, numbers: np.ndarray) -> Iterator[Note]:
    status, messages = np.array(table["status"].to_pylist()), table["message"].to_pylist()
    total, missing = int(numbers.max()), np.isnan(to_floats(table["estimate"]))
    _, first = np.unique(numbers[~missing], return_index=True)
    if counts := Counter(status[~missing][first].tolist()):
        names = {"pass": "passed", "warn": "got a warning", "fail": "failed", "not_computable": "could not be judged"}
        outcome = listed([f"{counts[key]:,} {words}" for key, words in names.items() if counts[key]])
        message = f"Each specification was checked on its own fit. Of {len(first):,}, {outcome}."
        if not counts["pass"]:
            message += " None is sound: the `message` column says what is wrong with each."
        yield Note("checks", None, message, not counts["pass"])
    if missing.any():
        reasons = dict.fromkeys((numbers[row], messages[row]) for row in np.flatnonzero(missing))
        common = Counter(reason for _, reason in reasons).most_common(_MOST_REASONS)
        message = f"An estimate is missing in {_share(len(np.unique(numbers[missing])), total)} specifications."
        message += "".join(f" In {count:,}: {reason}" for reason, count in common)
        yield Note("not_computable", None, message, bool(missing.all()))


def _bases(table: pa.Table, alpha: float) -> Iterator[Note]:
    tests: dict[tuple[str, str], dict[int, float | None]] = {}
    columns = (table[name].to_pylist() for name in ("basis", "scale", "specification", "exclude", "joint_p_value"))
    for basis, scale, specification, exclude, p_value in zip(*columns, strict=True):
        if basis is not None:
            tests.setdefault((basis, scale), {})[specification] = p_value if exclude == "none" else None
    for (basis, scale), found in tests.items():
        message = f"{basis} on {scale} is a curve with no single slope, so it is in the table and not in the figures."
        if known := [p_value < alpha for p_value in found.values() if p_value is not None]:
            message += f" As a whole it is significant at {alpha:g} in {_share(sum(known), len(known))}."
        yield Note("basis", basis, message)


def _rows(table: pa.Table, rows: str, declared_n: int) -> Iterator[Note]:
    before = to_floats(table["n"]) + to_floats(table["n_excluded"])
    subsets = np.array([subset or "" for subset in table["subset"].to_pylist()])
    sizes = [np.unique(before[(subsets == name) & ~np.isnan(before)]) for name in np.unique(subsets)]
    if any(len(found) > 1 for found in sizes):
        message = (
            f"The specifications use from {np.nanmin(before):,.0f} to {np.nanmax(before):,.0f} rows, so a change in "
            "an estimate may be a change of sample. `rows: common` rules that out."
        )
        yield Note("rows", None, message)
    declared = before[(to_numpy(table["changes"], np.intp) == 0) & ~np.isnan(before)]
    if rows == "common" and len(declared) and declared[0] < declared_n:
        message = (
            f"Only {declared[0]:,.0f} of the model's {declared_n:,} rows are complete in every specification. "
            "The grid uses these, for the declared model too, so its estimate here differs from the model's own."
        )
        yield Note("rows", None, message)
