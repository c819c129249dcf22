"""Follow the focus through the specifications."""

from collections.abc import Sequence
from functools import lru_cache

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
