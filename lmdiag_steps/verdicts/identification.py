"""Do the data determine the focus at all? A dropped column hands its effect to those that it is made of."""

from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.collinearity import ingredients
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.phrases import listed
from lmdiag_steps.verdicts.subject import Subject, once

_NAME = "identified"
_ARBITRARY = "so the data cannot tell their effects apart, and the estimates depend on which column was dropped."


class _Tie(NamedTuple):
    """A column that was dropped."""

    column: int
    term: Term
    makers: dict[Term, list[int]]
    """The columns that it is a combination of, by term."""


@once
def _ties(subject: Subject) -> list[_Tie]:
    fit, ties = subject.fit, []
    if fit.k == len(subject.names):
        return []
    owners = {column: term for term in subject.terms for column in term.columns}
    for column in np.setdiff1d(list(owners), fit.kept).astype(int).tolist():
        makers: dict[Term, list[int]] = {}
        for maker in fit.kept[ingredients(fit, subject.column(column))].tolist():
            if maker in owners:
                makers.setdefault(owners[maker], []).append(maker)
        ties.append(_Tie(column, owners[column], makers))
    return ties


@once
def undetermined(subject: Subject) -> dict[int, str]:
    """The reason, for each column of the focus whose coefficient is missing or arbitrary.

    A term that loses a column to its own others, as in an event study, has only been given a reference level.
    """
    found = {}
    for column, term, makers in _ties(subject):
        if term in subject.focus and makers and term not in makers:
            found[column] = _overlap(term, list(makers))
        elif term in subject.focus and not len(subject.fit.positions(term.columns)):
            found[column] = f"{term.name} does not vary in the rows used, so it has no estimate."
        for focus in (one for one in makers if one in subject.focus and one != term):
            found |= dict.fromkeys(makers[focus], _overlap(focus, [term, *(one for one in makers if one != focus)]))
    return found


def _overlap(focus: Term, others: list[Term]) -> str:
    names = list(dict.fromkeys(term.name for term in others))
    return f"{focus.name} overlaps exactly with {listed(names)}{' together' * (len(names) > 1)}, {_ARBITRARY}"


def judge(subject: Subject) -> Check:
    ties, found = _ties(subject), undetermined(subject)
    verdict = Check(_NAME, "pass", "No term overlaps exactly with another.", statistic=len(ties))
    if found:
        # Of a term with several coefficients, the others may still be sound.
        focus = max(subject.focus, key=lambda term: len(found.keys() & term.columns) / len(term.columns))
        verdict.status, verdict.suspect = "fail" if found.keys() >= set(focus.columns) else "warn", focus.name
        verdict.message = next(found[column] for column in focus.columns if column in found)
    elif tie := next((tie for tie in ties if tie.makers.keys() - {tie.term}), None):
        names = listed([term.name for term in dict.fromkeys([*tie.makers, tie.term])])
        verdict.status, verdict.message = "info", f"{names} overlap exactly, so {subject.names[tie.column]} is dropped."
        verdict.message += " That changes what their other coefficients are compared with."
    return verdict
