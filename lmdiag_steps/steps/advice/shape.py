"""Remedies that change the mean's shape: curves and interactions."""

from collections.abc import Iterator

import numpy as np

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.design import Design
from lmdiag_steps.language.formula import add_terms, replace_variable
from lmdiag_steps.language.nodes import quote_name
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.columns import standardized
from lmdiag_steps.stats.linearity import partial_correlations
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.advice.formulas import centred, swap_terms
from lmdiag_steps.steps.advice.trials import Remedy, Situation, gross_steps
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.interactions import alarming_interaction, strongest_interaction
from lmdiag_steps.verdicts.straightening import leading_interaction

_WORTH_TRYING = 0.01  # the p-value of an interaction
_FAR_FROM_ZERO = 30  # standard deviations
_WIDE = 4  # the largest value over the smallest; on a narrower range, a root is all but straight
_MAGNITUDES = 30  # the largest value over the smallest
_READ_THE_CURVE = "read the fitted curve, which explore: true draws"


def curves(situation: Situation) -> Iterator[Remedy]:
    if "linearity" not in situation.findings:
        return
    bends = (remedy for variable in _most_curved(situation) for remedy in _bends(situation, variable))
    yield from sorted([*bends, *_interaction(situation)], key=lambda remedy: (remedy.is_spline, remedy.last_resort))


def curves_through_outliers(situation: Situation) -> Iterator[Remedy]:
    """Several far rows may be all that shows of a curve. One alone could be reached by any."""
    if "linearity" in situation.findings or len(rows_set_aside(situation.subject)) < 2:
        return
    for variable in _most_curved(situation)[:1]:
        for remedy in _bends(situation, variable):
            if not remedy.last_resort:
                yield remedy._replace(step="outliers", advice=f"{remedy.advice} This rests on the far rows alone.")


def values_of(situation: Situation, variable: str) -> Floats | None:
    column = situation.design.variable(variable)
    return column.values if isinstance(column, Numbers) else None


def own_terms(situation: Situation) -> dict[str, list[Term]]:
    """The numeric main effects by their variable: a column, if it has a basis or several terms."""
    by_sources: dict[tuple[str, ...], list[Term]] = {}
    for term in situation.design.terms:
        if term.kind in ("numeric", "basis"):
            by_sources.setdefault(term.sources, []).append(term)
    own = {}
    for sources, terms in by_sources.items():
        if len(sources) == 1 and (len(terms) > 1 or terms[0].kind == "basis"):
            own[quote_name(sources[0])] = terms
        else:
            own |= {term.name: [term] for term in terms if term.kind == "numeric"}
    return own


def _added_terms(situation: Situation) -> list[Term]:
    """By earlier remedies. A plan never crosses a spline and an interaction of its own, which nobody could read."""
    declared = {term.name for term in situation.declared.terms}
    return [term for term in situation.design.terms if term.name not in declared]


def _most_curved(situation: Situation) -> list[str]:
    """The worst of the variables that the findings name, or else the likeliest two."""
    own, named = own_terms(situation), {check.term for check in situation.findings.get("linearity", ())}
    accused = [variable for variable, terms in own.items() if any(term.name in named for term in terms)]
    scores = {}
    for variable in accused or own:
        if (values := values_of(situation, variable)) is not None:
            z = standardized(values)[0]
            square = z * z
            found = partial_correlations(situation.subject.fit, np.array([square, square * z, square * square]))
            scores[variable] = np.nan_to_num(np.abs(found)).max()
    return sorted(filter(scores.get, scores), key=lambda variable: -scores[variable])[: 1 if accused else 2]


def _bends(situation: Situation, variable: str) -> Iterator[Remedy]:
    design, terms, values = situation.design, own_terms(situation)[variable], values_of(situation, variable)
    assert values is not None
    is_straight, term = [term.name for term in terms] == [variable], terms[0].name

    def remedy(name: str, advice: str, formula: str, last_resort: bool = False, is_spline: bool = False) -> Remedy:
        name, changes = f"{name} of {variable}", {"formula": formula}
        return Remedy("linearity", name, advice, changes, term, last_resort, is_spline, terms[0].sources)

    def in_its_place(name: str, advice: str, form: str, last_resort: bool = False) -> Remedy:
        return remedy(name, advice, replace_variable(design.formula, variable, form.format(variable)), last_resort)

    distinct = len(np.unique(values))

    def as_levels(last_resort: bool) -> Remedy:
        advice = f"Treat the {distinct} values of {variable} as levels, each with its own mean."
        return in_its_place("a factor", advice, "factor({})", last_resort)

    if is_straight:
        # The square of a variable far from 0, such as a year, is all but the variable itself.
        shifted = centred(variable, values) if abs(values.mean()) > _FAR_FROM_ZERO * values.std() else variable
        advice = f"Add the square of {variable}, so that its slope can change."
        if terms[0] in situation.subject.focus:
            advice += f" The coefficient of {variable} then no longer gives its overall effect: {_READ_THE_CURVE}."
        simple = [remedy("a square", advice, add_terms(situation.subject.spec.formula, [f"I({shifted}^2)"]))]
        # Through three values, a parabola is the same fit as a factor, and they may well be codes.
        if distinct == 3:
            simple = [as_levels(last_resort=False)]
        whole = situation.declared.variable(variable)
        is_plain = variable == quote_name(terms[0].sources[0])
        lowest = whole.values.min() if is_plain and isinstance(whole, Numbers) else -1
        if lowest > 0 and has_a_level(design):
            advice = f"Take the log of {variable}. Its coefficient then describes relative changes in {variable}."
            simple.append(in_its_place("the log", advice, "log({})"))
        # The earlier wins a tie, and a parabola would swing across the gaps between a skewed variable's far values.
        yield from reversed(simple) if spans_magnitudes(situation.declared, variable) else simple
        if lowest >= 0 and values.max() > _WIDE * lowest:
            advice = f"Take the square root of {variable}, so that its slope flattens as it grows."
            yield in_its_place("the square root", advice, "sqrt({})", last_resort=True)
    # A free curve would reach for a gross error, and then hide it.
    if any(situation.findings[step][0].status == "fail" for step in gross_steps(situation.findings)):
        return
    if any(term.kind == "interaction" and variable in term.parts for term in _added_terms(situation)):
        return
    columns = sum(len(term.columns) for term in terms)
    # On its own scale, most of such a variable would lie in a corner.
    is_logged = all(f"log({variable})" in one.name for one in terms)
    is_wide = is_straight and spans_magnitudes(situation.declared, variable)
    base = f"log({variable})" if is_logged or is_wide else variable
    for df in (df for df in (4, 7) if columns < df < distinct and df <= len(values) / 4):
        spline = f"ns({base}, df = {df})"
        formula = (
            replace_variable(design.formula, term, spline) if len(terms) == 1 else swap_terms(design, terms, [spline])
        )
        advice = f"Give {base} a natural spline. Its coefficients mean little one by one: {_READ_THE_CURVE}."
        yield remedy(
            f"a spline with {df} df{' in the log' * (base != variable)}",
            advice,
            formula,
            last_resort=True,
            is_spline=True,
        )
    if is_straight and 3 < distinct <= min(7, len(values) / 3):
        yield as_levels(last_resort=True)


def _interaction(situation: Situation) -> Iterator[Remedy]:
    subject = situation.subject
    if (found := strongest_interaction(subject)) and found.test.outcome.p_value < _WORTH_TRYING:
        # That is the variation between clusters which the effect is to be tested against.
        if any(subject.spec.cluster in term.sources for term in found.pair):
            return
        is_of_focus = not set(found.pair).isdisjoint(subject.focus)
        is_slight = found.test.share < subject.spec.thresholds.curve
        # It would take away the focus's one effect, for a fault that the declared model was not even found to have.
        if is_of_focus and (is_slight or situation.design.formula != situation.declared.formula):
            return
        if any(term.is_spline for term in _added_terms(situation) if term in found.pair):
            return
        first, second = (term.name for term in found.pair)
        advice = (
            f"Let the effect of {first} depend on {second}, with an interaction. {_what_remains(situation, found.pair)}"
        )
        advice += " The focus then has no single effect." * is_of_focus
        changes = {"formula": add_terms(subject.spec.formula, [found.name])}
        name, is_proven = f"the interaction {found.name}", bool(alarming_interaction(subject))
        is_wanted = bool(leading_interaction(subject)) or is_of_focus
        yield Remedy("linearity", name, advice, changes, last_resort=not is_wanted, is_proven=is_proven)


def _what_remains(situation: Situation, pair: tuple[Term, Term]) -> str:
    """What the main effects mean beside their interaction, which depends on how the other term is coded."""

    def where(other: Term) -> str:
        variable = situation.design.variables[other.parts[0]]
        if variable.ordered:
            return f"is an average over the levels of {other.name}"
        if variable.basis:
            return f"holds only at one value of {other.name}"
        return f"holds only where {other.name} is {variable.levels[0] if variable.levels else 0}"

    first, second = pair
    return f"The main effect of {first.name} then {where(second)}, and that of {second.name} {where(first)}."


def has_a_level(design: Design) -> bool:
    """Without an intercept or a factor to take its place, a model with logs would depend on the units."""
    return design.has_intercept or any(term.kind == "factor" for term in design.terms)


def spans_magnitudes(design: Design, name: str) -> bool:
    """Positive, and skewed over a wide range, as sizes and incomes are."""
    if not isinstance(column := design.variable(name), Numbers):
        return False
    values = column.values
    return bool(0 < _MAGNITUDES * values.min() < values.max() and values.mean() > 1.25 * np.median(values))
