"""Numbers, statuses and lists, as people read them."""

from collections.abc import Sequence
from math import floor, isinf, isnan, log10
from urllib.parse import quote

from lmdiag_steps.report.sections import Cell, Styled

STATUS_WORDS = {
    "error": "error",
    "fail": "fail",
    "warn": "warn",
    "not_computable": "not computable",
    "pass": "pass",
    "info": "info",
}
"""Worst first."""
BADNESS = {status: len(STATUS_WORDS) - place for place, status in enumerate(STATUS_WORDS)}

_DASH = "–"


def number(value: float | None, digits: int = 3) -> str:
    """To `digits` significant figures, but with every digit before the decimal point."""
    if value is None or isnan(value):
        return _DASH
    size = abs(value)
    if isinstance(value, int) or not size:
        text = f"{size:,.0f}"
    elif isinf(value):
        text = "∞"
    elif 1e-4 <= size < 1e9:
        text = f"{size:,.{max(digits - 1 - floor(log10(size)), 0)}f}"
    else:
        text = f"{size:.{digits - 1}e}".replace("e-0", "e-").replace("e+0", "e").replace("+", "").replace("-", "−")
    return f"−{text}" if value < 0 else text


def p_text(value: float | None) -> str:
    if value is None or isnan(value):
        return _DASH
    # With two figures, 0.0496 and 0.0504 would read alike.
    return "<0.0001" if value < 1e-4 else f"{value:.{4 if value < 0.01 or 0.0495 <= value < 0.0505 else 3}f}"


def p_statement(value: float | None) -> str:
    text = p_text(value)
    return f"p < {text[1:]}" if text[0] == "<" else f"p = {text}"


def p_value(value: float | None) -> Styled:
    return Styled(p_text(value), "number")


def status(name: str) -> Styled:
    return Styled(STATUS_WORDS[name], f"status {name}")


def model_link(model: str, anchor: str = "") -> Styled:
    """From the study's page."""
    return Styled(model, "name", f"models/{quote(model)}/report.html{anchor}")


def styled(cell: Cell) -> Styled:
    if isinstance(cell, Styled):
        return cell
    if isinstance(cell, bool):
        return Styled("yes" if cell else "no")
    if isinstance(cell, str):
        return Styled(cell, "prose" if len(cell) > 48 else "")
    return Styled(number(cell), "number")


def listed(items: Sequence[str], most: int = 8) -> str:
    """`a, b and c`, cut short past `most`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
