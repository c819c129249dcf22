"""Does it matter? The coefficients under other errors, without some rows, and with an omitted confounder."""

import numpy as np

from lmdiag_steps.grid.meaning import is_conditional, meaning_of
from lmdiag_steps.grid.selection import Selection, Source
from lmdiag_steps.report.verdict import MEANING
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness import confounding, fragility, scenarios
from lmdiag_steps.steps.robustness.common import Note, coefficients_of


def run(context: Context, out: Output) -> None:
    parts = {"scenarios": scenarios, "fragility": fragility, "confounding": confounding}
    notes = [(topic, note) for topic, part in parts.items() for note in part.write(context, out)]
    if focus := coefficients_of(context.subject, context.subject.focus):
        selection = Selection(Source(context.design))
        meanings = {one.name: meaning_of(one.name, one.term, selection) for one in focus}
        out.table("focus", {"term": texts(meanings), "meaning": texts(meanings.values())})
        # Beside an interaction, a coefficient is not the effect that its name suggests.
        is_held = (one.name for one in focus if not one.term.is_spline and is_conditional(one.term, selection))
        notes += [(MEANING, Note(f"{name} is the effect {meanings[name]}.", name)) for name in is_held]
    out.table(
        "notes",
        {
            "topic": texts(topic for topic, _ in notes),
            "term": texts(note.term for _, note in notes),
            "message": texts(note.message for _, note in notes),
            "alarming": np.array([note.alarming for _, note in notes], bool),
        },
    )
