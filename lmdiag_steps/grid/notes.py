"""A grid's results in plain words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_floats, to_numpy
from lmdiag_steps.data.values import Mask
from lmdiag_steps.grid.summary import Curve
from lmdiag_steps.report.sections import Row
from lmdiag_steps.verdicts.phrases import counted, listed, number

MOST_CURVES = 8  # in words and figures; the files have all
_STABLE = 0.9  # the share of specifications that must reach the reference's conclusion
_MOST_REASONS = 3


class Note(NamedTuple):
    topic: str
    term: str | None
    message: str
    alarming: bool = False


def title(curve: Curve) -> str:
    return f"{curve.term} {curve.meaning}"


def choice_name(column: str) -> str:
    axis, _, name = column.partition(":")
    names = {"covariates": f"adding {name}", "terms": f"the form of {name}", "exclude": "dropping flagged rows"}
    return names.get(axis, f"the {axis}")


def about_curve(curve: Curve, alpha: float) -> Note:
    every = curve.shares(alpha)
    median, lowest, highest = told_apart(every.median, every.lowest, every.highest)
    if every.specifications == 1:
        return Note("estimate", curve.term, f"{title(curve)}: {median}, from {curve.reference_name} alone.")
    others = every.tested - every.significant - every.significant_opposite
    is_significant = curve.p_value[curve.reference] < alpha
    agreeing = every.significant if is_significant else others
    unstable = agreeing < _STABLE * every.tested
    message = f"{title(curve)}: {lowest} to {highest} over {every.specifications:,} specifications, median {median}."
    if lowest == highest:
        message = f"{title(curve)}: {median} in {_share(every.specifications, every.specifications, 'specification')}."
    if unstable:
        message += f" The conclusion depends on the choices: significant at {alpha:g} in "
        if is_significant:
            sign = " with that sign" * bool(every.significant_opposite)
            message += f"{curve.reference_name}, but{sign} in only {_share(agreeing, every.tested, 'test')} overall."
        else:
            message += f"{_share(every.tested - others, every.tested, 'test')}, but not in {curve.reference_name}."
    elif every.tested:
        message += f" Significant at {alpha:g} in {_share(every.tested - others, every.tested, 'test')}."
    # Dropping rows flatters a p-value, so significance that is lost all the same is news.
    trimmed = curve.p_value[curve.is_first & curve.drops_rows]
    lost = int((trimmed >= alpha).sum()) if is_significant and not curve.drops_rows[curve.reference] else 0
    if lost:
        message += f" Without flagged rows, it loses significance in {_share(lost, len(trimmed), 'specification')}."
    return Note("estimate", curve.term, message, bool(unstable or lost > (1 - _STABLE) * len(trimmed)))


def headlines(notes: Sequence[Row]) -> list[str]:
    """Of a grid's `notes`: each coefficient on the scale nearest to the declared model's, and on any that alarms."""
    estimates = [note for note in notes if note["topic"] == "estimate"]
    nearest = {note["term"]: note for note in reversed(estimates)}
    shown = [note for note in estimates if note["term"] and (note["alarming"] or note is nearest[note["term"]])]
    more = ["The report has more estimates."] * (len(shown) < len(estimates))
    cautions = [note for note in notes if note["topic"] in ("caution", "not_computable")]
    return [note["message"] for note in shown + cautions or notes[:1]] + more


def told_apart(median: float, lowest: float, highest: float) -> list[str]:
    """A narrow range needs more figures, or its ends would read alike."""
    digits = next((d for d in range(3, 7) if number(lowest, d) != number(highest, d)), 3)
    return [number(value, digits) for value in (median, lowest, highest)]


def _share(count: int, total: int, noun: str) -> str:
    if total == 1:
        return f"the only {noun}" if count else f"no {noun}"
    if count == total:
        return f"both {noun}s" if total == 2 else f"all {total:,} {noun}s"
    return f"{count:,} of {total:,} {noun}s" if count else f"none of {total:,} {noun}s"


def about_grid(table: pa.Table, is_first: Mask, rows: str, declared_n: int, alpha: float) -> Iterator[Note]:
    """`rows` is the grid's setting, and `declared_n` the number of rows of the model that it varies."""
    numbers = to_numpy(table["specification"], np.intp)
    yield from _statuses(table, numbers)
    yield from _bases(table, alpha)
    excludes = (to_floats(table["n_excluded"]) > 0) & ~np.isnan(to_floats(table["estimate"]))
    if excludes.any():
        message = (
            f"Flagged rows are dropped in {counted(len(np.unique(numbers[excludes])), 'specification')}. "
            "That makes p-values too small, so these stay out of the counts of significant results."
        )
        yield Note("exclusions", None, message)
    yield from _cautions(table, numbers)
    yield from _rows(table, rows, declared_n)
    if repeats := numbers.max() - len(np.unique(numbers[is_first])):
        yield Note("repeats", None, f"Not counted: {counted(repeats, 'repeat')} of another specification.")


def _statuses(table: pa.Table, numbers: np.ndarray) -> Iterator[Note]:
    status, messages = np.array(table["status"].to_pylist()), table["message"].to_pylist()
    total, missing = int(numbers.max()), np.isnan(to_floats(table["estimate"]))
    _, first = np.unique(numbers[~missing], return_index=True)
    if counts := Counter(status[~missing][first].tolist()):
        names = {
            "pass": "passed the checks",
            "warn": "got a warning",
            "fail": "failed a check",
            "not_computable": "could not be judged",
        }
        if len(counts) == 1:
            every = "The only specification" if len(first) == 1 else "Every specification"
            message = f"{every}{' with an estimate' * bool(missing.any())} {names[next(iter(counts))]}."
        else:
            outcome = listed([f"{counts[key]:,} {words}" for key, words in names.items() if counts[key]])
            message = f"Of {len(first):,} specifications, {outcome}."
        if not counts["pass"]:
            message += " The file's message column says why."
        yield Note("checks", None, message, not counts["pass"])
    if missing.any():
        reasons = dict.fromkeys((numbers[row], messages[row]) for row in np.flatnonzero(missing))
        kinds: dict[str, list[str]] = {}
        for _, reason in reasons:
            kinds.setdefault(re.sub(r"\b[\d,]+ rows?", "", reason), []).append(reason)
        common = sorted(kinds.values(), key=len, reverse=True)[:_MOST_REASONS]
        message = f"An estimate is missing in {_share(len(np.unique(numbers[missing])), total, 'specification')}."
        message += "".join(f" {f'In {len(alike):,}: ' * (len(common) > 1)}{_one_of(alike)}" for alike in common)
        message += " The file's message column has the other reasons." * (len(common) < len(kinds))
        yield Note("not_computable", None, message, bool(missing.all()))


def _one_of(reasons: Sequence[str]) -> str:
    return "For example: " * (len(set(reasons)) > 1) + reasons[0]


def _cautions(table: pa.Table, numbers: np.ndarray) -> Iterator[Note]:
    cautions, terms = table["caution"].to_pylist(), table["term"].to_pylist()
    estimated = np.flatnonzero(~np.isnan(to_floats(table["estimate"]))).tolist()
    if rows := [row for row in estimated if cautions[row]]:
        names, count = listed(list(dict.fromkeys(terms[row] for row in rows)), 3), len(np.unique(numbers[rows]))
        message = f"Left out of the summary: {names} in {counted(count, 'specification')}."
        yield Note("caution", None, f"{message} {_one_of([cautions[row] for row in rows])}", True)
    if vanished := _vanished(table):
        message = f"Dropping flagged rows can take away a whole level, and with it {listed(vanished, 3)}."
        yield Note("caution", None, message, True)


def _vanished(table: pa.Table) -> list[str]:
    """The coefficients that a specification has only as long as it keeps its flagged rows."""
    terms: dict[tuple, dict[str, set[str]]] = {}
    columns = (table[name].to_pylist() for name in ("formula", "subset", "estimator", "exclude", "term"))
    for *others, exclude, term in zip(*columns, strict=True):
        terms.setdefault(tuple(others), {}).setdefault(exclude, set()).add(term)
    return sorted(
        {term for found in terms.values() for term in found.get("none", set()) - set.intersection(*found.values())}
    )


def _bases(table: pa.Table, alpha: float) -> Iterator[Note]:
    tests: dict[tuple[str, str, str], dict[int, float | None]] = {}
    columns = ("basis", "scale", "meaning", "specification", "exclude", "joint_p_value")
    rows = zip(*(table[name].to_pylist() for name in columns), strict=True)
    for basis, scale, meaning, specification, exclude, p_value in rows:
        if basis is not None:
            tests.setdefault((basis, scale, meaning), {})[specification] = p_value if exclude == "none" else None
    for (basis, _, meaning), found in tests.items():
        message = f"{basis} {meaning} is a curve with no single slope, so it is only in the file."
        if known := [p_value < alpha for p_value in found.values() if p_value is not None]:
            message += f" As a whole it is significant at {alpha:g} in {_share(sum(known), len(known), 'test')}."
        yield Note("basis", basis, message)


def _rows(table: pa.Table, rows: str, declared_n: int) -> Iterator[Note]:
    before = to_floats(table["n"]) + to_floats(table["n_excluded"])
    subsets = np.array([subset or "" for subset in table["subset"].to_pylist()])
    sizes = [np.unique(before[(subsets == name) & ~np.isnan(before)]) for name in np.unique(subsets)]
    if uneven := [found for found in sizes if len(found) > 1]:
        message = (
            f"The specifications{' of one subset' * (len(sizes) > 1)} use from {uneven[0][0]:,.0f} to "
            f"{uneven[0][-1]:,.0f} rows, so a change in "
            "an estimate may be a change of sample. Set rows to common to rule that out."
        )
        yield Note("rows", None, message)
    declared = before[(to_numpy(table["changes"], np.intp) == 0) & ~np.isnan(before)]
    if rows == "common" and len(declared) and declared[0] < declared_n:
        message = (
            f"Only {declared[0]:,.0f} of the model's {declared_n:,} rows are complete in every specification. "
            "The grid uses these, for the declared model too, so its estimate here differs from the model's own."
        )
        yield Note("rows", None, message)
