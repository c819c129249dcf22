"""The formula of each specification, put together from pieces that are parsed once."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lmdiag_steps.data.columns import Dataset
from lmdiag_steps.data.expressions import Scope
from lmdiag_steps.errors import Mistake
from lmdiag_steps.grid.choices import Forms, Specification
from lmdiag_steps.language.formula import Formula, parse_formula, replace_variable
from lmdiag_steps.language.nodes import Chain, Group, Node, Unary, deparse


class Recipe(NamedTuple):
    """A formula, as a wider one that many specifications share, less some of its variables."""

    text: str
    wider: Formula
    left_out: frozenset[str]


class Formulas:
    def __init__(self, dataset: Dataset, declared: str, optional: Sequence[str]) -> None:
        """`optional` are the covariates that the grid varies, in its order."""
        self._scope, self._declared, self._optional = Scope.of(dataset), declared, optional
        self._columns = [name for name in dataset.names if name != dataset.id]
        self.label = lru_cache(None)(self._label)
        self.start = lru_cache(None)(self._start)
        self._piece = lru_cache(4096)(self._reformed)
        self._formula = lru_cache(4096)(self._assembled)
        self._added = lru_cache(4096)(self._as_addend)
        self._separable = lru_cache(4096)(self._standing_alone)

    def recipe(self, one: Specification, costly: frozenset[str]) -> Recipe:
        """`costly` are the variables that take rows away from the specifications that hold them."""
        stem = one.formula, one.response, one.forms
        if not (separable := self._separable(*stem, costly)):
            formula = self._formula(*stem, one.covariates)
            return Recipe(formula.text, formula, frozenset())
        wider = self._formula(*stem, tuple(t for t in self._optional if t in separable or t in one.covariates))
        left_out = frozenset().union(*(labels for term, labels in separable.items() if term not in one.covariates))
        added = [self._added(term, one.forms) for term in one.covariates]
        return Recipe(" + ".join([self._formula(*stem, ()).text, *added]), wider, left_out)

    def terms(self, text: str, forms: Forms = ()) -> Formula:
        """Some terms as a one-sided formula."""
        return self._piece(f"~ {self.label(text)}", forms)

    def changes(self, specification: Specification) -> int:
        """In how many ways its formula differs from the declared one."""
        declared, response = self.start(None), specification.response
        return (
            (self.start(specification.formula).text != declared.text)
            + (response is not None and self.label(response) != next(iter(declared.expansion.variables)))
            + len(specification.covariates)
            + sum(self.label(old) != self.label(new) for old, new in specification.forms)
        )

    def _as_addend(self, term: str, forms: Forms) -> str:
        return deparse(_addend(self.terms(term, forms).right))

    def _label(self, text: str) -> str:
        """As R prints it, and with backticks around a column's name that needs them."""
        return deparse(self._scope.parse(text))

    def _start(self, formula: str | None) -> Formula:
        """A `.` is written out first, so that it stands for the same columns whatever the response."""
        return parse_formula(self._declared if formula is None else formula).with_columns(self._columns)

    def _assembled(self, formula: str | None, response: str | None, forms: Forms, added: Sequence[str]) -> Formula:
        start = self.start(formula)
        right = self._piece(start.text, forms).right
        rest = tuple(("+", _addend(self.terms(term, forms).right)) for term in added)
        left = start.response if response is None else self._scope.parse(response)
        return Formula(left, Chain(right, rest) if rest else right)

    def _standing_alone(
        self, formula: str | None, response: str | None, forms: Forms, costly: frozenset[str]
    ) -> dict[str, frozenset[str]]:
        """The optional covariates that leave the rows and all other columns as they are, with their variables."""
        try:
            stem = self._formula(formula, response, forms, ()).expansion
        except Mistake:
            return {}
        pieces = [self.terms(term, forms).expansion for term in self._optional]
        if not all(expansion.has_intercept for expansion in (stem, *pieces)):
            return {}
        uses = Counter(label for expansion in (stem, *pieces) for label in expansion.variables)
        return {
            term: frozenset(piece.variables)
            for term, piece in zip(self._optional, pieces, strict=True)
            if not piece.offsets and all(uses[label] == 1 and label not in costly for label in piece.variables)
        }

    def _reformed(self, text: str, forms: Forms) -> Formula:
        present = variables_of(parse_formula(text))
        wanted = [(self.label(old), self.label(new)) for old, new in forms if self.label(old) in present]
        # Through placeholders, so that one variable's new form is not rewritten by another's.
        for position, (old, _) in enumerate(wanted):
            text = replace_variable(text, old, f"`<form {position}>`")
        for position, (_, new) in enumerate(wanted):
            text = replace_variable(text, f"`<form {position}>`", new)
        return parse_formula(text)


def variables_of(formula: Formula) -> dict[str, None]:
    """The labels of the variables in its terms, in order."""
    return dict.fromkeys(label for term in formula.expansion.terms for label in term)


def _addend(node: Node) -> Node:
    subtracts = isinstance(node, Chain) and any(operator == "-" for operator, _ in node.rest)
    return Group(node) if subtracts or isinstance(node, Unary) else node
