"""Is a code for "missing" being used as a number? Rows that share one hide each other from the outlier test."""

import numpy as np

from lmdiag_steps.language.nodes import quote_name
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.codes import Codes, likely_codes
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import grade
from lmdiag_steps.verdicts.predictors import forms
from lmdiag_steps.verdicts.subject import Subject

_NAME = "missing_code"


def _by_column(subject: Subject) -> dict[str | None, Codes | None]:
    """Of the terms that are plain columns, and under None of the response."""
    found: dict[str | None, Codes | None] = {}
    known = forms(subject)
    for term in subject.terms:
        if (key := (_NAME, term.name)) not in known:
            is_plain = term.kind == "numeric" and term.name == quote_name(term.sources[0])
            known[key] = likely_codes(subject.column(term.columns[0])) if is_plain else None
        found[term.name] = known[key]
    return {**found, None: likely_codes(recorded_response(subject.fit))}


def recorded_response(fit: LinearFit) -> Floats:
    """With its offset put back, and rounded so that values that were equal are so again."""
    return fit.y if fit.offset is None else np.round(fit.y + fit.offset, 9)


def judge(subject: Subject) -> Check:
    limit, fail_at = subject.spec.thresholds.code_gap, subject.spec.thresholds.code_gap_fail
    found = [(codes, name) for name, codes in _by_column(subject).items() if codes and codes.gap >= limit]
    if not found:
        message = "No untransformed column has a far value such as 99 or -999 in several rows."
        return Check(_NAME, "pass", message, statistic=0, effect=0, threshold=limit)
    codes, name = max(found, key=lambda pair: pair[0].gap)
    values, (low, high) = " or ".join(map(str, codes.values)), codes.others
    message = f"{name or 'The response'} is {values} in {codes.rows:,} rows, but else from {low:g} to {high:g}."
    if others := [other or "the response" for _, other in found if other != name]:
        message += f" The same goes for {', '.join(others)}."
    status, case = grade(0, codes.gap, limit, fail_at), subject.case_name(codes.first_row)
    return Check(_NAME, status, message, None, codes.rows, effect=codes.gap, threshold=limit, suspect=name, case=case)
