"""Numbers, statuses and lists, as people read them."""

from math import isnan
from urllib.parse import quote

from lmdiag_steps.report.sections import Cell, Styled
from lmdiag_steps.verdicts.phrases import DASH, FEW_DF, number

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


def p_text(value: float | None) -> str:
    if value is None or isnan(value):
        return DASH
    # With two figures, 0.0496 and 0.0504 would read alike.
    return "<0.0001" if value < 1e-4 else f"{value:.{4 if value < 0.01 or 0.0495 <= value < 0.0505 else 3}f}"


def p_statement(value: float | None) -> str:
    if (text := p_text(value)) == DASH:
        return "no test"
    return f"p < {text[1:]}" if text[0] == "<" else f"p = {text}"


def p_value(value: float | None) -> Styled:
    return Styled(p_text(value), "number")


def status_word(name: str, df_residual: int | None) -> str:
    """Few rows cannot show that the assumptions hold."""
    return "not detected" if name == "pass" and (df_residual or 0) < FEW_DF else STATUS_WORDS[name]


def status(name: str, df_residual: int | None) -> Styled:
    return Styled(status_word(name, df_residual), f"status {name}")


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
