"""Remedies for terms that overlap."""

from collections.abc import Iterator

from lmdiag_steps.stats.collinearity import inflation
from lmdiag_steps.steps.advice.formulas import swap_terms
from lmdiag_steps.steps.advice.trials import Remedy, Situation
from lmdiag_steps.verdicts.phrases import listed

_MOST_FOCUS = 10


def choices(situation: Situation) -> Iterator[Remedy]:
    """These depend on what the study is about, which only its author knows."""
    subject, names = situation.subject, {check.term for check in situation.findings["vif"]}
    accused = [term for term in subject.terms if term.name in names]
    overlapping = listed([term.name for term in accused])
    others = [term.name for term in subject.terms if term not in accused]
    if others and not subject.focus:
        advice = (
            f"If the model holds {overlapping} only to adjust for them, name the terms that the study is about as its "
            "focus, such as these. Overlap among the other terms does them no harm."
        )
        yield Remedy("vif", "a focus", advice, {"focus": others[:_MOST_FOCUS]})
    sizes = dict(zip(subject.terms, inflation(subject.fit, subject.terms).gvif_adjusted.tolist(), strict=True))
    spare = [
        term
        for term in subject.terms
        if sizes[term] > 1
        and term not in subject.focus
        and not any(other != term and set(term.sources) <= set(other.sources) for other in subject.terms)
    ]
    if spare and len(subject.terms) > 1:
        term = max(spare, key=lambda term: round(sizes[term], 1) + term.columns[0] * 1e-6)
        advice = (
            f"If {term.name} measures the same thing as the terms that it overlaps with, leave it out. Keep it if it "
            "is a confounder: their coefficients would take up its effect."
        )
        changes = {"formula": swap_terms(situation.design, [term])}
        yield Remedy("vif", f"leaving out {term.name}", advice, changes, term.name)
