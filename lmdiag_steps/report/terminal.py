"""The verdicts, for a terminal or a log. Snakemake's own process prints them, so nothing here imports numpy."""

import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import rich.console
from rich.table import Table
from rich.text import Text

from lmdiag_steps.errors import Mistake
from lmdiag_steps.report.cells import STATUS_WORDS
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.verdicts.phrases import counted

_STYLES = {"error": "bold magenta", "fail": "bold red", "warn": "bold yellow", "pass": "green", "label": "bold"}
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_IN_ASCII = str.maketrans({"−": "-", "–": "-", "²": "^2", "³": "^3", "×": "x", "≥": ">=", "≤": "<=", "±": "+/-"})

Line = tuple[str | tuple[str, str], ...]
"""Cells: a text, or a text and its key in `_STYLES`."""


class Console(rich.console.Console):
    def on_broken_pipe(self) -> None:
        """Fall silent when the reader has gone, as `head` does. An exit in a job's thread would hang Snakemake."""
        with suppress(SystemExit):
            super().on_broken_pipe()


def print_outcome(study: Study, outcome: dict[str, Any]) -> bool:
    """Whether the run succeeded. `outcome` is the facts of the summarise step."""
    console, stderr = Console(highlight=False), Console(highlight=False, stderr=True)
    report = study.output / "report.html"
    if single := outcome["single"]:
        _print(console, _one_model(single))
        if not study.grids:
            report = study.output / "models" / single["name"] / "report.html"
    else:
        _print(console, [((word, status), name, headline) for name, status, word, headline in outcome["models"]])
        _print(console, [(_tally(outcome["counts"], len(outcome["models"])),)])
    _print(console, _labelled((f"Grid {name}", sentences) for name, sentences in outcome["grids"]))
    if gate := outcome["gate"]:
        _print(console, [(("Gate:", "fail" if gate["tripped"] else "pass"), gate["sentence"])])
        _print(console, [(f"  {model}", check, message) for model, check, message in gate["items"]])
    _print(console, [(f"Report: {report}",)])
    errors = [line for message, key in outcome["errors"] for line in study.describe(Mistake(message, tuple(key)))]
    if more := outcome["more_errors"]:
        errors.append(f"The report lists {counted(more, 'more error')}.")
    _print(stderr, [((line, "fail"),) for line in dict.fromkeys(errors)])
    return not errors and not (gate and gate["tripped"])


def answers_text(model: dict[str, Any]) -> str:
    """One model's answers as `print_outcome` shows them in a log."""
    text = io.StringIO()
    _print(Console(file=text, force_terminal=False, force_jupyter=False, color_system=None), _one_model(model))
    return text.getvalue().rstrip()


def _one_model(model: dict[str, Any]) -> list[Line]:
    headline = (model["word"], model["status"]), (f"{model['name']}: {model['headline']}", "label")
    return [headline, *_labelled(model["answers"])]


def _labelled(groups: Iterable[tuple[str, Sequence[str]]]) -> list[Line]:
    return [(("" if i else label, "label"), text) for label, sentences in groups for i, text in enumerate(sentences)]


def _tally(counts: dict[str, int], shown: int) -> str:
    total = sum(counts.values())
    by_status = ", ".join(f"{counts[status]:,} {word}" for status, word in STATUS_WORDS.items() if status in counts)
    return f"{counted(total, 'model')}: {by_status}." + (f" The worst {shown} are shown." if shown < total else "")


def _print(console: Console, lines: list[Line]) -> None:
    """In columns. Only a terminal has them wrapped, and a lone cell never is, so that a path can be copied."""
    if not lines:
        return
    rows = [[_text(console, cell) for cell in line] for line in lines]
    if console.is_terminal and len(rows[0]) > 1:
        table = Table.grid(padding=(0, 2))
        for _ in rows[0]:
            table.add_column(overflow="fold")
        for row in rows:
            table.add_row(*row)
        console.print(table)
        return
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        for cell, width in zip(row[:-1], widths, strict=False):
            cell.align("left", width)
        console.print(Text("  ").join(row), soft_wrap=True)


def _text(console: Console, cell: str | tuple[str, str]) -> Text:
    text, style = (cell, "") if isinstance(cell, str) else cell
    text = _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
    if not console.encoding.startswith("utf"):
        text = text.translate(_IN_ASCII)
    return Text(text.encode(console.encoding, "backslashreplace").decode(console.encoding), _STYLES.get(style, ""))
