"""A spline's coefficients mean little one by one, so conclusions are drawn about the whole curve."""

from collections.abc import Mapping

from lmdiag_steps.report.cells import p_statement
from lmdiag_steps.stats.joint import joint_p_value
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.robustness.common import Note
from lmdiag_steps.verdicts.phrases import listed
from lmdiag_steps.verdicts.subject import Subject


def joint_tests(subject: Subject, fit: LinearFit, kind: str) -> dict[Term, float]:
    """The p-value of each spline that the study is about, in a refit."""
    return {
        term: joint_p_value(fit, fit.positions(term.columns), kind, subject.order, subject.clusters)
        for term in subject.focus or subject.terms
        if term.is_spline
    }


def notes(declared: Mapping[Term, float], refits: Mapping[str, Mapping[Term, float]], alpha: float) -> list[Note]:
    """`refits` are keyed by their words."""
    found = []
    for term, p_value in declared.items():
        start = f"{term.name} is tested as a whole ({p_statement(p_value)})"
        flips = [
            f"{words} ({p_statement(tests[term])})"
            for words, tests in refits.items()
            if term in tests and (p_value < alpha <= tests[term] or tests[term] < alpha <= p_value)
        ]
        change = f". It {'loses' if p_value < alpha else 'gains'} significance {listed(flips)}."
        if p_value >= 0:
            found.append(Note(start + (change if flips else ", and no refit changes that."), term.name, bool(flips)))
    return found
