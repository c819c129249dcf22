"""Trying a change to a model: build it, fit it and judge it as the steps would."""

from collections.abc import Sequence
from functools import cached_property
from math import inf, log
from typing import Any

import numpy as np

from lmdiag_steps.data.columns import Column, Dataset
from lmdiag_steps.data.design import Design, build_design
from lmdiag_steps.data.values import take
from lmdiag_steps.errors import Mistake
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.steps.advice.trials import EXCUSED_BY, Changes, Findings, Remedy, Situation, Trial, worst_first
from lmdiag_steps.steps.context import Context, fit_design
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.subject import Subject

_LEAST_DF = 4  # with fewer, findings vanish because nothing can be detected
_STILL_PLAIN = 0.01  # the p-value of the plain test
_SHAPES = (("interaction",), ("curvature", "reset"), ("lack_of_fit",))
"""The checks whose effect is 0 without the fault. Those of one entry measure it alike."""
_MOST_ROWS = 50_000
_MOST_VALUES = 4_000_000
_ROWS_A_COLUMN = 10
_RUN = 100  # neighbouring rows are sampled together, which keeps their correlation


def is_refit(changes: Changes) -> bool:
    return not changes.keys() <= EXCUSED_BY.keys()


def _lingers(findings: Sequence[Check], now: Sequence[Check]) -> bool:
    """Terms are not matched, since a remedy may rename them."""
    halves = {
        name: max((check.effect for check in findings if check.check in alike), default=inf) / 2
        for alike in _SHAPES
        for name in alike
    }
    quiet = (check for check in now if check.check in halves and not check.is_alarm and check.p_value < _STILL_PLAIN)
    return any(check.effect >= max(check.threshold, halves[check.check]) for check in quiet)


def _bic(fit: LinearFit) -> float:
    weighting = 0.0 if fit.weights is None else float(np.log(fit.weights).sum())
    return fit.n * log(max(fit.rss, fit.rounding_rss, 1e-300)) - weighting + fit.k * log(fit.n)


class Bench:
    """One model's trials. It holds one changed fit at a time."""

    def __init__(self, context: Context, findings: Findings) -> None:
        self.context, self.start = context, Trial(findings, bic=0.0)
        n, k = len(context.design.rows), len(context.design.names)
        size = max(min(_MOST_ROWS, _MOST_VALUES // k), _ROWS_A_COLUMN * k) // _RUN * _RUN
        self.sample_size = size if n > size else None
        self._latest: dict[tuple[Any, ...], tuple[Design, LinearFit]] = {}
        declared = self._build({}, sampled=True)[1].fit
        self.rows, self._declared_bic = declared.n, _bic(declared)

    def situation(self, trial: Trial) -> Situation:
        design, subject = self._build(trial.changes, sampled=True)
        return Situation(subject, design, self.context.design, trial.findings)

    def is_sampled(self, changes: Changes) -> bool:
        return bool(self.sample_size) and is_refit(changes)

    def attempt(self, before: Trial, remedy: Remedy) -> Trial | None:
        """None if the changed model cannot be built or judged."""
        changes = {**before.changes, **remedy.changes}
        sampled = self.is_sampled(changes)
        unseen = self._unseen if sampled else ()
        try:
            design, subject = self._build(changes, sampled)
            design.find_terms(filter(None, [subject.spec.benchmark]))
        except Mistake:
            return None
        if subject.fit.df_residual < min(_LEAST_DF, self.context.fit.df_residual):
            return None
        (key,) = remedy.changes
        steps = [step for step in EXCUSED_BY[key] if step in before.findings] if key in EXCUSED_BY else JUDGES
        judged = {step: JUDGES[step](subject) for step in steps if step not in unseen}
        findings = before.findings | {step: worst_first(checks) for step, checks in judged.items()}
        lingers = before.curve_lingers
        if "linearity" in judged:
            lingers = not findings["linearity"] and _lingers(
                self.start.findings.get("linearity", ()), judged["linearity"]
            )
        findings, fit = {step: found for step, found in findings.items() if found}, subject.fit
        remedies, moves = (*before.remedies, remedy), {} if sampled else self._moves(design, subject)
        bic = 0.0
        if is_refit(changes):
            bic = _bic(fit) - 2 * fit.n * sum(one.stretch for one in remedies) - self._declared_bic
        return Trial(findings, remedies, changes, fit.rss, bic, moves, len(rows_set_aside(subject)), lingers)

    def _moves(self, design: Design, after: Subject) -> dict[str, tuple[float, float]]:
        before = self.context.subject
        names = [{term.name for term in subject.terms} for subject in (before, after)]
        changed = {
            s for term in (*before.terms, *after.terms) if term.name in names[0] ^ names[1] for s in term.sources
        }
        kept = [term for term in before.focus if changed.isdisjoint(term.sources)]
        if design.response != self.context.design.response:
            return {}
        old, new = before.fit, dict(zip((after.names[j] for j in after.fit.kept), after.fit.coefficients, strict=True))
        return {
            name: (float(old.coefficients[at]), float(new[name]))
            for at in old.positions(tuple(column for term in kept for column in term.columns))
            if (name := before.names[old.kept[at]]) in new
            and abs(new[name] - old.coefficients[at]) >= old.sigma * old.unscaled_errors[at]
        }

    @cached_property
    def _unseen(self) -> list[str]:
        """The steps whose findings do not show in the sample, which therefore cannot show them cleared."""
        subject = self._build({}, sampled=True)[1]
        return [step for step in self.start.findings if not worst_first(JUDGES[step](subject))]

    @cached_property
    def _sample(self) -> Dataset:
        design = self.context.design
        assert self.sample_size
        order, clusters = np.arange(len(design.rows)) if design.order is None else design.order, design.clusters
        if clusters is not None:
            order = order[np.argsort(clusters[order], kind="stable")]
        run = 1 if design.order is None and clusters is None else _RUN
        starts = run * np.random.default_rng(0).choice(len(order) // run, self.sample_size // run, replace=False)
        return _Sample(self.context.dataset, design.rows[order[(starts[:, None] + np.arange(run)).ravel()]])

    def _build(self, changes: Changes, sampled: bool) -> tuple[Design, Subject]:
        context, spec = self.context, self.context.spec.model_copy(update=changes)
        sampled = sampled and bool(self.sample_size)
        if not sampled and not is_refit(changes):
            return context.design, context.subject_of(context.design, context.fit, spec)
        if (key := (spec.formula, spec.weights)) not in self._latest:
            self._latest.clear()
            design = build_design(self._sample if sampled else context.dataset, spec)
            self._latest[key] = design, fit_design(design, design.matrix(), design.weights)
        design, fit = self._latest[key]
        return design, context.subject_of(design, fit, spec)


class _Sample:
    """Some rows of a dataset."""

    def __init__(self, dataset: Dataset, rows: Ints) -> None:
        self._dataset, self._rows = dataset, np.sort(rows)
        self.names, self.id, self.n_rows = dataset.names, dataset.id, len(rows)
        self._taken: dict[str, Column] = {}

    def column(self, name: str) -> Column:
        if name not in self._taken:
            self._taken[name] = take(self._dataset.column(name), self._rows)
        return self._taken[name]

    def label(self, name: str) -> str:
        return self._dataset.label(name)
