"""Remedies that change the mean's shape: curves, interactions and powers of the response."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.design import Design
from lmdiag_steps.language.formula import add_terms, replace_response, replace_variable
from lmdiag_steps.language.nodes import quote_name
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.box_cox import box_cox_profile
from lmdiag_steps.stats.columns import standardized
from lmdiag_steps.stats.linearity import partial_correlations
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.advice.formulas import centred, swap_terms
from lmdiag_steps.steps.advice.trials import ABOUT_ONE_ROW, SHAPED_BY_A_POWER, Remedy, Situation, gross_steps
from lmdiag_steps.verdicts.gross import rows_set_aside
from lmdiag_steps.verdicts.interactions import alarming_interaction, strongest_interaction
from lmdiag_steps.verdicts.phrases import listed
from lmdiag_steps.verdicts.straightening import leading_interaction

_WORTH_TRYING = 0.01  # the p-value of an interaction
_FAR_FROM_ZERO = 30  # standard deviations
_WIDE = 4  # the largest value over the smallest; on a narrower range, a root is all but straight
_MAGNITUDES = 30  # the largest value over the smallest
_READ_THE_CURVE = "read the curve that the key explore draws"
_POWERS = {
    0.0: ("log({})", "the log of {}", "relative changes, in the geometric mean"),
    1 / 2: ("sqrt({})", "the square root of {}", "changes in the square root"),
    1 / 3: ("I({}^(1/3))", "the cube root of {}", "changes in the cube root"),
    -1.0: ("I(1/{})", "the reciprocal of {}", "changes in the reciprocal, so their signs reverse"),
    1.0: ("{}", "{} untransformed", "changes in its own units"),
    2.0: ("I({}^2)", "the square of {}", "changes in the square"),
}
"""The response, its name and what the coefficients then describe. Those that are easiest to read come first."""
_LOG_OF_COUNTS = ("log1p({})", "the log of {} + 1", "changes in that log")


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


def _values(situation: Situation, variable: str) -> Floats | None:
    column = situation.design.variable(variable)
    return column.values if isinstance(column, Numbers) else None


def _own_terms(situation: Situation) -> dict[str, list[Term]]:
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
    own, named = _own_terms(situation), {check.term for check in situation.findings.get("linearity", ())}
    accused = [variable for variable, terms in own.items() if any(term.name in named for term in terms)]
    scores = {}
    for variable in accused or own:
        if (values := _values(situation, variable)) is not None:
            z = standardized(values)[0]
            square = z * z
            found = partial_correlations(situation.subject.fit, np.array([square, square * z, square * square]))
            scores[variable] = np.nan_to_num(np.abs(found)).max()
    return sorted(filter(scores.get, scores), key=lambda variable: -scores[variable])[: 1 if accused else 2]


def _bends(situation: Situation, variable: str) -> Iterator[Remedy]:
    design, terms, values = situation.design, _own_terms(situation)[variable], _values(situation, variable)
    assert values is not None
    is_straight, term = [term.name for term in terms] == [variable], terms[0].name

    def remedy(name: str, advice: str, formula: str, last_resort: bool = False, is_spline: bool = False) -> Remedy:
        name, changes = f"{name} of {variable}", {"formula": formula}
        return Remedy("linearity", name, advice, changes, term, last_resort, is_spline, terms[0].sources)

    def in_its_place(name: str, advice: str, form: str, last_resort: bool = False) -> Remedy:
        return remedy(name, advice, replace_variable(design.formula, variable, form.format(variable)), last_resort)

    if is_straight:
        # The square of a variable far from 0, such as a year, is all but the variable itself.
        shifted = centred(variable, values) if abs(values.mean()) > _FAR_FROM_ZERO * values.std() else variable
        advice = f"Add the square of {variable}, so that its slope can change."
        if terms[0] in situation.subject.focus:
            advice += f" The coefficient of {variable} then no longer gives its overall effect: {_READ_THE_CURVE}."
        simple = [remedy("a square", advice, add_terms(situation.subject.spec.formula, [f"I({shifted}^2)"]))]
        whole = situation.declared.variable(variable)
        is_plain = variable == quote_name(terms[0].sources[0])
        lowest = whole.values.min() if is_plain and isinstance(whole, Numbers) else -1
        if lowest > 0 and _has_a_level(design):
            advice = f"Take the log of {variable}. Its coefficient then describes relative changes in {variable}."
            simple.append(in_its_place("the log", advice, "log({})"))
        # The earlier wins a tie, and a parabola would swing across the gaps between a skewed variable's far values.
        yield from reversed(simple) if _spans_magnitudes(situation.declared, variable) else simple
        if lowest >= 0 and values.max() > _WIDE * lowest:
            advice = f"Take the square root of {variable}, so that its slope flattens as it grows."
            yield in_its_place("the square root", advice, "sqrt({})", last_resort=True)
    # A free curve would reach for a gross error, and then hide it.
    if any(situation.findings[step][0].status == "fail" for step in gross_steps(situation.findings)):
        return
    if any(term.kind == "interaction" and variable in term.parts for term in _added_terms(situation)):
        return
    distinct, columns = len(np.unique(values)), sum(len(term.columns) for term in terms)
    # On its own scale, most of such a variable would lie in a corner.
    base = f"log({variable})" if is_straight and _spans_magnitudes(situation.declared, variable) else variable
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
        advice = f"Treat the {distinct} values of {variable} as levels, each with its own mean."
        yield in_its_place("a factor", advice, "factor({})", last_resort=True)


def _interaction(situation: Situation) -> Iterator[Remedy]:
    subject = situation.subject
    if (found := strongest_interaction(subject)) and found.test.outcome.p_value < _WORTH_TRYING:
        # That is the variation between clusters which the effect is to be tested against.
        if any(subject.spec.cluster in term.sources for term in found.pair):
            return
        is_of_focus = not set(found.pair).isdisjoint(subject.focus)
        # It would take away the focus's one effect, for a fault that the declared model was not even found to have.
        if situation.design.formula != situation.declared.formula and is_of_focus:
            return
        if any(term.is_spline for term in _added_terms(situation) if term in found.pair):
            return
        first, second = (term.name for term in found.pair)
        advice = (
            f"Let the effect of {first} depend on {second}, with an interaction. Each one's own coefficient then holds "
            "only where the other is 0, or at its baseline."
        )
        advice += " The focus then has no single effect." * is_of_focus
        changes = {"formula": add_terms(subject.spec.formula, [found.name])}
        name, is_proven = f"the interaction {found.name}", bool(alarming_interaction(subject))
        is_wanted = bool(leading_interaction(subject)) or is_of_focus
        yield Remedy("linearity", name, advice, changes, last_resort=not is_wanted, is_proven=is_proven)


def _has_a_level(design: Design) -> bool:
    """Without an intercept or a factor to take its place, a model with logs would depend on the units."""
    return design.has_intercept or any(term.kind == "factor" for term in design.terms)


def _spans_magnitudes(design: Design, name: str) -> bool:
    """Positive, and skewed over a wide range, as sizes and incomes are."""
    if not isinstance(column := design.variable(name), Numbers):
        return False
    values = column.values
    return bool(0 < _MAGNITUDES * values.min() < values.max() and values.mean() > 1.25 * np.median(values))


def logs_of_wide_columns(situation: Situation) -> Iterator[Remedy]:
    """Their largest rows pass for outliers, and a power law only gets worse with the log of either side alone."""
    step = next((s for s in (*SHAPED_BY_A_POWER, *ABOUT_ONE_ROW) if s in situation.findings), None)
    design = situation.declared
    response = quote_name(design.sources[0])
    if step is None or design.offset is not None or design.response != response or not _has_a_level(design):
        return
    plain = [
        variable
        for variable, terms in _own_terms(situation).items()
        if [term.name for term in terms] == [quote_name(terms[0].sources[0])]
    ]
    if not (wide := [variable for variable in plain if _spans_magnitudes(design, variable)]):
        return
    formula = design.formula
    for variable in wide:
        formula = replace_variable(formula, variable, f"log({variable})")
    if not _spans_magnitudes(design, response):
        what, spans = (f"the logs of {listed(wide)}", "span") if wide[1:] else (f"the log of {wide[0]}", "spans")
        advice = f"Take {what}, which {spans} orders of magnitude, so that the largest values no longer decide the fit."
        if not situation.findings.keys().isdisjoint(ABOUT_ONE_ROW):
            yield Remedy(step, what, advice, {"formula": formula})
        return
    what = f"the logs of {listed([response, *wide])}"
    advice = f"Take {what}, which span orders of magnitude. This changes what the coefficients mean."
    reading = f"That of a logged predictor is the percent change in {response} for 1% more of it."
    changes = {"formula": replace_response(formula, f"log({response})")}
    stretch = _stretch(situation.subject.fit.y, 0)
    yield Remedy(step, what, advice, changes, is_power=True, stretch=stretch, expected=True, reading=reading)


def _stretch(values: Floats, power: float) -> float:
    """The mean log of a power's derivative. A root's is infinite at 0, which therefore counts as a small value."""
    logs = np.log(values.clip(values[values > 0].min() / 2))
    return float((power - 1) * logs.mean() + np.log(abs(power) or 1))


def powers(situation: Situation) -> Iterator[Remedy]:
    """The two usual powers nearest to Box and Cox's, and the log if it is on the way."""
    step = next((s for s in SHAPED_BY_A_POWER if s in situation.findings), None)
    declared, fit = situation.declared, situation.subject.fit
    if step is None or fit.offset is not None or situation.design.response != declared.response:
        return
    forms = {form.format(quote_name(declared.sources[0])): power for power, (form, *_) in _POWERS.items()}
    name, current = quote_name(declared.sources[0]), forms.get(declared.response)
    whole, values = declared.variable(name), _values(situation, name)
    if current is None or values is None or not isinstance(whole, Numbers) or whole.values.min() < 0:
        return
    if not ((values > values.min()) & (values < values.max())).any():
        return
    options = {_POWERS[1 / 2]: _stretch(values, 1 / 2)} if current == 1 else {}
    if options and (values == values.round()).all():
        options[_LOG_OF_COUNTS] = _stretch(values + 1, 0)
    beyond = []
    if whole.values.min() > 0:
        profile = box_cox_profile(replace(fit, y=values))
        if profile is None or (current == 1 and profile.interval[0] <= current <= profile.interval[1]):
            return
        nearest = sorted(_POWERS, key=lambda power: abs(power - profile.best))[:2]
        wanted = [*nearest, 0.0] if profile.best < 1 / 2 else nearest
        low, high = profile.interval
        in_order = sorted(_POWERS, key=lambda power: bool(power) and not low <= power <= high)
        options = {
            _POWERS[power]: _stretch(values, power) - _stretch(values, current)
            for power in in_order
            if power in wanted and power != current
        }
        beyond = [_POWERS[power][0] for power in _POWERS if power < low < current]
    for (form, words, meaning), stretch in options.items():
        if form.startswith("log") and not _has_a_level(declared):
            continue
        what = words.format(name)
        changes = {"formula": replace_response(situation.subject.spec.formula, form.format(name))}
        advice = f"Model {what}. This changes what the coefficients mean: they describe {meaning}."
        remedy = Remedy(step, what, advice, changes, is_power=True, stretch=stretch, is_odd=form == _POWERS[2][0])
        yield remedy._replace(is_beyond=form in beyond, expected=form.startswith("log("))
