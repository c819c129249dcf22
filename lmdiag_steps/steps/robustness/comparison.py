"""Whether the conclusions hold in each scenario, in sentences and as a figure."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmdiag_steps.report.cells import p_statement
from lmdiag_steps.report.verdict import MOST_INFLUENTIAL, WIDER
from lmdiag_steps.stats import sandwich
from lmdiag_steps.stats.inference import Estimates
from lmdiag_steps.stats.reweighting import blurred
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.robustness.common import MOST_NOTES, Note
from lmdiag_steps.verdicts.phrases import amount, counted, listed, number
from lmdiag_steps.verdicts.subject import Subject

_MOST_PANELS = 12
_NOTABLY_WIDER, _INFLATED = 1.25, 1.5
_SMALL_MOVE, _HUGE_MOVE = 0.2, 3  # standard errors
_NO_TESTS = "There are no tests to compare: the fit is perfect, or the coefficients are aliased."
_VARIED = "standard errors, weights or rows"
_WHY_UNTESTED = {"hc3": "one row alone decides the estimate", "cluster": "too few clusters bear on the estimate"}
_OUTRANKED = {
    "classical": (),
    "hc3": ("as_fitted",),
    "hac": ("as_fitted", "hc3", "wls"),
    "cluster": ("as_fitted", "hc3", "hac"),
}
"""By `inference`: the scenarios that assume what it does not, so that their disagreement is no alarm."""
_NO_NEWS = ("without_outliers", "gained")
"""Dropping outliers shrinks every p-value."""


class Scenario(NamedTuple):
    name: str
    words: str
    """To follow a verb: `with HC3 errors`."""
    n: int
    values: Estimates
    """For every column of the design."""
    caution: str | None = None
    wholes: Mapping[Term, float] = {}
    """The p-values of splines."""


def name_of(kind: str) -> str:
    return "as_fitted" if kind == "classical" else kind


class Comparison:
    """Some coefficients' conclusions under each scenario, against those under the model's `inference`."""

    def __init__(self, subject: Subject, scenarios: Sequence[Scenario], columns: list[int]) -> None:
        self.subject, self.scenarios, self.alpha = subject, scenarios, subject.spec.thresholds.alpha
        self.reference = next(one for one in scenarios if one.name == name_of(subject.spec.inference))
        errors = {one.name: one.values.std_error for one in scenarios}
        like = errors["cluster" if subject.spec.inference == "cluster" else "hc3"]
        losses = blurred(like, errors.get("wls", like), subject.fit.has_intercept)
        self._blurred = [j for j in columns if losses[j]]
        self.changes = {column: self._changes(column) for column in columns}
        self.columns = sorted(columns, key=self._urgency)

    def _urgency(self, column: int) -> tuple[bool, bool, bool]:
        """A result that would be reported, and does not hold, is told before one that might have been."""
        changes = set(self.changes[column].values())
        return not self._is_alarming(column), changes <= {"gained"}, not changes

    def _changes(self, column: int) -> dict[str, str]:
        """By scenario: `sign`, `lost` or `gained`."""
        before, changes = self.reference.values, {}
        for one in self.scenarios:
            name, after = one.name, one.values
            if name == "wls" and column in self._blurred:
                continue
            was, now = before.p_value[column] < self.alpha, after.p_value[column] < self.alpha
            if (was or now) and np.sign(before.estimate[column]) == -np.sign(after.estimate[column]):
                changes[name] = "sign"
            elif now and not was and self._ignores_related_rows(name):
                continue
            elif was != now and not np.isnan([before.p_value[column], after.p_value[column]]).any():
                changes[name] = "lost" if was else "gained"
        return changes

    def _ignores_related_rows(self, name: str) -> bool:
        """Significance that only such a scenario finds is no result."""
        subject = self.subject
        is_related = subject.clusters is not None or subject.order is not None
        return is_related and name in ("hc3", "wls") and subject.spec.inference in ("classical", "hc3")

    def _counts(self, name: str, change: str) -> bool:
        outranked = name in _OUTRANKED[self.subject.spec.inference] and change != "sign"
        outranked &= not (change == "lost" and self._rests_on_few_clusters)
        return not outranked and (name, change) != _NO_NEWS

    def _is_alarming(self, column: int) -> bool:
        return any(self._counts(*change) for change in self.changes[column].items())

    def notes(self) -> list[Note]:
        wholes = [note for term in list(self.reference.wholes)[:MOST_NOTES] for note in self._whole(term)]
        cautions = [
            Note(one.caution, None, self._rests_on_few_clusters)
            for one in self.scenarios
            if one.name == "cluster" and one.caution
        ]
        if np.isnan(self.scenarios[0].values.p_value[self.columns]).all():
            return sorted(wholes + cautions, key=lambda note: not note.alarming) if wholes else [Note(_NO_TESTS)]
        changed = [self._change_note(column) for column in self.columns[:MOST_NOTES] if self.changes[column]]
        untested = list(self._untested())
        notes = [self._summary(bool(untested)), *changed, *wholes, *untested]
        notes += [*self._widest(), *self._largest_move(), *cautions]
        return sorted(notes, key=lambda note: not note.alarming)

    def _whole(self, spline: Term) -> Iterator[Note]:
        """Its coefficients mean little one by one."""
        if np.isnan(p_value := self.reference.wholes[spline]):
            return
        was = p_value < self.alpha
        flips = [
            f"{one.words} ({p_statement(p)})"
            for one in self.scenarios
            if not np.isnan(p := one.wholes.get(spline, np.nan))
            and (p < self.alpha) != was
            and self._counts(one.name, "lost" if was else "gained")
        ]
        change = f". It {'loses' if was else 'gains'} significance {listed(flips)}"
        end = change if flips else ", and no reliable refit changes that"
        yield Note(f"{spline.name} is tested as a whole ({p_statement(p_value)}){end}.", spline.name, bool(flips))

    @cached_property
    def _rests_on_few_clusters(self) -> bool:
        clusters = self.subject.clusters
        return (
            self.reference.name == "cluster"
            and clusters is not None
            and sandwich.cluster_count(self.subject.fit, clusters) < sandwich.FAR_TOO_FEW_CLUSTERS
        )

    def _summary(self, has_gaps: bool) -> Note:
        names, p_values = self.subject.names, self.reference.values.p_value
        tested = [column for column in self.columns if not np.isnan(p_values[column])]
        gaps = [names[column] for column in self.columns if np.isnan(p_values[column])]
        untested = f" {listed(gaps, 3)} cannot be tested {self.reference.words}." * bool(gaps)
        if not tested:
            return Note(untested.lstrip())
        if alarming := [names[column] for column in tested if self._is_alarming(column)]:
            others = len(tested) - len(alarming)
            rest = f" It holds for {counted(others, 'other')}.{untested}" if others else untested
            return Note(f"The conclusion about {listed(alarming)} changes under other {_VARIED}.{rest}", alarming=True)
        which = (
            listed([names[column] for column in sorted(tested)])
            if self.subject.focus or not self.subject.terms
            else "any slope"
        )
        if self.reference.wholes and not self.subject.focus:
            which += " outside a spline"
        before = self.reference.values.p_value[tested] < self.alpha
        differs = any(((one.values.p_value[tested] < self.alpha) != before).any() for one in self.scenarios)
        is_partial = has_gaps or differs or any(self.changes.values())
        where = "reliable refit" if is_partial else "refit"
        level = f"{100 * self.alpha:g}% level"
        holds = f"No {where} that was tried, with other {_VARIED}, changes the conclusion about {which}"
        return Note(f"{holds}, at the {level}.{untested}")

    def _change_note(self, column: int) -> Note:
        before, name, changes = self.reference.values, self.subject.names[column], self.changes[column]
        flipped, moved = [], []
        for one in self.scenarios:
            p = p_statement(one.values.p_value[column])
            if changes.get(one.name) == "sign":
                flipped.append(f"{one.words} ({number(one.values.estimate[column])}, {p})")
            elif one.name in changes:
                optimistic = (one.name, changes[one.name]) == _NO_NEWS
                moved.append(f"{one.words} ({'an optimistic ' * optimistic}{p})")
        significant = before.p_value[column] < self.alpha
        clauses = [f"{'loses' if significant else 'gains'} significance {listed(moved)}"] if moved else []
        clauses += [f"changes sign {listed(flipped)}"] if flipped else []
        test = f"{p_statement(before.p_value[column])} {self.reference.words}"
        start = f"{name} is {number(before.estimate[column])} ({test})"
        outranked = [name for name in self.changes[column] if name in _OUTRANKED[self.subject.spec.inference]]
        alarming = self._is_alarming(column)
        why = " That is no alarm: the declared errors assume less." * bool(outranked and not alarming)
        return Note(f"{start}. It {', and '.join(clauses)}.{why}", name, alarming)

    def _untested(self) -> Iterator[Note]:
        """The coefficients that a scenario cannot test, with each reason given once."""
        subject = self.subject
        if self._blurred:
            names = listed([subject.names[column] for column in self._blurred])
            yield Note(f"The reweighted fit is no guide to {names}: its estimated weights lose too much precision.")
        lone_levels = set() if subject.focus else {c for t in subject.terms if t.kind == "factor" for c in t.columns}
        for one in self.scenarios:
            comparable = self.scenarios[0] if one.n == self.reference.n else self.reference
            lost = np.isnan(one.values.p_value) & ~np.isnan(comparable.values.p_value)
            if one.name != "wls" and (columns := [column for column in self.columns if lost[column]]):
                why = _WHY_UNTESTED.get(one.name, "the other rows are too few, or fit exactly")
                alarming = (one is self.reference or one.name == "hc3") and not lone_levels.issuperset(columns)
                names = listed([subject.names[column] for column in columns])
                yield Note(f"{names} cannot be tested {one.words}: {why}.", alarming=alarming)

    def _widest(self) -> Iterator[Note]:
        """Under the robust errors that assume least."""
        classical, by_name = self.scenarios[0].values, {one.name: one for one in self.scenarios}
        robust = next((by_name[name] for name in ("cluster", "hac", "hc3") if name in by_name), self.scenarios[0])
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios = (robust.values.std_error / classical.std_error)[self.columns]
        for place in largest(ratios, 1):
            if _NOTABLY_WIDER <= ratios[place] < np.inf:
                name = self.subject.names[self.columns[place]]
                size = f"{amount(ratios[place])} {WIDER}"
                yield Note(f"W{robust.words[1:]}, the standard error of {name} is {size}.", name)

    def _largest_move(self) -> Iterator[Note]:
        before, last = self.reference.values, self.scenarios[-1]
        moves = np.abs(last.values.estimate - before.estimate)[self.columns] / before.std_error[self.columns]
        for place in largest(moves, 1) if last.n < self.reference.n else ():
            column = self.columns[place]
            name, start, end = self.subject.names[column], before.estimate[column], last.values.estimate[column]
            move, effect = (
                f"{number(moves[place], 2)} times its standard error",
                f"{name} goes from {number(start)} to {number(end)}",
            )
            effect = f"{effect}: a move of {move}" if moves[place] > _SMALL_MOVE else f"{name} moves by only {move}"
            error, without = before.std_error[column], last.values.std_error[column]
            if error >= _INFLATED * without > 0:
                effect += f". That row makes the standard error {amount(error / without)} times as large"
            yield Note(f"W{last.words[1:]}, {MOST_INFLUENTIAL}, {effect}.", name, bool(moves[place] >= _HUGE_MOVE))

    def figure(self) -> bytes:
        from lmdiag_steps.plots import style
        from lmdiag_steps.plots.forest import PLAIN, Forest, Look, forest

        declared = Look("The model's own inference", style.INK, "square")
        changed = Look("The conclusion changes", style.FLAGGED, "diamond")

        def panel(column: int) -> Forest:
            changes = {name for name, change in self.changes[column].items() if self._counts(name, change)}
            estimate, _, _, _, low, high = np.transpose([[v[column] for v in one.values] for one in self.scenarios])
            names = [one.words[0].upper() + one.words[1:] for one in self.scenarios]
            looks = [
                declared if one is self.reference else changed if one.name in changes else PLAIN
                for one in self.scenarios
            ]
            return Forest(
                self.subject.names[column], names, estimate, low, high, looks, self.reference.values.estimate[column]
            )

        hint = "Ideal: the estimates stay near the dashed line, and the intervals agree on whether they cover 0."
        if len(self.columns) > _MOST_PANELS:
            hint += f" These are {_MOST_PANELS} of {len(self.columns):,} coefficients, those that change first."
        return forest("Does it matter?", hint, [panel(column) for column in sorted(self.columns[:_MOST_PANELS])])
