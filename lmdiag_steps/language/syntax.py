"""Parses R's expression syntax, with R's precedence. The text is data: nothing here or later runs it as code."""

import math
from functools import lru_cache

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import (
    CONSTANTS,
    Call,
    Chain,
    Constant,
    Group,
    Name,
    Node,
    Number,
    Text,
    Unary,
    deparse,
    names_in,
    quote_name,
    quote_text,
    walk,
)
from lmdiag_steps.language.signatures import SWITCHES, bind, check_function
from lmdiag_steps.language.tokens import Token, tokenize, unexpected

__all__ = ["Node", "deparse", "names_in", "parse_expression", "parse_sides", "quote_name", "quote_text"]

_LOOSEST_FIRST = ("|", "&", "not", "== != < <= > >=", "+ -", "* /", "%in% %% %/%", ":", "sign", "^")
_PRECEDENCE = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators.split()}
_PREFIX = {"!": _PRECEDENCE["not"], "-": _PRECEDENCE["sign"], "+": _PRECEDENCE["sign"]}
_HINTS = {
    **dict.fromkeys(("and", "AND"), "Write & for 'and'."),
    **dict.fromkeys(("or", "OR"), "Write | for 'or'."),
    **dict.fromkeys(("not", "NOT"), "Write ! for 'not', as in !(x %in% c(1, 2))."),
    **dict.fromkeys(("in", "IN"), "Write x %in% c(1, 2)."),
    "is": "Write == to compare, or is.na(x).",
    "if": "Write ifelse(test, yes, no).",
    "=": "Write == to compare. In a formula, ~ follows the response.",
    "~": "Only a formula has a ~, and only one. Write ! for 'not'.",
    ")": "A value or an opening bracket is missing.",
    ",": "Join terms with +, write a list as c(1, 2), and write decimals with a point.",
}
_TOO_DEEP = f"This is nested more than {limits.EXPRESSION_DEPTH} levels deep. Move a part of it to derive."


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Node:
    parser = _Parser(text)
    node = parser.side()
    parser.finish()
    return node


def parse_sides(text: str) -> tuple[Node | None, Node]:
    """What stands before and after the `~` of a formula."""
    parser = _Parser(text)
    if not any(token[:2] == ("symbol", "~") for token in parser.tokens):
        raise Mistake("A formula needs a ~ between the response and the terms, as in y ~ x + z.")
    left = None if parser.at("~") else parser.side()
    if not parser.skip("~"):
        raise parser.confusion()
    right = parser.side()
    parser.finish()
    return left, right


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def at(self, symbol: str, ahead: int = 0) -> bool:
        return self.tokens[self.position + ahead][:2] == ("symbol", symbol)

    def skip(self, symbol: str) -> bool:
        found = self.at(symbol)
        self.position += found
        return found

    def finish(self) -> None:
        if self.next.kind != "end":
            raise self.confusion()

    def close(self) -> None:
        if not self.skip(")"):
            raise self.confusion("A bracket is never closed.")

    def confusion(self, at_end: str = "") -> Mistake:
        token, previous = self.next, self.tokens[self.position - 1]
        if token.kind == "end":
            return unexpected(self.text, token, at_end)
        if hint := _HINTS.get(token.value) or (previous.value.lower() == "not" and _HINTS["not"]):
            return unexpected(self.text, token, hint)
        if token.kind == "symbol" and token.value not in "(!":
            return unexpected(self.text, token, "A value is missing before it.")
        return unexpected(self.text, token, "An operator is missing, or a name with spaces needs backticks.")

    def side(self) -> Node:
        node = self.expression(0, 0)
        if any(depth > limits.EXPRESSION_DEPTH for _, depth in walk(node)):
            raise Mistake(_TOO_DEEP)
        return node

    def level(self) -> int:
        return _PRECEDENCE.get(self.next.value, -1) if self.next.kind == "symbol" else -1

    def expression(self, loosest: int, depth: int) -> Node:
        if depth > limits.EXPRESSION_DEPTH:
            raise Mistake(_TOO_DEEP)
        node = self.operand(depth + 1)
        while (level := self.level()) >= loosest:
            rest: list[tuple[str, Node]] = []
            while self.level() == level:
                if rest and level == _PRECEDENCE["=="]:
                    raise unexpected(self.text, self.next, "Join two comparisons with &, as in 1 < x & x < 5.")
                operator = self.take().value
                # Only ^ groups from the right.
                rest.append((operator, self.expression(level + (operator != "^"), depth + 1)))
            node = Chain(node, tuple(rest))
        return node

    def operand(self, depth: int) -> Node:
        kind, value, _ = self.next
        if kind == "end" or (kind == "symbol" and value != "(" and value not in _PREFIX):
            raise self.confusion()
        token = self.take()
        if kind == "number":
            number = float(value.removesuffix("L"))
            return Constant("Inf") if math.isinf(number) else Number(number)
        if kind == "text":
            return Text(value)
        if kind == "symbol" and value == "(":
            inner = self.expression(0, depth)
            self.close()
            return Group(inner)
        if kind == "symbol":
            return Unary(value, self.expression(_PREFIX[value], depth))
        if not value:
            raise unexpected(self.text, token, "There is no name between the backticks.")
        if self.skip("("):
            return self.call(value, depth)
        return Constant(value) if kind == "word" and value in CONSTANTS else Name(value)

    def call(self, function: str, depth: int) -> Call:
        check_function(function)
        arguments: list[tuple[str | None, Node]] = []
        while not self.at(")") and (not arguments or self.skip(",")):
            key = None
            if self.next.kind == "word" and self.at("=", ahead=1):
                key = self.take().value
                self.take()
            value = self.expression(0, depth)
            # `raw = T` means TRUE even in a dataset that has a column T.
            if key in SWITCHES and isinstance(value, Name) and value.name in ("T", "F"):
                value = Constant(value.name)
            arguments.append((key, value))
        self.close()
        call = Call(function, tuple(arguments))
        bind(call)
        return call
