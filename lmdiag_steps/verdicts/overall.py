"""A model's checks taken together. Nothing here imports numpy."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from lmdiag_steps.verdicts.check import ALARMS, Status


class Judged(Protocol):
    """A `Check`, or a row of a `checks` table."""

    @property
    def check(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def term(self) -> str | None: ...
    @property
    def effect(self) -> float | None: ...
    @property
    def case(self) -> str | None: ...


Row = TypeVar("Row", bound=Judged)

# Causes come before what they can fake. The checks of one line describe one fault, the most specific first. A
# check that is not listed is a fault of its own, and comes last.
_FAULTS = (
    ("identified",),
    ("missing_code",),
    ("outlying_group",),
    ("interaction", "curvature", "reset", "lack_of_fit"),
    ("box_cox",),
    ("durbin_watson", "breusch_godfrey"),
    ("cluster_correlation",),
    ("binary_response", "breusch_pagan", "ncv_score", "white"),
    ("shapiro_wilk", "anderson_darling"),
    ("bonferroni_outlier",),
    ("single_case",),
    ("vif",),
)
_PLACES = {name: (fault, place) for fault, names in enumerate(_FAULTS) for place, name in enumerate(names)}
_ABOUT_ONE_ROW = ("missing_code", "outlying_group", "bonferroni_outlier", "single_case")
_SIDE_CHECKS = ("vif", "identified", "condition_index", "high_leverage", "missing_code", "outlying_group")
"""Their pass must not outweigh that the other checks could not be made, or have something to tell."""


def worst_status(checks: Iterable[Judged]) -> Status:
    """`fail`, `warn` or `pass` if any check has it. A model whose residuals could not be checked is no pass."""
    rows = list(checks)
    statuses = {row.status for row in rows}
    if statuses.isdisjoint(ALARMS):
        statuses = {row.status for row in rows if row.check not in _SIDE_CHECKS} or statuses
    ranking: tuple[Status, ...] = ("fail", "warn", "pass", "info")
    return next((status for status in ranking if status in statuses), "not_computable")


def findings(checks: Iterable[Row]) -> list[Row]:
    """The alarms of one fit, the likely cause first, with one for each fault, or for each term that has it.

    A row that fails leads. One that only warns comes late: the other checks were judged without it, so if they too
    raise an alarm, it is more likely their symptom.
    """
    chosen: dict[tuple[str, str | None], Row] = {}
    cases = set()
    for row in sorted((row for row in checks if row.status in ALARMS), key=_rank):
        fault = _FAULTS[_PLACES[row.check][0]][0] if row.check in _PLACES else row.check
        if row.check in _ABOUT_ONE_ROW:
            # An outlier that also moves a slope is one finding.
            if row.case in cases:
                continue
            cases.add(row.case)
        if row.term is not None or not any(seen == fault for seen, _ in chosen):
            chosen.setdefault((fault, row.term), row)
    return list(chosen.values())


def causal_order(checks: Iterable[str]) -> int:
    """Where the last of some checks stands among the faults."""
    return max((_place(check)[0] for check in checks), default=len(_FAULTS))


def _place(check: str) -> tuple[int, int]:
    return _PLACES.get(check, (len(_FAULTS), 0))


def _rank(row: Judged) -> tuple[bool, int, bool, int, float, str]:
    (fault, place), fails = _place(row.check), row.status == "fail"
    return (
        not (fails and row.check in (*_ABOUT_ONE_ROW, "identified")),
        fault,
        not fails,
        place,
        -(row.effect or 0),
        row.term or "",
    )
