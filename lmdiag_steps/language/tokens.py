"""Splits an expression into R's tokens, with hints for what other languages and word processors put there."""

import re
from typing import NamedTuple

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import NAME

_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+L|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?![\w.]))
    |(?P<word>{NAME.pattern})
    |(?P<backticked>`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<other><-|<>|=>|=<(?!-)|::|//|\w[\w.]*)
    |(?P<symbol>%in%|%%|%/%|\*\*|&&|\|\||[<>=!]=|[-+*/^:~<>=!&|(),])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_SYNONYMS = {"**": "^", "&&": "&", "||": "|"}
_ESCAPE = re.compile(r"\\(u[0-9a-cA-CefEF][0-9a-fA-F]{3}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'", "`": "`"}
_BACKTICKS = "Put backticks around a name that has spaces or symbols, or that starts with a digit or _."
_HINTS = {
    "<-": "For 'less than a negative number', put a space between < and -.",
    "<>": "Write != for 'not equal'.",
    "=>": "Write >=.",
    "=<": "Write <=.",
    "::": "Write the function without its package.",
    "//": "Write %/% for whole-number division.",
    "%": "The operators with % are %in%, %% and %/%. " + _BACKTICKS,
    "$": "Write the column's name alone, without its dataset.",
    "[": "Write a list as c(1, 2), and pick rows with subset.",
    "{": "A {placeholder} needs an entry under for_each.",
    "≥": "Write >=.",
    "≤": "Write <=.",
    "≠": "Write !=.",
    "×": "Write *.",
    **dict.fromkeys("\"'`", "This quote is never closed."),
    **dict.fromkeys("“”‘’„", 'Use straight quotes (").'),
    **dict.fromkeys("−–—", "Use the keyboard's minus sign (-)."),
    **dict.fromkeys("∼˜～", "Use the keyboard's tilde (~)."),
}


class Token(NamedTuple):
    kind: str
    value: str
    start: int


def tokenize(text: str) -> list[Token]:
    """The tokens, and a last one of kind `end`."""
    if len(text) > limits.EXPRESSION_LENGTH:
        raise Mistake(f"This has {len(text):,} characters; the limit is {limits.EXPRESSION_LENGTH:,}.")
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, value = str(match.lastgroup), match.group()
        if kind in ("other", "stray"):
            raise unexpected(text, Token(kind, value, match.start()), _HINTS.get(value, _BACKTICKS))
        if kind in ("text", "backticked"):
            tokens.append(Token(kind, _ESCAPE.sub(_unescape, value[1:-1]), match.start()))
        elif kind != "space":
            tokens.append(Token(kind, _SYNONYMS.get(value, value), match.start()))
    return [*tokens, Token("end", "", len(text))]


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1)
    if len(code) > 1:
        return chr(int(code[1:], 16))
    if code not in _ESCAPED:
        raise Mistake(f"\\{code} has no meaning inside quotes. Write \\\\ for a backslash.")
    return _ESCAPED[code]


def unexpected(text: str, token: Token, hint: str = _BACKTICKS) -> Mistake:
    before = " ".join(text[max(token.start - 30, 0) : token.start].split())
    place = f"after '{'...' if token.start > 30 else ''}{before}'" if before else "at the start"
    problem = "Something is missing" if token.kind == "end" else f"Cannot read {token.value[:30]!r}"
    return Mistake(f"{problem} {place}. {hint}".rstrip())
