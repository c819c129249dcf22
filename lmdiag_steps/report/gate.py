"""Whether a study's findings should stop a CI run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from math import isnan, nan
from typing import Any, NamedTuple

from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.syntax import names_in, parse_expression
from lmdiag_steps.study.gate import Acceptance, Gate

Rows = Sequence[Mapping[str, Any]]

_ONE_VERDICT = (("shapiro_wilk", "anderson_darling"), ("durbin_watson", "breusch_godfrey"))
"""Checks that always alarm together, so that accepting one alone would change nothing."""


@dataclass(frozen=True)
class GateItem:
    model: str
    check: str
    """A check's name, or the text of a requirement."""
    term: str | None
    message: str
    reason: str | None = None
    """Why it is accepted."""

    @property
    def name(self) -> str:
        return self.check if self.term is None else f"{self.check}: {self.term}"


class Finding(NamedTuple):
    model: str
    checks: str
    message: str
    reason: str


def findings(items: Sequence[GateItem]) -> list[Finding]:
    """For a reader, a model's checks that share a message are one finding."""
    names: dict[tuple[str, str, str], list[str]] = {}
    for item in items:
        names.setdefault((item.model, item.message, item.reason or ""), []).append(item.name)
    return [Finding(model, ", ".join(checks), message, reason) for (model, message, reason), checks in names.items()]


@dataclass(frozen=True)
class GateOutcome:
    tripped: list[GateItem] = field(default_factory=list)
    accepted: list[GateItem] = field(default_factory=list)
    unused: list[GateItem] = field(default_factory=list)
    """Acceptances that match no finding any more."""


def apply_gate(gate: Gate, models: Rows, checks: Rows) -> GateOutcome:
    """`models` and `checks` are the rows of the base fits. A broken model is an error of its own, and is not judged."""
    families = {model["model"]: model["family"] for model in models}
    statuses = ("fail", "warn") if gate.fail_on == "warn" else ("fail",)
    found = [GateItem(c["model"], c["check"], c["term"], c["message"]) for c in checks if c["status"] in statuses]
    found += _unmet(gate.require, [model for model in models if model["error"] is None])
    outcome, used = GateOutcome(), set()
    for item in sorted(found, key=lambda item: item.model):
        matching = [
            number
            for number, entry in enumerate(gate.accept)
            if _is_about(entry, item, gate) and _covers(entry, item.model, families[item.model])
        ]
        used.update(matching)
        if matching:
            outcome.accepted.append(replace(item, reason=gate.accept[matching[0]].reason))
        else:
            outcome.tripped.append(item)
    broken = [model["model"] for model in models if model["error"] is not None]
    for number, entry in enumerate(gate.accept):
        # Whether a broken model still has the finding is unknown.
        if number not in used and not any(_covers(entry, name, families[name]) for name in broken):
            message = _why_unused(entry, families, checks, gate)
            outcome.unused.append(GateItem(entry.model, entry.check, entry.term, message, entry.reason))
    return outcome


def _unmet(requirements: Sequence[str], models: Rows) -> Iterator[GateItem]:
    for text in requirements:
        # The terminal imports this module in Snakemake's own process, which does without numpy.
        from lmdiag_steps.data.expressions import evaluate_scalar

        names = list(dict.fromkeys(names_in(parse_expression(text))))
        for model in models:
            values = {name: nan if model[name] is None else float(model[name]) for name in names}
            stated = ", ".join(f"{name} is {'undefined' if isnan(v) else f'{v:.8g}'}" for name, v in values.items())
            try:
                result = float(evaluate_scalar(text, values))
            except Mistake as mistake:
                result, stated = nan, mistake.message.rstrip(".")
            if result != 1:
                verdict = "cannot be computed" if isnan(result) else "is no condition" if result else "is not met"
                yield GateItem(model["model"], text, None, f"The requirement {verdict}{stated and ': '}{stated}.")


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def _same(first: str | None, second: str | None) -> bool:
    return "".join((first or "").split()) == "".join((second or "").split())


def _covers(entry: Acceptance, model: str, family: str | None) -> bool:
    return _matches(model, entry.model) or entry.model == family


def _is_about(entry: Acceptance, item: GateItem, gate: Gate) -> bool:
    # A wildcard that is meant for checks must not switch off a requirement.
    if item.check in gate.require:
        return _same(entry.check, item.check)
    names = next((pair for pair in _ONE_VERDICT if item.check in pair), (item.check,))
    return any(_matches(name, entry.check) for name in names) and (entry.term is None or _same(entry.term, item.term))


def _why_unused(entry: Acceptance, families: Mapping[str, str | None], checks: Rows, gate: Gate) -> str:
    if not any(_covers(entry, *model) for model in families.items()):
        return "No model has this name. Correct the entry, or remove it."
    is_check = any(_matches(name, entry.check) for name in {check["check"] for check in checks})
    if not is_check and not any(_same(entry.check, text) for text in gate.require):
        return "No check or requirement has this name. Correct the entry, or remove it."
    return "No such finding trips the gate any more. The entry can be removed."
