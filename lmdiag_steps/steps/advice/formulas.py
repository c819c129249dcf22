"""The text of changed formulas."""

from collections.abc import Iterable, Sequence
from math import floor, log10

from lmdiag_steps.data.design import Design
from lmdiag_steps.language.formula import parse_formula
from lmdiag_steps.language.nodes import format_number
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.terms import Term


def swap_terms(design: Design, old: Sequence[Term], new: Iterable[str] = ()) -> str:
    """Written out term by term, with `new` in the place of the first of `old`."""
    names = [name for term in design.terms for name in (new if term == old[0] else [] if term in old else [term.name])]
    right = " + ".join([*names, *parse_formula(design.formula).expansion.offsets]) or "1"
    return f"{design.response} ~ {right}{'' if design.has_intercept else ' - 1'}"


def rounded(value: float, digits: int = 2) -> str:
    return format_number(float(f"{value:.{digits}g}"))


def centred(variable: str, values: Floats) -> str:
    """`(x - 40)`: the variable less a round number near its mean, unless that is near 0."""
    mean, spread = float(values.mean()), float(values.std())
    if not 0 < spread < 4 * abs(mean):
        return variable
    centre = round(mean, -floor(log10(spread / 4)))
    return f"({variable} {'-' if centre > 0 else '+'} {format_number(abs(centre))})"
