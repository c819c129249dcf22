"""Do the data determine the focus at all? A dropped column hands its effect to those that it is made of."""

import numpy as np

from lmdiag_steps.stats.collinearity import ingredients
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.phrases import listed
from lmdiag_steps.verdicts.predictors import slopes
from lmdiag_steps.verdicts.subject import Subject

_NAME = "identified"
_ARBITRARY = "so the data cannot tell their effects apart, and the estimates depend on which column was dropped."


def judge(subject: Subject) -> Check:
    ties = _ties(subject)
    verdict = Check(_NAME, "pass", "No term overlaps exactly with another.", statistic=len(ties))
    if accused := [(term, tied) for tied in ties for term in tied if term in subject.focus]:
        focus, tied = accused[0]
        others = listed([term.name for term in tied if term != focus])
        verdict.status, verdict.suspect = "fail", focus.name
        verdict.message = f"{focus.name} overlaps exactly with {others}, {_ARBITRARY}"
    elif ties:
        verdict.status = "info"
        verdict.message = f"{listed([term.name for term in ties[0]])} overlap exactly, {_ARBITRARY}"
        verdict.message += " That does the focus no harm." * bool(subject.focus)
    return verdict


def _ties(subject: Subject) -> list[list[Term]]:
    """For each term that has lost a column: the terms that such columns are made of, and then itself."""
    fit, ties = subject.fit, []
    if fit.k == len(subject.names):
        return []
    positions, owners = slopes(subject)
    for term in subject.terms:
        is_used = np.zeros(fit.k, bool)
        for column in np.setdiff1d(term.columns, fit.kept).tolist():
            is_used |= ingredients(fit, subject.column(column))
        makers = dict.fromkeys(owners[at] for at in np.flatnonzero(is_used[positions]).tolist())
        # An empty cell ties an interaction to its own margins, which only limits where it can be estimated.
        if others := [maker for maker in makers if not set(maker.parts) <= set(term.parts)]:
            ties.append([*others, term])
    return ties
