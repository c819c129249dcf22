"""What a coefficient measures: as a key that says which estimates can be pooled, and in plain words."""

from collections.abc import Sequence

from lmdiag_steps.data.model_matrix import Variable
from lmdiag_steps.grid.selection import Selection
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.phrases import listed


def scale_of(term: Term, selection: Selection) -> str:
    """All that gives a coefficient its meaning besides its name. Baselines hold this text, so it is never reworded.

    The slope of x is another quantity for log(y), beside x:group or I(x^2), and when group's reference level changes.
    """
    related = _related(term, selection)
    words = [selection.design.response]
    if related:
        words.append("beside " + " and ".join(sorted(other.name for other in related)))
    for label in sorted(set(term.parts).union(*(other.parts for other in related))):
        if (variable := selection.design.variables[label]).levels:
            first = next(other for other in (term, *related) if label in other.parts)
            words.append(_coding(variable, first, selection))
    return ", ".join(words)


def meaning_of(name: str, term: Term, selection: Selection) -> str:
    """What follows the name of one of the term's coefficients: `(prof against bc) on prestige where income is 0`."""
    variables = selection.design.variables
    own = [variables[part] for part in term.parts]
    # A basis is told of as a whole, not level by level.
    factors = [] if any(variable.basis for variable in own) else own
    contrasts = [_contrast(factor, name) for factor in factors if _has_contrasts(factor, term, selection)]
    held: dict[str, Variable] = {}
    others = []
    for other in _related(term, selection):
        partners = [variables[part] for part in other.parts if part not in term.parts]
        if set(term.parts) < set(other.parts) and all(_can_be_held(v, term, other, selection) for v in partners):
            held |= {partner.label: partner for partner in partners}
        else:
            others.append(other.name)
    where = [f"{v.label} is {v.levels[0] if v.levels else 0}" for v in held.values() if not v.ordered]
    averaged = [v.label for v in held.values() if v.ordered]
    return (
        f"({'; '.join(contrasts)}) " * bool(contrasts)
        + f"on {selection.design.response}"
        + f" where {listed(where)}" * bool(where)
        + f", averaged over the levels of {listed(averaged)}" * bool(averaged)
        + f", with {listed(others)} in the model" * bool(others)
    )


def is_conditional(term: Term, selection: Selection) -> bool:
    return any(set(term.parts) < set(other.parts) for other in selection.terms)


def _related(term: Term, selection: Selection) -> Sequence[Term]:
    sources, parts = set(term.sources), set(term.parts)
    return [other for other in selection.terms if not sources.isdisjoint(other.sources) and set(other.parts) - parts]


def level_in(name: str, factor: Variable) -> str | None:
    """The longest that fits, since a level such as `10:30` begins like `10`."""
    return max((level for level in factor.levels if f":{factor.label}{level}:" in f":{name}:"), key=len, default=None)


def _has_contrasts(variable: Variable, term: Term, selection: Selection) -> bool:
    """Otherwise it is no factor, or the term has a column for each of its levels, the first of which comes first."""
    return bool(variable.levels) and level_in(selection.names[term.columns[0]], variable) != variable.levels[0]


def _can_be_held(partner: Variable, term: Term, interaction: Term, selection: Selection) -> bool:
    """Whether the interaction vanishes at the partner's zero or reference level, or on average over ordered levels."""
    if partner.basis or not set(partner.sources).isdisjoint(term.sources):
        return False
    return not partner.levels or _has_contrasts(partner, interaction, selection)


def _coding(factor: Variable, term: Term, selection: Selection) -> str:
    if not _has_contrasts(factor, term, selection):
        return "without a reference level"
    if factor.ordered:
        return f"{factor.label} over {' < '.join(factor.levels)}"
    return f"{factor.label} against {factor.levels[0]}"


def _contrast(factor: Variable, name: str) -> str:
    if factor.ordered:
        return f"a trend over {' < '.join(factor.levels)}"
    return f"{level_in(name, factor)} against {factor.levels[0]}"
