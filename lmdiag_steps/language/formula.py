"""Model formulas: parsing, the meaning of `.`, and edits that give the text of a related formula."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.language.nodes import DOT, Chain, Group, Name, Node, Number, Unary, brief, deparse, names_in
from lmdiag_steps.language.syntax import parse_expression, parse_sides
from lmdiag_steps.language.term_algebra import Expansion, expand


@dataclass(frozen=True)
class Formula:
    response: Node | None
    right: Node

    @cached_property
    def text(self) -> str:
        return ("" if self.response is None else deparse(self.response) + " ") + "~ " + deparse(self.right)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names it holds, those of the response first. A `.` is not among them."""
        return tuple(name for name in dict.fromkeys(self._response_names + self._right_names) if name != ".")

    @property
    def has_dot(self) -> bool:
        return "." in self._right_names

    @cached_property
    def expansion(self) -> Expansion:
        """The terms. Call `with_columns` first if there may be a `.`."""
        return expand(self.response, self.right)

    def with_columns(self, columns: Iterable[str]) -> "Formula":
        """With `.` written out as those of `columns` that the response does not use."""
        if not self.has_dot:
            return self
        others = [Name(name) for name in columns if name not in self._response_names]
        if not others:
            raise Mistake("The . stands for no column: the dataset has only the response and the id.")
        return Formula(self.response, _substitute(self.right, DOT, _sum(others)))

    @cached_property
    def _response_names(self) -> tuple[str, ...]:
        return () if self.response is None else names_in(self.response)

    @cached_property
    def _right_names(self) -> tuple[str, ...]:
        return names_in(self.right)


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Finds every mistake that shows without the data. The response is None in a one-sided formula."""
    formula = Formula(*parse_sides(text))
    checked = formula.with_columns(["<a column>", "<another>"])
    for node in checked.expansion.variables.values():
        if "." in names_in(node):
            raise Mistake(f"In {brief(node)}: a . stands for the other columns only as a term, as in y ~ . - x.")
    return formula


def add_terms(formula: str, terms: Iterable[str]) -> str:
    parsed = parse_formula(formula)
    added = [parse_expression(term) for term in terms]
    kept = [] if added and parsed.right == Number(1) else [parsed.right]
    return Formula(parsed.response, _sum(kept + added)).text


def replace_variable(formula: str, old: str, new: str) -> str:
    """Swap a variable, in interactions too, for another or for a sum. Functions of it, such as `I(old^2)`, stay."""
    parsed, variable = parse_formula(formula), parse_expression(old)
    present = dict.fromkeys(part for term in parsed.expansion.terms for part in term)
    if deparse(variable) not in present:
        raise Mistake(f"The formula has no variable {brief(variable)}.{suggestion(old, present)}")
    return Formula(parsed.response, _substitute(parsed.right, variable, parse_expression(new))).text


def replace_response(formula: str, response: str) -> str:
    return Formula(parse_expression(response), parse_formula(formula).right).text


def narrow_dot(formula: str, columns: Iterable[str]) -> str:
    """With a `.` that does not stand for these columns."""
    parsed = parse_formula(formula)
    if not parsed.has_dot:
        return formula
    rest = Chain(DOT, tuple(("-", Name(column)) for column in columns))
    return Formula(parsed.response, rest if parsed.right == DOT else _substitute(parsed.right, DOT, rest)).text


def _sum(nodes: Iterable[Node]) -> Node:
    first, *others = nodes
    rest = tuple(("+", _bracketed(node, added=True)) for node in others)
    return Chain(first, rest) if rest else first


def _bracketed(node: Node, added: bool) -> Node:
    """In brackets, if its text would otherwise mingle with its neighbours'."""
    if not isinstance(node, Chain | Unary):
        return node
    return node if added and isinstance(node, Chain) and all(op != "-" for op, _ in node.rest) else Group(node)


def _substitute(node: Node, old: Node, new: Node, added: bool = True) -> Node:
    if node == old:
        return _bracketed(new, added)
    match node:
        case Group(inner):
            return Group(_substitute(inner, old, new))
        case Unary(operator, operand):
            return Unary(operator, _substitute(operand, old, new, added=False))
        case Chain(first, rest):
            head = _substitute(first, old, new, added=rest[0][0] in ("+", "-"))
            return Chain(head, tuple((op, _substitute(operand, old, new, added=op == "+")) for op, operand in rest))
    return node
