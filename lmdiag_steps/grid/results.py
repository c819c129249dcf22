"""The rows of the `specifications` table: one for each focus coefficient of each specification."""

from collections.abc import Callable, Mapping, Sequence
from math import nan
from typing import Any, NamedTuple, get_type_hints

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.design import Design
from lmdiag_steps.grid.choices import Specification, choices
from lmdiag_steps.grid.exclusions import Dropped
from lmdiag_steps.grid.focus import Focus
from lmdiag_steps.grid.meaning import meaning_of, scale_of
from lmdiag_steps.grid.selection import Selection
from lmdiag_steps.grid.survey import Survey
from lmdiag_steps.stats import inference
from lmdiag_steps.stats.joint import joint_p_value
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec
from lmdiag_steps.verdicts.identification import undetermined
from lmdiag_steps.verdicts.screen import screen
from lmdiag_steps.verdicts.subject import Judge, Subject


class Row(NamedTuple):
    specification: int
    formula: str
    subset: str | None
    exclude: str
    estimator: str
    term: str
    n: int | None = None
    estimate: float = nan
    std_error: float = nan
    p_value: float = nan
    conf_low: float = nan
    conf_high: float = nan
    max_vif: float = nan
    max_cooks_d: float = nan
    breusch_pagan_p: float = nan
    reset_p: float = nan
    status: str = "not_computable"
    message: str = ""
    scale: str | None = None
    """Estimates can be compared when they agree in this and in `term`."""
    basis: str | None = None
    """The `poly()` or spline term in the focus's place, whose coefficients mean little one by one."""
    joint_p_value: float = nan
    n_excluded: int | None = None
    changes: int = 0
    """In how many choices it differs from the declared model."""
    meaning: str | None = None
    """The scale in plain words, to follow `term`."""
    caution: str | None = None
    """Why the estimate is left out of the summary: it is arbitrary, its group is dropped, or weights blur it."""


_TYPES = {float: pa.float64(), int: pa.int64(), int | None: pa.int64()}


class Results:
    def __init__(self, survey: Survey, declared: Design, model: ModelSpec, judges: Mapping[str, Judge]) -> None:
        self._focus, self._formulas = Focus(survey.focus, survey.formulas), survey.formulas
        self._names, self._inference, self._judges = declared.names, model.inference, judges
        self._rows: list[Row] = []
        self._meanings: dict[tuple[str, str], str] = {}

    def refuse(self, specification: Specification, formula: str, reason: str) -> None:
        for term in self._focus.declared:
            self._blank(specification, formula, term, reason)

    def add(
        self,
        specification: Specification,
        formula: str,
        selection: Selection,
        subject_with: Callable[[Sequence[Term]], Subject],
        dropped: Dropped,
    ) -> None:
        """`subject_with` gives the fit to judge, from the terms that are its focus."""
        followed: dict[Term, None] = {}
        for origin in self._focus.declared:
            if not (terms := self._focus.follow(origin, selection, specification.forms)):
                self._blank(specification, formula, origin, f"The formula has no term {origin.name}.")
            followed |= dict.fromkeys(terms)
        if not followed:
            return
        subject = subject_with(tuple(followed))
        fit, errors = subject.fit, (subject.spec.inference, subject.order, subject.clusters)
        status, message, *diagnostics = screen(subject, self._judges)
        estimates = inference.estimates(fit, *errors)
        shown = estimates.estimate, estimates.std_error, estimates.p_value, estimates.conf_low, estimates.conf_high
        head, changes = _head(specification, formula), self._changes(specification)
        for term in followed:
            is_basis = any(selection.design.variables[part].basis for part in term.parts)
            joint = joint_p_value(fit, fit.positions(term.columns), *errors) if len(term.columns) > 1 else nan
            basis = term.name if is_basis and len(term.columns) > 1 else None
            scale = scale_of(term, selection)
            tail = scale, basis, joint, dropped.rows, changes
            for column in term.columns:
                name = selection.names[column]
                if len(at := fit.positions((column,))):
                    numbers, verdict = [values[at[0]] for values in shown], (status, message)
                else:
                    numbers = [nan] * len(shown)
                    verdict = "not_computable", f"{name} cannot be estimated: earlier columns already determine it."
                if (name, scale) not in self._meanings:
                    self._meanings[name, scale] = meaning_of(name, term, selection)
                words = self._meanings[name, scale], undetermined(subject).get(column) or dropped.cautions.get(name)
                self._rows.append(Row._make((*head, name, fit.n, *numbers, *diagnostics, *verdict, *tail, *words)))

    def columns(self, grid: GridSpec) -> dict[str, Any]:
        """With a column for each choice."""
        rows = sorted(self._rows, key=lambda row: row.specification)
        table: dict[str, Any] = {}
        for (name, hint), values in zip(get_type_hints(Row).items(), zip(*rows, strict=True), strict=True):
            table[name] = np.array(values) if hint is float else to_arrow(values, _TYPES.get(hint, pa.string()))
        numbers = np.array([row.specification - 1 for row in rows])
        for choice in choices(grid):
            if choice.column not in table:
                table[choice.column] = [choice.options[position] for position in choice.taken(numbers).tolist()]
        return table

    def _blank(self, specification: Specification, formula: str, term: Term, reason: str) -> None:
        head, changes = _head(specification, formula), self._changes(specification)
        self._rows += [Row(*head, self._names[column], message=reason, changes=changes) for column in term.columns]

    def _changes(self, one: Specification) -> int:
        others = one.condition is not None, one.exclude != "none", one.estimator != self._inference
        return self._formulas.changes(one) + sum(others)


def _head(one: Specification, formula: str) -> tuple[int, str, str | None, str, str]:
    return one.number + 1, formula, one.subset, one.exclude, one.estimator
