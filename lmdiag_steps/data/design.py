"""A model's declaration, applied to its dataset: the rows, the response, the weights and the design matrix."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from lmdiag_steps.data.columns import Column, Dataset, Factor, Numbers
from lmdiag_steps.data.declaration import Declaration, declare
from lmdiag_steps.data.derived import value_of
from lmdiag_steps.data.expressions import Scope
from lmdiag_steps.data.values import Mask, Value, entries, missing, take, with_levels
from lmdiag_steps.errors import Mistake, collecting, raise_all, suggestion
from lmdiag_steps.language.nodes import Chain, Name, Node, children, deparse, names_in, quote_name
from lmdiag_steps.language.signatures import inner_variables
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.study.model import ModelSpec


def build_design(dataset: Dataset, spec: ModelSpec, *, among: Mask | None = None) -> "Design":
    """Raises all the mistakes that it can find at once, with keys relative to the model's block."""
    return Design(dataset, declare(dataset, spec, among))


class Design:
    """Vectors have one entry for each used row. They may be shared with the dataset, so never write to them."""

    def __init__(self, dataset: Dataset, declared: Declaration) -> None:
        self._dataset, self._declared, self._frame = dataset, declared, declared.frame
        self._layout, self._nodes = declared.layout, declared.formula.expansion.variables
        self.rows: Ints = declared.frame.rows
        self.n_rows = dataset.n_rows
        self.dropped_because: Factor = declared.frame.dropped_because
        self.formula: str = declared.formula.text
        self.response: str = next(iter(self._nodes))
        self.has_intercept: bool = declared.layout.has_intercept
        self.names: tuple[str, ...] = declared.layout.names
        self.terms: tuple[Term, ...] = declared.layout.terms
        self.variables = declared.layout.variables
        self.order: Ints | None = declared.order

    @cached_property
    def y(self) -> Floats:
        """The offset is not subtracted."""
        return self._numbers(self._nodes[self.response])

    @cached_property
    def offset(self) -> Floats | None:
        return _total([self._numbers(self._nodes[label]) for label in self._offsets])

    @cached_property
    def weights(self) -> Floats | None:
        return None if self._declared.weights is None else self._numbers(self._declared.weights)

    @cached_property
    def clusters(self) -> Ints | None:
        if self._declared.cluster is None:
            return None
        return np.unique(entries(self._frame.value(self._declared.cluster).column)[self.rows], return_inverse=True)[1]

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The dataset's columns behind the response, the terms and the offsets."""
        labels = [self.response, *self._parts, *self._offsets]
        return tuple(dict.fromkeys(name for label in labels for name in self._frame.sources(self._nodes[label])))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The variables to plot residuals against. A basis is represented by its arguments."""
        return tuple(dict.fromkeys(name for label in self._parts for name in self.predictors_in(label)))

    def predictors_in(self, part: str) -> list[str]:
        """Those that stand for one variable of the formula."""
        return [deparse(node) for node in inner_variables(self._nodes[part])]

    def matrix(self) -> Floats:
        """A fresh array in Fortran order, for the caller to overwrite."""
        return self._layout.matrix(self._values_of, len(self.rows))

    def column(self, position: int) -> Floats:
        return self._layout.column(position, self._values_of, len(self.rows))

    def variance_matrix(self) -> tuple[Floats, tuple[str, ...]]:
        """The design of the variance formula, or else of the model's terms, with an intercept first; and its names."""
        if self._declared.variance is None:
            layout, nodes = self._layout.with_intercept(), self._nodes
        else:
            layout, nodes = self._declared.variance
        return layout.matrix(lambda label: self._frame.column(nodes[label]), len(self.rows)), layout.names

    def variable(self, name: str) -> Column:
        """A variable of the formula, such as `log(dose)`, or any column of the dataset. A basis gives its argument."""
        if name in self._frame.scope.names and name != self.response and name not in self._layout.variables:
            return self._frame.restrict(value_of(Name(name), self._dataset.column(name)).column)
        return self._frame.column(self._node(name))

    def label(self, name: str, declared: Mapping[str, str]) -> str:
        """For an axis: the name, with the `declared` labels, or else the file's, in place of its columns."""
        with suppress(Mistake):  # a coefficient's name need not be an expression
            if self._frame.sources(node := self._node(name)) == names_in(node):
                return deparse(node, lambda column: declared.get(column, self._dataset.label(column)))
        return name

    def find_terms(self, names: Iterable[str]) -> tuple[Term, ...]:
        """The terms that are meant by labels, names of coefficients, or columns that appear only in functions."""
        found: list[Term] = []
        mistakes: list[Mistake] = []
        for name in names:
            with collecting(mistakes):
                found += self._terms_called(name)
        raise_all(mistakes)
        return tuple(dict.fromkeys(found))

    def require_errors_of(self, spec: ModelSpec) -> None:
        """Raises if these rows cannot give the standard errors that `inference` names."""
        if spec.inference == "cluster" and self.clusters is not None and not self.clusters.any():
            cause = f"Every row used has the same {spec.cluster}, and cluster-robust errors need several clusters."
            raise Mistake(cause, ("cluster",))

    def matrix_at(self, values: Mapping[str, Column]) -> tuple[Floats, Floats | None]:
        """The design's rows and the offset at new values of the predictors' source columns, as predict() forms them.

        A column with a single value holds for every row. A row with a missing value is NaN.
        """
        n = max((len(entries(column)) for column in values.values()), default=1)

        def source(name: str) -> Column:
            new, known = values[name], self._types[name]
            if isinstance(new, Factor) and isinstance(known, Factor):
                new = replace(known, codes=with_levels(new, known.levels).codes)
            elif isinstance(new, Numbers) and isinstance(known, Numbers):
                new = replace(known, values=new.values)
            return new if len(entries(new)) == n else take(new, np.zeros(n, np.intp))

        scope = Scope(self._frame.scope.names, source, n, self._frame.scope.learnt)
        unknown = np.zeros(n, bool)

        def values_of(label: str) -> Column:
            column = scope.variable(self._nodes[label]).column
            if isinstance(column, Factor):
                column = with_levels(column, self._layout.variables[label].levels)
            unknown[missing(column)] = True
            return column

        matrix = self._layout.matrix(values_of, n)
        matrix[unknown] = np.nan
        return matrix, _total([scope.variable(self._nodes[label]).numbers() for label in self._offsets])

    @property
    def _offsets(self) -> tuple[str, ...]:
        return self._declared.formula.expansion.offsets

    @cached_property
    def _parts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for term in self.terms for label in term.parts))

    @cached_property
    def _types(self) -> dict[str, Column]:
        """The source columns without their rows."""
        return {name: take(self._dataset.column(name), np.empty(0, np.intp)) for name in self.sources}

    def _node(self, name: str) -> Node:
        return self._nodes.get(name) or self._frame.scope.parse(name)

    def _values_of(self, label: str) -> Column:
        return self._frame.column(self._nodes[label])

    def _numbers(self, node: Node) -> Floats:
        return Value(node, self._frame.column(node)).numbers()

    def _terms_called(self, name: str) -> list[Term]:
        parts, column = {quote_name(name)}, name
        with suppress(Mistake):
            node = self._node(name)
            parts = {deparse(part) for part in _interacting(node)}
            column = node.name if isinstance(node, Name) else name
        position = self.names.index(name) if name in self.names else -1
        found = (
            [term for term in self.terms if set(term.parts) == parts]
            or [term for term in self.terms if position in term.columns]
            or [term for term in self.terms if term.sources == (column,)]
            or [term for term in self.terms if column in term.sources]
        )
        if not found:
            is_list = "," in name and "(" not in name
            hint = f" For several, write [{name}]." if is_list else suggestion(name, (term.name for term in self.terms))
            raise Mistake(f"The formula has no term '{name}'.{hint}")
        return found


def _interacting(node: Node) -> list[Node]:
    is_interaction = isinstance(node, Chain) and node.rest[0][0] == ":"
    return children(node) if is_interaction else [node]


def _total(offsets: list[Floats]) -> Floats | None:
    return sum(offsets[1:], offsets[0]) if offsets else None
