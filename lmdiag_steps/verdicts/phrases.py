"""Numbers and lists as sentences word them. Nothing here imports numpy."""

from collections.abc import Sequence
from math import floor, isinf, isnan, log10

DASH = "–"
FEW_DF = 80
"""With fewer residual df, finding nothing says little."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def amount(value: float) -> str:
    if value >= 1e6:
        return "over a million"
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def percent(share: float) -> str:
    if share > 0.995:
        return "nearly all"
    return f"{share:.0%}" if share >= 0.02 else f"{max(share, 0.001):.1%}"


def number(value: float | None, digits: int = 3) -> str:
    """To `digits` significant figures, but with every digit before the decimal point."""
    if value is None or isnan(value):
        return DASH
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


def listed(items: Sequence[str], most: int = 8) -> str:
    """`a, b and c`, cut short past `most`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
