"""Markdown that fits a pull-request comment, and summary.md."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lmdiag_steps.report.cells import BADNESS, STATUS_WORDS, status_word
from lmdiag_steps.report.gate import GateOutcome, Rows, findings
from lmdiag_steps.verdicts.phrases import counted

COMMENT_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""

_MOST_ROWS = 50
_MOST_CHARACTERS = 400  # in a cell

# An underscore inside a word, and a < or > between spaces, mean nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]|~$&]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])")
# A forge finds mentions, references, emoji and links after it has undone escapes. It leaves only code alone.
_LIVE = re.compile(r"@|[#!]\d|://|www\.|:[\w+-]+:", re.IGNORECASE)


class Section(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def as_text(text: str) -> str:
    """Shows as it is written, on one line, in a table cell too."""
    words = "".join(c if c.isprintable() else " " for c in text[: _MOST_CHARACTERS + 1]).split()
    if len(text) > _MOST_CHARACTERS and len(words) > 1 and not text[_MOST_CHARACTERS].isspace():
        words.pop()  # half a number would read as another number
    shown = " ".join(_code(w) if _LIVE.search(w) else _MARKUP.sub(r"\\\g<0>", f"{w} ")[:-1] for w in words)
    return f"{shown} …" if len(text) > _MOST_CHARACTERS else shown


def _code(word: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    # Markdown has no way to keep both a backslash and the bar after it in a table's code span.
    inside = re.sub(r"\\*\|", r"\\|", word)
    return f"{fence} {inside} {fence}" if "`" in word else f"`{inside}`"


def document(title: str, lead: Sequence[str], sections: Sequence[Section], rest: str) -> str:
    """`lead` is Markdown and all else plain text. A long table is cut short, and `rest` says where it goes on."""
    sections = [section for section in sections if section.rows]
    blocks = [f"## {as_text(title)}", *lead]
    for position, section in enumerate(sections):
        room = (COMMENT_BYTES - sum(len(block.encode()) + 2 for block in blocks)) // (len(sections) - position) - 300
        lines = [_line(section.header), "|" + " --- |" * len(section.header)]
        for row in section.rows[:_MOST_ROWS]:
            room -= len((line := _line(row)).encode()) + 1
            if room < 0:
                break
            lines.append(line)
        blocks += [f"### {as_text(section.title)}", "\n".join(lines)]
        if left := len(section.rows) - (len(lines) - 2):
            blocks.append(f"And {left:,} more: {rest}")
    return "\n\n".join(blocks) + "\n"


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(as_text, cells))} |"


def summary_markdown(
    study: str,
    models: Rows,
    grid_errors: Mapping[str, str | None],
    gate: GateOutcome | None,
    grids: Mapping[str, Sequence[str]],
) -> str:
    """`grids` has the headlines of those that ran."""
    counts = Counter(model["status"] for model in models)
    tally = ", ".join(f"{counts[status]:,} {word}" for status, word in STATUS_WORDS.items() if counts[status])
    lead = [f"{counted(len(models), 'model')}: {tally}."]
    errors = [(model["model"], model["error"]) for model in models if model["error"]]
    errors += [(f"sensitivity/{name}", error) for name, error in grid_errors.items() if error]
    if gate and gate.tripped:
        lead.append(f"**The gate is tripped** by {counted(len(findings(gate.tripped)), 'finding')}.")
    elif gate:
        lead.append(
            "**The run failed** on errors. Nothing else trips the gate." if errors else "**The gate is passed.**"
        )
    gate = gate or GateOutcome()
    sound = sorted((m for m in models if not m["error"]), key=lambda m: -BADNESS[m["status"]])
    sections = [
        Section("Errors", ("Where", "Error"), errors),
        Section("Trips the gate", ("Model", "Check", "Finding"), [f[:3] for f in findings(gate.tripped)]),
        Section(
            "Models",
            ("Model", "Status", "n", "R²", "Verdict"),
            [
                (
                    m["model"],
                    status_word(m["status"], m["df_residual"]),
                    f"{m['n']:,}",
                    _share(m["r_squared"]),
                    m["verdict"],
                )
                for m in sound
            ],
        ),
        Section("Sensitivity", ("Grid", "Result"), [(name, line) for name, lines in grids.items() for line in lines]),
        Section(
            "Accepted", ("Model", "Check", "Reason"), [(f.model, f.checks, f.reason) for f in findings(gate.accepted)]
        ),
        Section(
            "Accepted, but not found", ("Model", "Check", "Note"), [(i.model, i.name, i.message) for i in gate.unused]
        ),
    ]
    return document(f"Regression checks: {study}", lead, sections, "see report.html.")


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"
