"""What a reviewer needs to know about the change from one run to another."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from lmdiag_steps.report.markdown import Section, as_text, document
from lmdiag_steps.results.baseline import UNKNOWN_SCALE, Coefficient, Fit, Grid, Model, Spread, open_baseline
from lmdiag_steps.results.cases import gained_and_lost, read_cases
from lmdiag_steps.verdicts.check import ALARMS
from lmdiag_steps.verdicts.phrases import listed

Value = TypeVar("Value")

_HEADERS = {
    "Models and grids": ("Name", "Change"),
    "Statuses": ("Model", "Check", "Old", "New"),
    "Coefficients": ("Model", "Term", "Old", "New", "Moved (SE)"),
    "Cases": ("Model", "Rows", "Old", "New", "Which"),
    "Sensitivity": ("Grid", "Term", "Scale", "Measure", "Old", "New", "Moved (SE)"),
    "Other numbers": ("Model", "Number", "Old", "New"),
}
_MOST_OTHERS = 15  # in a terminal: they mostly follow from the changes above them
_STORED_PRECISION = 2e-11  # of an estimate in a baseline


class Comparison:
    def __init__(self, tolerance: float, folders: tuple[Path, Path] | None) -> None:
        self._tolerance = tolerance
        self._folders = folders
        self._rows: dict[str, list[tuple[float, tuple[str, ...]]]] = {title: [] for title in _HEADERS}
        self.notes: list[str] = []
        """Likely causes and limits of the comparison, which are no difference by themselves."""
        self.partly_compared: dict[str, None] = {}
        """Grids, in order."""

    @property
    def differs(self) -> bool:
        return any(self._rows.values())

    def as_markdown(self) -> str:
        lead = [f"**{self._headline()}**", *map(as_text, self._first_notes())]
        return document("Changes in the regression results", lead, self._sections(), "run `lmdiag diff` to see them.")

    def as_text(self) -> str:
        blocks = ["\n".join([self._headline(), *map(_printable, self._first_notes())])]
        for title, header, rows in self._sections():
            most = _MOST_OTHERS if title == "Other numbers" else len(rows)
            cells = [list(map(_printable, row)) for row in (header, *rows[:most])]
            widths = [min(max(map(len, column)), 50) for column in zip(*cells, strict=True)]
            lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
            blocks.append("\n".join([title, *lines, *([f"  and {len(rows) - most:,} more"] if rows[most:] else [])]))
        return "\n\n".join(blocks) + "\n"

    def _headline(self) -> str:
        counts = ", ".join(f"{title.lower()} {len(rows):,}" for title, rows in self._rows.items() if rows)
        return f"The results differ: {counts}." if counts else f"The results are the same, to {self._tolerance:g}."

    def _first_notes(self) -> list[str]:
        return self.notes[:5] + ([f"And {len(self.notes) - 5:,} more such changes."] if self.notes[5:] else [])

    def _sections(self) -> list[Section]:
        return [
            Section(title, _HEADERS[title], [cells for _, cells in sorted(rows, key=lambda row: -row[0])])
            for title, rows in self._rows.items()
            if rows
        ]

    def _add(self, title: str, *cells: str, weight: float = 0) -> None:
        self._rows[title].append((weight, cells))

    def pair(self, label: str, old: Model | Grid | None, new: Model | Grid | None, name: str) -> None:
        if old is None or new is None:
            self._add("Models and grids", label, "added" if old is None else "removed")
            return
        if old.status != new.status:
            self._add("Models and grids", label, f"status was {old.status}, is {new.status}")
        if "error" in (old.status, new.status):
            return
        if isinstance(old, Model) and isinstance(new, Model):
            self._model(name, old, new)
        elif isinstance(old, Grid) and isinstance(new, Grid):
            self._grid(name, old, new)

    def _model(self, name: str, old: Model, new: Model) -> None:
        if old.formula != new.formula:
            self.notes.append(f"The formula of {name} was {old.formula} and is {new.formula}.")
        for fit, before, after in paired(old.fits, new.fits):
            label = name if fit == "base" else f"{name} ({fit})"
            if before is None or after is None:
                self._add("Models and grids", label, "added" if before is None else "removed")
            else:
                self._fit(label, before, after, is_base=fit == "base")
        for kind, was, now in paired(old.cases, new.cases):
            if was is None or now is None:
                continue
            if self._folders:
                gained, lost = gained_and_lost(*(read_cases(folder, name, kind) for folder in self._folders))
                which = "; ".join(
                    f"{word}: {names}" for word, names in (("newly", gained), ("no longer", lost)) if names
                )
            else:
                which = "" if was == now else "a baseline names no rows"
            if which:
                self._add("Cases", name, kind, f"{was.count:,}", f"{now.count:,}", which)

    def _fit(self, label: str, old: Fit, new: Fit, is_base: bool) -> None:
        is_exact = _is_exact(old) and _is_exact(new)
        for term, before, after in paired(old.coefficients, new.coefficients):
            if before is None or after is None:
                self._add(
                    "Coefficients", label, term, _estimate(before), _estimate(after), "", weight=1e9 * is_base - 1
                )
                continue
            scale = 1e-6 * _largest(old) if is_exact else before.std_error or after.std_error
            if self._has_moved(before.estimate, after.estimate, scale):
                move = _move(before.estimate, after.estimate, None if is_exact else scale)
                size = math.inf if move is None else abs(move)
                shown = _both(before.estimate, after.estimate, missing="aliased")
                self._add("Coefficients", label, term, *shown, _signed(move), weight=size if is_base else -1 / size)
            elif not is_exact:
                self._number(label, f"standard error of {term}", before.std_error, after.std_error)
        if not is_exact:
            self._number(label, "sigma", old.sigma, new.sigma)
            self._number(label, "R²", old.r_squared, new.r_squared, floor=1)
        known = {check.partition(":")[0] for check in old.checks}
        for check, was, now in paired(old.checks, new.checks):
            # A check keeps its row where it does not apply, so one without any came with a later release.
            if now and now.status not in ALARMS and check.partition(":")[0] not in known:
                continue
            statuses = [finding.status if finding else "absent" for finding in (was, now)]
            if statuses[0] != statuses[1]:
                weight = 4 * is_base + 2 * (statuses[1] == "fail") + ("absent" not in statuses)
                self._add("Statuses", label, check, *statuses, weight=weight)
            elif was and now and not self._number(label, check, was.statistic, now.statistic, floor=1):
                self._number(label, f"p of {check}", was.p_value, now.p_value, floor=1)

    def _grid(self, name: str, old: Grid, new: Grid) -> None:
        for term, before, after in paired(old.terms, new.terms):
            if before and after and UNKNOWN_SCALE in {*before, *after}:
                if scale := _sole_scale(before, after):
                    before, after = ({scale: next(iter(side.values()))} for side in (before, after))
                else:
                    before, after = ({"any": _on_any_scale(side)} for side in (before, after))
                    self.partly_compared[name] = None
            for scale, was, now in paired(before or {}, after or {}):
                self._spread(name, term, scale, was, now)

    def _spread(self, grid: str, term: str, scale: str, old: Spread | None, new: Spread | None) -> None:
        about = "Sensitivity", grid, term, scale
        if old is None or new is None:
            self._add(*about, "added" if old is None else "removed", "", "", "")
            return
        for measure, count, now in paired(old.counts, new.counts):
            if count != now:
                self._add(*about, measure, str(count), str(now), "")
        error = old.median_std_error
        for measure, first, second in paired(old.estimates, new.estimates):
            if self._has_moved(first, second, error):
                self._add(*about, f"{measure} estimate", *_both(first, second), _signed(_move(first, second, error)))
        self._number(f"sensitivity/{grid}", f"median standard error of {term} on {scale}", error, new.median_std_error)

    def _has_moved(self, old: float | None, new: float | None, scale: float | None) -> bool:
        if old is None or new is None:
            return old != new
        relative = _STORED_PRECISION if scale else self._tolerance
        return not math.isclose(old, new, rel_tol=relative, abs_tol=self._tolerance * (scale or 0))

    def _number(self, label: str, name: str, old: float | None, new: float | None, floor: float = 0) -> bool:
        """Whether it changed. A number without units has a `floor`, since near zero all its digits may be noise."""
        if old is None or new is None:
            is_same = old == new
        else:
            is_same = math.isclose(old, new, rel_tol=self._tolerance, abs_tol=self._tolerance * floor)
        if is_same:
            return False
        self._add("Other numbers", label, name, *_both(old, new))
        return True


def compare(old_path: Path, new_path: Path, tolerance: float) -> Comparison:
    """Either may be a results folder or a baseline. Cases are named only when both are folders."""
    old, new = open_baseline(old_path), open_baseline(new_path)
    comparison = Comparison(tolerance, (old_path, new_path) if old_path.is_dir() and new_path.is_dir() else None)
    changed = [name for name, digest in old.data.items() if new.data.get(name, digest) != digest]
    comparison.notes += [f"The data file of {name} has changed." for name in changed]
    for name, before, after in paired(old.models, new.models):
        comparison.pair(name, before, after, name)
    for name, old_grid, new_grid in paired(old.sensitivity, new.sensitivity):
        comparison.pair(f"sensitivity/{name}", old_grid, new_grid, name)
    if grids := list(comparison.partly_compared):
        comparison.notes.append(
            f"The baseline records no scales, so only counts and extremes are compared for {listed(grids)}. "
            "Write it again with `lmdiag baseline`."
        )
    return comparison


def paired(old: Mapping[str, Value], new: Mapping[str, Value]) -> Iterator[tuple[str, Value | None, Value | None]]:
    return ((key, old.get(key), new.get(key)) for key in {**old, **new})


def _sole_scale(old: Mapping[str, Spread], new: Mapping[str, Spread]) -> str | None:
    """The scale that one side does not record, where the other shows that both sum up the same specifications."""
    spreads, known = [*old.values(), *new.values()], {*old, *new} - {UNKNOWN_SCALE}
    is_plain = len({spread.counts.get("specifications") for spread in spreads}) == 1
    return known.pop() if len(known) == 1 and is_plain and not any(spread.repeats for spread in spreads) else None


def _on_any_scale(spreads: Mapping[str, Spread]) -> Spread:
    """What has a meaning across scales: the counts, and the two extremes, which are each one real estimate."""
    counts: Counter[str] = Counter()
    for spread in spreads.values():
        counts.update(spread.counts)
    values = [value for spread in spreads.values() for value in spread.estimates.values() if value is not None]
    return Spread(counts=counts, estimates={"lowest": min(values), "highest": max(values)} if values else {})


def _is_exact(fit: Fit) -> bool:
    """What an exact fit leaves over is rounding error, which no two machines agree on."""
    noise = 1e-11 * _largest(fit)
    return fit.r_squared in (1, None) and all((c.std_error or 0) <= noise for c in fit.coefficients.values())


def _largest(fit: Fit) -> float:
    return max((abs(coefficient.estimate or 0) for coefficient in fit.coefficients.values()), default=0) or 1


def _move(old: float | None, new: float | None, std_error: float | None) -> float | None:
    return None if old is None or new is None or not std_error else (new - old) / std_error


def _signed(move: float | None) -> str:
    return "" if move is None else f"{move:+.3g}"


def _estimate(coefficient: Coefficient | None) -> str:
    return "absent" if coefficient is None else _both(coefficient.estimate, None, missing="aliased")[0]


def _both(old: float | None, new: float | None, missing: str = "none") -> tuple[str, str]:
    """With the fewest digits, from four up, that tell them apart."""
    for digits in range(4, 13):
        first, second = (missing if value is None else f"{value:.{digits}g}" for value in (old, new))
        if first != second:
            break
    return first, second


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
