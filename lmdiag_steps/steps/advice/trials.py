"""Trying a change to a model: build it, fit it and judge it as the steps would."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, log, nan
from typing import Any, NamedTuple

import numpy as np

from lmdiag_steps.data.columns import Column, Dataset
from lmdiag_steps.data.design import Design, build_design
from lmdiag_steps.data.values import take
from lmdiag_steps.errors import Mistake
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.steps.context import Context, fit_design
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts import overall
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.subject import Subject

_EXCUSED_BY = {"inference": ("independence", "heteroscedasticity"), "focus": ("vif",)}
"""These keys leave the fit as it is, and can only excuse findings of these steps."""
SHAPED_BY_A_POWER = ("linearity", "heteroscedasticity", "normality")
ABOUT_ONE_ROW = ("outliers", "influence")
_ABOUT_THE_DATA = ("missing_code", "outlying_group")
SEVERITY = {"warn": 1, "fail": 2}
_ONE_WARNING = 1.25  # its badness
_LEAST_DF = 4  # with fewer, findings vanish because nothing can be detected
_NO_SMALLER = 0.9
_STILL_PLAIN = 0.01  # the p-value of the plain test
_SHAPES = (("interaction",), ("curvature", "reset"), ("lack_of_fit",))
"""The checks whose effect is 0 without the fault. Those of one entry measure it alike."""
_MOST_ROWS = 50_000
_MOST_VALUES = 4_000_000
_ROWS_A_COLUMN = 10
_RUN = 100  # neighbouring rows are sampled together, which keeps their correlation

Changes = Mapping[str, Any]
"""Keys of a model's block, with their new values."""
Findings = dict[str, list[Check]]
"""By step, the checks that warn or fail, worst first. A step without any has no entry."""


def is_refit(changes: Changes) -> bool:
    return not changes.keys() <= _EXCUSED_BY.keys()


def worst_first(checks: Sequence[Check]) -> list[Check]:
    """One alarm for each fault. Box-Cox only ever seconds a curve."""
    faults = overall.findings(check for check in checks if check.check != "box_cox")
    return sorted(faults, key=lambda check: -SEVERITY[check.status])


def gross_steps(findings: Findings) -> list[str]:
    """Those that found a likely error in the data, which is to be looked into before the model is changed around it."""
    leads = {step: findings[step][0] for step in ABOUT_ONE_ROW if step in findings}
    return [step for step, lead in leads.items() if lead.status == "fail" or lead.check in _ABOUT_THE_DATA]


def _severity(checks: Sequence[Check] | None) -> int:
    return SEVERITY[checks[0].status] if checks else 0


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


class Remedy(NamedTuple):
    step: str
    """Whose findings it is for."""
    name: str
    """A noun phrase: `a square of Wind`."""
    advice: str
    changes: Changes
    term: str | None = None
    last_resort: bool = False
    """Not worth trying once a simpler remedy has cleared the step."""
    is_spline: bool = False
    bends: tuple[str, ...] = ()
    """The columns whose curve it shapes."""
    is_power: bool = False
    """A power of the response, which can overshoot."""
    stretch: float = 0.0
    """The mean log of that power's derivative, which makes likelihoods on two scales comparable."""
    is_odd: bool = False
    """A power that few readers would accept."""
    is_beyond: bool = False
    """A power that goes further than Box and Cox's interval."""
    expected: bool = False
    """Users would try it themselves, so they are told if it fails."""
    reading: str = ""
    """How to read the new coefficients, which holds only if no later remedy reshapes the terms."""
    is_proven: bool = False
    """It adds a term that is itself worth an alarm, which is progress even if the next one then shows."""


@dataclass(frozen=True)
class Trial:
    findings: Findings
    remedies: tuple[Remedy, ...] = ()
    changes: Changes = field(default_factory=dict)
    rss: float = nan
    bic: float = nan
    """Less that of the declared model, and on its scale."""
    moves: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The estimates before and after, of focus coefficients that keep their meaning and move by a standard error."""

    far_rows: int = 0
    """The gross outliers that its checks were judged without."""
    curve_lingers: bool = False
    """Whether it ended the linearity alarm only by blurring the evidence: the fault keeps over half its size."""

    @property
    def badness(self) -> float:
        return sum(map(self.badness_of, self.findings))

    def badness_of(self, step: str) -> float:
        """Fewer findings count as progress, as when one of two curves is mended."""
        checks = self.findings.get(step, ())
        return _severity(checks) + len(checks) / (len(checks) + 3)

    @property
    def curve_left(self) -> float:
        """One that lingers counts as a warning."""
        return self.badness_of("linearity") or _ONE_WARNING * self.curve_lingers

    @property
    def has_group(self) -> bool:
        return any(check.check == "outlying_group" for check in self.findings.get("influence", ()))

    @property
    def has_gross_row(self) -> bool:
        return any(self.findings[step][0].check != "outlying_group" for step in gross_steps(self.findings))

    @property
    def is_rescaled(self) -> bool:
        return any(remedy.is_power for remedy in self.remedies)

    @property
    def excused(self) -> set[str]:
        """The steps whose findings it may allow for, and not remove."""
        steps = {step for key in self.changes for step in _EXCUSED_BY.get(key, ())}
        return steps - {"independence"} if self.changes.get("inference") == "hc3" else steps

    def worse_than(self, other: "Trial") -> list[str]:
        """The steps that are."""
        return [step for step, found in self.findings.items() if _severity(found) > _severity(other.findings.get(step))]

    def is_wrong_power(self, other: "Trial") -> bool:
        """Whether it goes too far, and so brings a funnel or a long tail. A curve that it brings can be mended."""
        worse = self.worse_than(other)
        is_heavy = "normality" in worse and "heavy" in self.findings["normality"][0].message
        harms = is_heavy or "heteroscedasticity" in worse
        return self.overshoots(other) or (harms and self.remedies[-1].is_beyond)

    def overshoots(self, other: "Trial") -> bool:
        """Whether too strong a power has only turned the funnel round."""
        now, was = (trial.findings.get("heteroscedasticity") for trial in (self, other))
        return bool(self.remedies[-1].is_beyond and now and was and now[0].effect > _NO_SMALLER * was[0].effect)

    def improves_on(self, other: "Trial") -> bool:
        remedy, is_better = self.remedies[-1], self.badness < other.badness
        if remedy.is_power:
            is_straighter = self.badness_of("linearity") < other.badness_of("linearity")
            if is_straighter and "linearity" not in self.findings and not remedy.is_beyond:
                return self.badness <= other.badness
            return is_better and not self.is_wrong_power(other) and "linearity" not in self.worse_than(other)
        # A curve biases the estimates and hides other faults, so mending it is right whatever then shows.
        on_target = self.badness_of(remedy.step) < other.badness_of(remedy.step)
        if remedy.step == "linearity":
            return on_target or remedy.is_proven or (remedy.term in other.curved_terms and not self.curved_terms)
        return on_target and (is_better or remedy.is_proven)

    @property
    def curved_terms(self) -> set[str]:
        return {check.term for check in self.findings.get("linearity", ()) if check.term}


class Situation(NamedTuple):
    """What remedies are chosen from."""

    subject: Subject
    design: Design
    """The subject's. On large data both hold a sample."""
    declared: Design
    """The model as declared, on all its rows."""
    findings: Findings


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
        steps = [step for step in _EXCUSED_BY[key] if step in before.findings] if key in _EXCUSED_BY else JUDGES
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
