"""Checks a model's formula, subset, weights, order and clusters against its dataset."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from lmdiag_steps.data.columns import Dataset, Factor, Numbers
from lmdiag_steps.data.contrasts import MOST_ORDERED_LEVELS
from lmdiag_steps.data.derived import value_of
from lmdiag_steps.data.expressions import rows_in_words
from lmdiag_steps.data.model_frame import ModelFrame
from lmdiag_steps.data.model_matrix import Layout, Variable
from lmdiag_steps.data.ordering import sort_keys
from lmdiag_steps.data.values import Basis, Mask, raise_doubt
from lmdiag_steps.errors import Key, Mistake, collecting, raise_all, under
from lmdiag_steps.language.formula import Formula, add_terms, parse_formula
from lmdiag_steps.language.nodes import Call, Name, Node, Number, brief, names_in, quote_name, quote_text
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.study.model import ModelSpec, VarianceModel

_FORMULA, _VARIANCE = ("formula",), ("wls", "formula")
_VECTORS_BESIDE_THE_DESIGN = 8
_SURELY_FITS = 1 << 27


@dataclass(frozen=True)
class Declaration:
    frame: ModelFrame
    formula: Formula
    layout: Layout
    variance: tuple[Layout, dict[str, Node]] | None
    weights: Node | None
    cluster: Node | None
    order: Ints | None


def declare(dataset: Dataset, spec: ModelSpec, among: Mask | None) -> Declaration:
    checker = _Checker(dataset)
    frame = checker.frame
    if spec.subset is not None:
        with checker.at("subset"):
            checker.subset(spec.subset)
    if among is not None:
        frame.drop(~among, "excluded")
    formula = checker.formula(spec.formula, _FORMULA)
    variance = None
    if isinstance(spec.wls, VarianceModel):
        variance = checker.formula(spec.wls.formula, _VARIANCE, formula)
    order_by, cluster = checker.column("order_by", spec.order_by), checker.column("cluster", spec.cluster)
    weights = checker.column("weights", spec.weights)
    if weights is not None:
        with checker.at("weights"):
            checker.weights(weights)
    # Without its subset, the model would be blamed for rows that it was never meant to use.
    if checker.blames("subset"):
        checker.stop_on_mistakes()
    checker.found += frame.settle_rows()
    if not frame.rows.size:
        checker.stop_on_mistakes()
    layout = checker.layout(formula, _FORMULA, formula.expansion.has_intercept) if formula else None
    variance_layout = checker.layout(variance, _VARIANCE, has_intercept=True) if variance else None
    order = None
    if order_by is not None and not checker.blames("order_by"):
        with checker.at("order_by"):
            order = np.argsort(sort_keys(brief(order_by), frame.column(order_by)), kind="stable")
    checker.stop_on_mistakes()
    assert formula is not None and layout is not None
    of_variance = (variance_layout, variance.expansion.variables) if variance and variance_layout else None
    return Declaration(frame, formula, layout, of_variance, weights, cluster, order)


class _Checker:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.frame = dataset, ModelFrame(dataset)
        self.found: list[Mistake] = []
        self.readable: set[Node] = set()
        self.factors: set[Node] = set()

    @contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        with collecting(self.found), under(*key):
            yield

    def blames(self, key: str) -> bool:
        return any(mistake.key == (key,) for mistake in self.found)

    def stop_on_mistakes(self) -> None:
        raise_all(list({(mistake.key, mistake.message): mistake for mistake in self.found}.values()))

    def subset(self, text: str) -> None:
        node = self.frame.scope.parse(text)
        if re.fullmatch(r"[-c(),:\d\s]+", text) and not self.frame.sources(node):
            instead = f"{quote_name(self.dataset.id)} != ..." if self.dataset.id else "age > 20"
            raise Mistake(f"The subset must be a condition on columns, such as {instead}. Row numbers are not read.")
        value = self.frame.scope.single(node)
        if not (isinstance(value.column, Factor) and value.column.logical):
            example = quote_text(value.factor().levels[0]) if value.is_text and value.factor().levels else 1
            raise Mistake(f"The subset must be a condition, such as {value} == {example}.")
        if not (inside := value.column.codes == 1).any():
            raise Mistake(f"No row meets the condition {value}.")
        self.frame.drop(~inside, "not in subset")

    def column(self, key: str, text: str | None) -> Node | None:
        if text is None:
            return None
        with self.at(key):
            try:
                node = self.frame.scope.parse(text)
            except Mistake:
                if key == "weights":
                    raise
                node = Name(text)  # most likely a misspelt name with spaces, for which the nearest is suggested
            value = self.frame.require(node, (key,)).without_basis()
            if key == "order_by":
                raise_doubt(value.column)
            return node
        return None

    def weights(self, node: Node) -> None:
        weights = self.frame.value(node).numbers()
        self.frame.drop(weights == 0, "zero weight")
        if (negative := (weights < 0) & self.frame.used).any():
            message = f"{brief(node)} is negative in {rows_in_words(negative)}."
            self.found.append(Mistake(f"{message} Weights are precisions, such as 1 / se^2.", ("weights",)))

    def formula(self, text: str, key: Key, model: Formula | None = None) -> Formula | None:
        with self.at(*key):
            formula = parse_formula(text)
            if key == _FORMULA and formula.response is None:
                raise Mistake("The formula needs a response before the ~, as in y ~ x.")
            if key == _VARIANCE and formula.response is not None:
                raise Mistake("The variance formula has nothing before the ~, as in ~ age + dose.")
            outcome = self.frame.sources(model.response) if model and model.response else ()
            formula = formula.with_columns(n for n in self.dataset.names if n != self.dataset.id and n not in outcome)
            expansion = formula.expansion
            if key == _VARIANCE and expansion.offsets:
                raise Mistake("The variance formula cannot have an offset. Declare known precisions under weights.")
            if not expansion.terms and not expansion.has_intercept and key == _FORMULA:
                shifted = add_terms(Formula(formula.response, Number(1)).text, expansion.offsets)
                raise Mistake(
                    f"The formula has nothing to estimate. Write {shifted}: the residuals are the same but for "
                    "their mean, which the intercept tests."
                )
            in_use = {label for term in expansion.terms for label in term}.union(expansion.offsets)
            for label, node in expansion.variables.items():
                with self.at(*key):
                    self.variable(node, key, node is formula.response, label in in_use)
            return formula
        return None

    def variable(self, node: Node, key: Key, is_response: bool, in_use: bool) -> None:
        if not is_response and not in_use:  # as in R, a subtracted variable must still be present in a row
            for name in names_in(node):
                self.frame.drop(value_of(node, self.dataset.column(name)).absent, f"missing {name}")
            return
        if not self.frame.sources(node):
            for name in names_in(node):
                self.dataset.column(name)
            raise Mistake(f"{brief(node)} uses no column. A column's name takes backticks, not quotes.")
        value = self.frame.require(node, key)
        if is_response and value.without_basis().is_text:
            example = quote_text(value.factor().levels[-1]) if value.factor().levels else '"yes"'
            raise Mistake(
                f"The response {value} holds text or categories, and a linear model needs numbers. "
                f"For the share of one level, write I({value} == {example})."
            )
        if isinstance(value.column, Numbers):
            value.numbers()
        else:
            self.factors.add(node)
        self.readable.add(node)

    def layout(self, formula: Formula, key: Key, has_intercept: bool) -> Layout | None:
        expansion, variables = formula.expansion, {}
        labels = dict.fromkeys(label for term in expansion.terms for label in term)
        for label in labels:
            if (node := expansion.variables[label]) in self.readable:
                with self.at(*key):
                    variables[label] = self.described(label, node)
        if len(variables) == len(labels):
            with self.at(*key):
                layout = Layout(expansion.terms, variables, has_intercept)
                _check_memory(len(self.frame.rows), len(layout.names))
                return layout
        return None

    def described(self, label: str, node: Node) -> Variable:
        sources = self.frame.sources(node)
        if node not in self.factors or not isinstance(factor := self.frame.column(node), Factor):
            learnt = self.frame.scope.learnt.get(node) if isinstance(node, Call) else None
            return Variable(label, sources, basis=learnt if isinstance(learnt, Basis) else None)
        if len(factor.levels) == 1:
            raise Mistake(
                f"{brief(node)} has only the level {quote_text(factor.levels[0])} in the rows used, so it has no "
                "effect to estimate. Take it out of the formula, or widen the subset."
            )
        if factor.ordered and len(factor.levels) > MOST_ORDERED_LEVELS:
            raise Mistake(
                f"{brief(node)} has {len(factor.levels):,} ordered levels; polynomial contrasts allow "
                f"{MOST_ORDERED_LEVELS}. Declare it under factors, or use it as a number."
            )
        return Variable(label, sources, factor.levels, factor.ordered)


def _check_memory(n_rows: int, n_columns: int) -> None:
    if (needed := 8 * n_rows * (n_columns + _VECTORS_BESIDE_THE_DESIGN)) <= _SURELY_FITS:
        return
    from lmdiag_steps.machine import installed_memory

    if needed > (installed := installed_memory()):
        raise Mistake(
            f"A design of {n_rows:,} rows and {n_columns:,} columns needs {needed / 1e9:,.1f} GB of memory, and this "
            f"machine has {installed / 1e9:,.1f} GB. Use fewer terms or levels, or a subset."
        )
