"""Evaluates an expression on the columns of a dataset, with R's meaning."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from lmdiag_steps.data import operators
from lmdiag_steps.data.arguments import Arguments, Learnt
from lmdiag_steps.data.columns import Column, Dataset, Definitions, Factor, Numbers
from lmdiag_steps.data.derived import value_of
from lmdiag_steps.data.functions import FUNCTIONS
from lmdiag_steps.data.values import Mask, Value, logical, raise_doubt
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.nodes import (
    NAME,
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    Text,
    Unary,
    brief,
    names_in,
    quote_name,
    quote_text,
)
from lmdiag_steps.language.signatures import bind
from lmdiag_steps.language.syntax import parse_expression

_TRUTHS = {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0, "NA": -1}
_NUMBERS = {"Inf": np.inf, "pi": np.pi}
_UNLESS_A_COLUMN = ("T", "F", "pi")
_SPELLINGS = {
    **dict.fromkeys(("True", "true"), "Write TRUE."),
    **dict.fromkeys(("False", "false"), "Write FALSE."),
    **dict.fromkeys(("None", "null", "nan", "np.nan"), "Write NA, and test for it with is.na(x)."),
    **dict.fromkeys(("inf", "np.inf"), "Write Inf."),
}


def evaluate_scalar(text: str, values: Mapping[str, float]) -> float:
    """A condition gives 1 or 0, and NA gives NaN."""

    def column(name: str) -> Column:
        if name not in values:
            raise Mistake(f"There is no value called '{name}' here.{suggestion(name, values)}")
        return Numbers(np.array([values[name]], float))

    return float(Scope(values, column, 1).single(parse_expression(text)).numbers()[0])


def rows_in_words(rows: Mask) -> str:
    count, first = np.count_nonzero(rows), rows.argmax() + 1
    return f"row {first}" if count == 1 else f"{count:,} rows, the first being row {first}"


@dataclass(frozen=True)
class Scope:
    """Where names get their values."""

    names: Collection[str]
    column: Callable[[str], Column]
    n_rows: int
    learnt: Learnt = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset) -> "Scope":
        return cls(dict.fromkeys(dataset.names), dataset.column, dataset.n_rows)

    def parse(self, text: str) -> Node:
        """A column's name needs no backticks when it stands alone."""
        return Name(text) if text in self.names else parse_expression(text)

    def variable(self, node: Node) -> Value:
        """One value for each row, perhaps a basis."""
        with np.errstate(all="ignore"):
            return self._value(node).for_rows(self.n_rows)

    def single(self, node: Node) -> Value:
        return self.variable(node).without_basis()

    def definitions(self, node: Node) -> Definitions:
        """Of the derived columns that may have passed an infinite or undefined value on to this expression."""
        found = (self.column(name).definitions or {} for name in names_in(node) if name in self.names)
        return {name: text for definitions in found for name, text in definitions.items()}

    def flaw_in_words(self, node: Node, rows: Mask) -> str:
        origins = ", and ".join(
            f"{quote_name(name)} is derived as {text}" for name, text in self.definitions(node).items()
        )
        message = f"{brief(node)} is infinite or undefined in {rows_in_words(rows)}{origins and '; '}{origins}. "
        if any(mark in brief(node) + origins for mark in "(/"):
            message += "The log of 0 or less, or a division by 0, is the usual cause. "
        if "log" in brief(node) + origins:
            message += "For counts, log1p() or sqrt() keeps the zeros. "
        return message + "Change the expression, or leave such rows out with subset."

    def _operand(self, node: Node) -> Value:
        return self._value(node).without_basis()

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self._named(node, name)
            case Number(number):
                return Value(node, Numbers(np.array([number])), constant=True)
            case Text(text):
                return Value(node, Factor(np.zeros(1, np.int32), (text,)), constant=True)
            case Constant(word):
                return _constant(node, word)
            case Group(inner):
                return self._value(inner)
            case Unary(operator, operand):
                return operators.unary(node, operator, self._operand(operand))
            case Chain(first, rest):
                value = self._operand(first)
                for operator, operand in rest:
                    if operator in ("==", "!="):
                        self._check_equality(value, operand)
                    value = operators.binary(node, operator, value, self._operand(operand))
                return value
            case Call(function, _):
                listed, named = bind(node)
                evaluated = {key: self._operand(argument) for key, argument in named.items()}
                return FUNCTIONS[function](Arguments(node, [self._operand(n) for n in listed], evaluated, self.learnt))

    def _named(self, node: Node, name: str) -> Value:
        if name not in self.names:
            if name in _UNLESS_A_COLUMN:
                return _constant(node, name)
            if name in _SPELLINGS:
                raise Mistake(f"There is no column '{name}'. {_SPELLINGS[name]}")
            for whole in self.names:
                if (start := NAME.match(whole)) and start.group() == name:
                    raise Mistake(f"There is no column '{name}'. Write {quote_name(whole)}, with its backticks.")
        column = self.column(name)
        if isinstance(column, Factor):
            raise_doubt(column)
        return value_of(node, column)

    def _check_equality(self, left: Value, right: Node) -> None:
        if isinstance(right, Constant) and right.word.startswith("N"):
            raise Mistake(f"A comparison with {right.word} is never true. Write is.na({left}) or !is.na({left}).")
        unknown = right.name if isinstance(right, Name) and right.name not in self.names else None
        if unknown and left.is_text and unknown in left.factor().levels:
            raise Mistake(f"There is no column '{unknown}'. Put the level in quotes: {quote_text(unknown)}.")


def _constant(node: Node, word: str) -> Value:
    if word == "NULL":
        raise Mistake("NULL is not a value. Write NA for a missing one.")
    if word in _TRUTHS:
        code = np.array([_TRUTHS[word]])
        return Value(node, logical(code == 1, code < 0), constant=True)
    return Value(node, Numbers(np.array([_NUMBERS.get(word, np.nan)])), constant=True)
