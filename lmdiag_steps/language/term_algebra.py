"""Expands the right side of a formula into terms (Wilkinson and Rogers, 1973, Applied Statistics 22, 392-399)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import or_

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import Call, Chain, Group, Name, Node, Number, Text, Unary, brief, deparse, walk

FORMULA_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})

# While terms are combined, each is an integer with one bit for each of its variables.
_Terms = list[int]


@dataclass(frozen=True)
class Expansion:
    variables: dict[str, Node]
    """By label, in order of appearance: the response, the offsets and subtracted variables too."""
    terms: tuple[tuple[str, ...], ...]
    """The variables of each term. Terms of fewer variables come first."""
    offsets: tuple[str, ...]
    has_intercept: bool


def expand(response: Node | None, right: Node) -> Expansion:
    """A `.` must have been replaced by its columns."""
    algebra = _Algebra()
    response_bit = 0 if response is None else algebra.variable(response)
    terms = sorted(algebra.terms(right, adding=True), key=int.bit_count)
    labels = list(algebra.variables)
    if any(term & response_bit for term in terms):
        raise Mistake(f"{labels[0]} is both the response and a predictor. Take it out of the right side.")
    offsets = [label for label, node in algebra.variables.items() if _is_offset(node)]
    parts = [tuple(labels[position] for position in _positions(term)) for term in terms]
    for label, node in algebra.variables.items():
        misplaced = any(depth and _is_offset(part) for part, depth in walk(node))
        if misplaced or (label in offsets and [term for term in parts if label in term] != [(label,)]):
            raise Mistake(f"In {brief(node)}: an offset must be added on its own, as in y ~ x + offset(z).")
    kept = tuple(term for term in parts if term[0] not in offsets)
    return Expansion(algebra.variables, kept, tuple(offsets), algebra.has_intercept)


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _positions(term: int) -> Iterator[int]:
    while term:
        lowest = term & -term
        yield lowest.bit_length() - 1
        term ^= lowest


def _too_many() -> Mistake:
    return Mistake(
        f"The formula expands to more than {limits.DESIGN_COLUMNS:,} terms, the limit on design columns. "
        "Use fewer variables or interactions."
    )


def _distinct(terms: Iterable[int]) -> _Terms:
    found: dict[int, None] = {}
    for term in terms:
        found[term] = None
        if len(found) > limits.DESIGN_COLUMNS:
            raise _too_many()
    return list(found)


def _products(left: _Terms, right: _Terms) -> Iterator[int]:
    return (a | b for a in left for b in right)


class _Algebra:
    def __init__(self) -> None:
        self.variables: dict[str, Node] = {}
        self.bits: dict[str, int] = {}
        self.has_intercept = True
        self.products_left = 400 * limits.DESIGN_COLUMNS

    def variable(self, node: Node) -> int:
        label = deparse(node)
        self.variables.setdefault(label, node)
        return self.bits.setdefault(label, 1 << len(self.bits))

    def terms(self, node: Node, adding: bool) -> _Terms:
        match node:
            case Number(value) if value in (0, 1):
                self.has_intercept = adding == (value == 1)
                return []
            case Name() | Call():
                return [self.variable(node)]
            case Group(inner) | Unary("+", inner):
                return self.terms(inner, adding)
            case Unary("-", operand):
                self.terms(operand, not adding)
                return []
            case Chain(first, (("^", exponent),)):
                return self.power(node, self.terms(first, adding), exponent)
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                return self.sum((("+", first), *rest), adding)
            case Chain(_, rest) if all(operator in FORMULA_OPERATORS for operator, _ in rest):
                return self.product(node, adding)
            case Chain(_, (("|", _), *_)):
                raise Mistake(
                    f"{brief(node)}: random effects and | are not supported. Add the group as a factor, or name it "
                    "under cluster. A condition goes inside I()."
                )
            case Chain() | Unary():
                raise Mistake(f"A condition or arithmetic in a formula goes inside I(), as in I({brief(node)}).")
            case Text(text):
                raise Mistake(f"{brief(node)} is text. Write a column's name as {brief(Name(text))}.")
        raise Mistake(f"{brief(node)} is not a term. Arithmetic goes inside I(), as in I(x + 2).")

    def sum(self, operands: Iterable[tuple[str, Node]], adding: bool) -> _Terms:
        found: dict[int, None] = {}
        for operator, operand in operands:
            for term in self.terms(operand, adding == (operator == "+")):
                if operator == "+":
                    found[term] = None
                else:
                    found.pop(term, None)
            if len(found) > limits.DESIGN_COLUMNS:
                raise _too_many()
        return list(found)

    def product(self, node: Chain, adding: bool) -> _Terms:
        left = self.multiplier(node, node.first, adding)
        for operator, operand in node.rest:
            right = self.multiplier(node, operand, adding)
            self.spend(len(left) * len(right))
            if operator == ":":
                left = _distinct(_products(left, right))
            elif operator == "*":
                left = _distinct(chain(left, right, _products(left, right)))
            elif operator == "/":
                left = _distinct(chain(left, _products([reduce(or_, left)], right)))
            else:
                left = _distinct(_products(left, [reduce(or_, right)]))
        return left

    def multiplier(self, product: Chain, operand: Node, adding: bool) -> _Terms:
        if isinstance(operand, Number) or not (terms := self.terms(operand, adding)):
            raise Mistake(f"In a formula, {brief(product)} is not arithmetic. Write I({brief(product)}).")
        return terms

    def power(self, node: Node, base: _Terms, exponent: Node) -> _Terms:
        if len(base) < 2:
            raise Mistake(
                f"In a formula, {brief(node)} is not a power: R would silently ignore the exponent. "
                f"Write I({brief(node)})."
            )
        if not isinstance(exponent, Number) or exponent.value < 1 or exponent.value % 1:
            raise Mistake(f"In {brief(node)}, ^ needs a whole number. For arithmetic, write I({brief(node)}).")
        terms = base
        for _ in range(min(int(exponent.value), len(base)) - 1):
            self.spend(len(base) * len(terms))
            terms = _distinct(_products(base, terms))
        return terms

    def spend(self, products: int) -> None:
        """Products that repeat each other never reach the limit on terms, but they take time."""
        self.products_left -= products
        if self.products_left < 0:
            raise _too_many()
