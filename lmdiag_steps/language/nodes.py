"""The syntax tree of an expression, and its text as R would print it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal

NAME = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.]*")
CONSTANTS = frozenset({"TRUE", "FALSE", "NA", "NA_real_", "NA_integer_", "NA_character_", "NaN", "Inf", "NULL"})
_RESERVED = CONSTANTS | {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_UNSPACED = frozenset({"^", ":", "/", "%%", "%/%"})


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Constant:
    word: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Group:
    inner: "Node"


@dataclass(frozen=True)
class Unary:
    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, applied from the left. Being flat, a long sum needs no deep recursion."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[tuple[str | None, "Node"], ...]


Node = Number | Text | Constant | Name | Group | Unary | Chain | Call
DOT = Name(".")


def children(node: Node) -> list[Node]:
    match node:
        case Group(child) | Unary(_, child):
            return [child]
        case Chain(first, rest):
            return [first, *(operand for _, operand in rest)]
        case Call(_, arguments):
            return [argument for _, argument in arguments]
    return []


def walk(node: Node) -> Iterator[tuple[Node, int]]:
    """Every node with its depth, in reading order."""
    waiting = [(node, 0)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        waiting.extend((child, depth + 1) for child in reversed(children(node)))


def names_in(node: Node) -> tuple[str, ...]:
    """The distinct names, in reading order. `T`, `F` and `pi` count, since a column may have such a name."""
    if isinstance(node, Name):
        return (node.name,)
    return tuple(dict.fromkeys(part.name for part, _ in walk(node) if isinstance(part, Name)))


def quote_name(name: str) -> str:
    return name if NAME.fullmatch(name) and name not in _RESERVED else _quote(name, "`")


def quote_text(text: str) -> str:
    return _quote(text, '"')


def _quote(text: str, mark: str) -> str:
    for plain, escaped in (("\\", "\\"), (mark, mark), ("\n", "n"), ("\t", "t"), ("\r", "r")):
        text = text.replace(plain, "\\" + escaped)
    return mark + text + mark


def format_number(value: float) -> str:
    """The shorter of fixed and scientific notation, as R chooses: 10000, but 1e+05."""
    exact = Decimal(repr(value + 0.0)).normalize()
    if not exact.is_finite():
        return "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{exact:e}".split("e")
    return min(f"{exact:f}", f"{mantissa}e{int(exponent):+03d}", key=len)


def deparse(node: Node, show_name: Callable[[str], str] = quote_name) -> str:
    match node:
        case Name(name):
            return show_name(name)
        case Number(value):
            return format_number(value)
        case Text(text):
            return quote_text(text)
        case Constant(word):
            return word
        case Group(inner):
            return f"({deparse(inner, show_name)})"
        case Unary(operator, operand):
            return operator + deparse(operand, show_name)
        case Chain(first, rest):
            tail = ((op if op in _UNSPACED else f" {op} ") + deparse(operand, show_name) for op, operand in rest)
            return deparse(first, show_name) + "".join(tail)
        case Call(function, arguments):
            shown = ((f"{quote_name(key)} = " if key else "") + deparse(value, show_name) for key, value in arguments)
            return f"{function}({', '.join(shown)})"


def brief(node: Node) -> str:
    """The text for a message."""
    text = deparse(node)
    return text if len(text) <= 80 else text[:77] + "..."
