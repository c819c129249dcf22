"""Does it matter? The coefficients under other errors, without some rows, and with an omitted confounder."""

import numpy as np

from lmdiag_steps.report.verdict import MEANING
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness import confounding, fragility, meanings, scenarios


def run(context: Context, out: Output) -> None:
    parts = {"scenarios": scenarios, "fragility": fragility, "confounding": confounding, MEANING: meanings}
    notes = [(topic, note) for topic, part in parts.items() for note in part.write(context, out)]
    out.table(
        "notes",
        {
            "topic": texts(topic for topic, _ in notes),
            "term": texts(note.term for _, note in notes),
            "message": texts(note.message for _, note in notes),
            "alarming": np.array([note.alarming for _, note in notes], bool),
        },
    )
