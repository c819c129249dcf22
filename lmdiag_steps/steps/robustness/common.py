"""What the parts of the robustness step share."""

from collections.abc import Sequence
from typing import NamedTuple

from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.phrases import listed
from lmdiag_steps.verdicts.subject import Subject

MOST_NOTES = 8
"""Coefficients that get sentences of their own. The tables hold them all."""


class Note(NamedTuple):
    message: str
    term: str | None = None
    alarming: bool = False


class Coefficient(NamedTuple):
    name: str
    term: Term
    position: int | None
    """Among the fit's kept columns; None if it is aliased."""


def coefficients_of(subject: Subject, terms: Sequence[Term]) -> list[Coefficient]:
    return [
        Coefficient(subject.names[column], term, next(iter(subject.fit.positions((column,)).tolist()), None))
        for term in terms
        for column in term.columns
    ]


def own_powers(subject: Subject, term: Term) -> list[Term]:
    """The other terms that make one curve with it, as I(x^2) does with x."""
    alike = [other for other in subject.terms if other.kind == "numeric" and other.sources == term.sources]
    return [other for other in alike if other != term] if term in alike else []


def curve_coefficients(subject: Subject) -> set[str]:
    """Those of the focus that are only part of a curve. Alone they mean little, so they get no sentence or figure."""
    curves = (term for term in subject.focus if term.is_spline or own_powers(subject, term))
    return {subject.names[column] for term in curves for column in term.columns}


def cases(subject: Subject, rows: Sequence[int]) -> str:
    """A few of the fit's rows, by name."""
    names = [subject.case_name(row) for row in rows]
    return f"case{'s' * (len(names) > 1)} {listed(names)}" if all(map(str.isdigit, names)) else listed(names)
