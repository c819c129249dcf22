"""Follow the focus through the specifications, and say which of its estimates can be compared."""

from collections.abc import Sequence
from functools import lru_cache

from lmdiag_steps.data.model_matrix import Variable
from lmdiag_steps.errors import Mistake
from lmdiag_steps.grid.choices import Forms
from lmdiag_steps.grid.formulas import Formulas
from lmdiag_steps.grid.selection import Selection
from lmdiag_steps.stats.terms import Term


class Focus:
    def __init__(self, declared: Sequence[Term], formulas: Formulas) -> None:
        self.declared, self._formulas = declared, formulas
        self._wanted = lru_cache(4096)(self._reformed)

    def follow(self, term: Term, selection: Selection, forms: Forms) -> Sequence[Term]:
        """The terms that stand for a declared one: `log(x)` or `poly(x, 2)` for `x`. There may be none."""
        wanted = self._wanted(term.name, forms)
        if found := [own for own in selection.terms if frozenset(own.parts) in wanted]:
            return found
        try:
            names = [own.name for own in selection.design.find_terms([term.name])]
        except Mistake:
            return ()
        return [own for own in selection.terms if own.name in names]

    def _reformed(self, name: str, forms: Forms) -> set[frozenset[str]]:
        return set(map(frozenset, self._formulas.terms(name, forms).expansion.terms))


def scale_of(term: Term, selection: Selection) -> str:
    """All that gives a coefficient its meaning besides its name.

    The slope of x is another quantity for log(y), beside x:group or I(x^2), and when group's reference level changes.
    """
    sources, parts = set(term.sources), set(term.parts)
    related = [other for other in selection.terms if not sources.isdisjoint(other.sources) and set(other.parts) - parts]
    words = [selection.design.response]
    if related:
        words.append("beside " + " and ".join(sorted(other.name for other in related)))
    labels = sorted(parts.union(*(other.parts for other in related)))
    words += filter(None, (_coding(selection.source.variables[label], selection.names) for label in labels))
    return ", ".join(words)


def _coding(variable: Variable, names: Sequence[str]) -> str:
    if not variable.levels or variable.label + variable.levels[0] in names:
        return "without a reference level" if variable.levels else ""
    if variable.ordered:
        return f"{variable.label} over {' < '.join(variable.levels)}"
    return f"{variable.label} against {variable.levels[0]}"
