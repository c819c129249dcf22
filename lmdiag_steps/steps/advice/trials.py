"""A remedy, and what became of the findings when it was tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any, NamedTuple

from lmdiag_steps.data.design import Design
from lmdiag_steps.verdicts import overall
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.subject import Subject

EXCUSED_BY = {"inference": ("independence", "heteroscedasticity"), "focus": ("vif",)}
"""These keys leave the fit as it is, and can only excuse findings of these steps."""
SHAPED_BY_A_POWER = ("linearity", "heteroscedasticity", "normality")
ABOUT_ONE_ROW = ("outliers", "influence")
_ABOUT_THE_DATA = ("missing_code", "outlying_group")
SEVERITY = {"warn": 1, "fail": 2}
_ONE_WARNING = 1.25  # its badness
_NO_SMALLER = 0.9

Changes = Mapping[str, Any]
"""Keys of a model's block, with their new values."""
Findings = dict[str, list[Check]]
"""By step, the checks that warn or fail, worst first. A step without any has no entry."""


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
    def standing(self) -> list[Remedy]:
        """The remedies, less each curve that a later spline has replaced."""
        return [
            remedy
            for place, remedy in enumerate(self.remedies, 1)
            if not any(later.is_spline and later.bends == remedy.bends for later in self.remedies[place:])
        ]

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
        steps = {step for key in self.changes for step in EXCUSED_BY.get(key, ())}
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
            is_mended = remedy.term in other.curved_terms and not any(str(remedy.term) in t for t in self.curved_terms)
            return on_target or remedy.is_proven or is_mended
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
