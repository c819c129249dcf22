"""Remedies for errors that are correlated or differ in spread."""

from collections.abc import Iterator
from math import exp
from typing import NamedTuple

import numpy as np

from lmdiag_steps.data.columns import Factor, Numbers
from lmdiag_steps.language.formula import add_terms
from lmdiag_steps.language.nodes import quote_name, quote_text
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.reweighting import log_squared_residuals
from lmdiag_steps.stats.sandwich import FAR_TOO_FEW_CLUSTERS, FEW_CLUSTERS
from lmdiag_steps.stats.selection import forward_selection
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.advice.formulas import centred, rounded
from lmdiag_steps.steps.advice.trials import Remedy, Situation, gross_steps
from lmdiag_steps.verdicts.binary import is_binary
from lmdiag_steps.verdicts.independence import STRONG_CORRELATION
from lmdiag_steps.verdicts.subject import Subject

_MOST_LEVELS = 8
_TERMS_LOOKED_AT = 3
_MOST_FACTORS = 4  # in the expression of the weights
_HUGE = 20  # the log of a typical weight
_STAY = "These errors change no estimate."


def standard_errors(situation: Situation) -> Iterator[Remedy]:
    subject, findings, design = situation.subject, situation.findings, situation.declared
    if "independence" in findings:
        yield from _for_clusters(situation)
    if "independence" in findings and design.order is not None and subject.spec.inference in ("classical", "hc3"):
        advice = f"Rest the conclusions on Newey-West errors, which allow for correlation between nearby rows. {_STAY} "
        if any(c.effect >= STRONG_CORRELATION for c in findings["independence"] if c.check != "cluster_correlation"):
            advice += (
                "With a correlation this strong they are likely still too small: look for a trend that the formula "
                "lacks, and confirm the result with a time series model."
            )
        else:
            advice += "In a short series they are still somewhat too small."
        yield Remedy("independence", "Newey-West errors", advice, {"inference": "hac"})
    if "heteroscedasticity" in findings and subject.spec.inference == "classical":
        advice = f"Rest the conclusions on HC3 errors, which hold when the spread varies. {_STAY}"
        if is_binary(subject):
            advice = (
                "Consider a logistic model, which this tool does not check. To keep the linear one, whose coefficients "
                f"are differences in probability, rest the conclusions on HC3 errors. {_STAY}"
            )
        yield Remedy("heteroscedasticity", "HC3 errors", advice, {"inference": "hc3"})


def _for_clusters(situation: Situation) -> Iterator[Remedy]:
    subject, clusters = situation.subject, situation.declared.clusters
    if clusters is None:
        return
    if (count := int(clusters.max()) + 1) < FAR_TOO_FEW_CLUSTERS:
        dummies = f"factor({quote_name(str(subject.spec.cluster))})"
        advice = f"With only {count} clusters, give each its own mean. The other terms then compare rows within one."
        advice += " If their effects may differ between clusters, that overstates the evidence: use a mixed model."
        changes = {"formula": add_terms(subject.spec.formula, [dummies])}
        if all(_varies_within(subject, term) for term in subject.terms):
            yield Remedy("independence", dummies, advice, changes, is_proven=True)
    elif subject.spec.inference != "cluster":
        advice = f"Rest the conclusions on cluster-robust errors, which allow any correlation within a cluster. {_STAY}"
        if count < FEW_CLUSTERS:
            advice += f" With only {count} clusters, they tend to be too small."
        yield Remedy("independence", "cluster-robust errors", advice, {"inference": "cluster"})


def _varies_within(subject: Subject, term: Term) -> bool:
    """Otherwise the clusters' own means would absorb the term."""
    assert subject.clusters is not None
    member = np.empty(subject.clusters.max() + 1, np.intp)
    member[subject.clusters] = np.arange(subject.fit.n)
    return all((values != values[member][subject.clusters]).any() for values in map(subject.column, term.columns))


class _Shape(NamedTuple):
    """Something that the log of the variance may be proportional to."""

    values: Floats
    term: str
    expression: str
    is_log: bool = False
    """Then the values are the log of `expression`."""

    def factor(self, slope: float) -> str:
        """Of the weights."""
        if self.is_log:
            # A high power of a large value would leave the range of floating point numbers.
            typical = float(self.values.mean())
            base = f"({self.expression} / {rounded(exp(typical))})" if abs(slope * typical) > _HUGE else self.expression
            return f"{base}^({rounded(-slope)})"
        return f"exp({rounded(-slope)} * {self.expression})"


def weights(situation: Situation) -> Iterator[Remedy]:
    # Weights fitted to a gross error or a curve would hide it, and mend nothing.
    findings = situation.findings
    if "heteroscedasticity" not in findings or "linearity" in findings or gross_steps(findings):
        return
    subject = situation.subject
    if is_binary(subject):
        return
    target = log_squared_residuals(subject.fit)
    if np.isnan(target).all():
        return
    target -= np.nanmean(target)
    target = np.nan_to_num(target, copy=False)
    main = [term for term in subject.terms if term.kind != "interaction" and len(term.columns) < _MOST_LEVELS]
    inner = np.abs(target @ subject.fit.q)
    main.sort(key=lambda term: -inner[subject.fit.positions(term.columns)].max(initial=0))
    shapes = [shape for term in main[:_TERMS_LOOKED_AT] for shape in _shapes(situation, term)]
    chosen = forward_selection([shape.values for shape in shapes], target, _MOST_FACTORS)
    if not chosen:
        return
    declared = [] if subject.spec.weights is None else [f"({subject.spec.weights})"]
    expression = " * ".join([*declared, *(shapes[j].factor(slope) for j, slope in chosen.items())])
    terms = " and ".join(dict.fromkeys(shapes[j].term for j in chosen))
    advice = (
        f"Weight the rows by a precision that follows {terms}, which can make the estimates more precise. "
        "These weights are estimated from the residuals, so with few rows use HC3 errors as well."
    )
    yield Remedy("heteroscedasticity", f"weights that follow {terms}", advice, {"weights": expression})


def _shapes(situation: Situation, term: Term) -> Iterator[_Shape]:
    name = quote_name(term.sources[0]) if term.kind == "basis" else term.name
    column = situation.design.variable(name)
    if isinstance(column, Factor):
        for code, level in enumerate(column.levels):
            condition = f"({name} == {level if column.logical else quote_text(level)})"
            yield _Shape((column.codes == code).astype(float), name, condition)
        return
    whole, values = situation.declared.variable(name), column.values
    expression = centred(name, values)
    yield _Shape(values, name, expression)
    if isinstance(whole, Numbers) and 0 < 2 * whole.values.min() < whole.values.max():
        yield _Shape(np.log(values), name, name, is_log=True)
    yield _Shape((values - values.mean()) ** 2, name, f"{expression}^2")
