"""How few rows each focus coefficient's sign and significance rest on."""

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.report.cells import p_statement
from lmdiag_steps.stats import inference
from lmdiag_steps.stats.fragility import Flip, Goal, most_removed, smallest_flip
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness.common import MOST_NOTES, Note, cases, coefficients_of, curve_coefficients
from lmdiag_steps.verdicts.phrases import counted, number
from lmdiag_steps.verdicts.subject import Subject

_GOALS: tuple[Goal, ...] = ("sign", "significance")
_ALWAYS_SEARCHED = 5  # coefficients
_WORK = 2e9  # coefficients searched, times n k²
_NAMED = 5  # rows
_ALARMING_SHARE, _ALARMING_ROWS = 0.01, 10


def write(context: Context, out: Output) -> list[Note]:
    subject, fit = context.subject, context.fit
    focus = coefficients_of(subject, subject.focus)
    errors = subject.spec.inference, subject.order, subject.clusters
    estimable = [] if fit.is_perfect else [(one.name, one.position) for one in focus if one.position is not None]
    searched = estimable[: max(_ALWAYS_SEARCHED, int(_WORK / (fit.n * fit.k**2 + 1)))]
    alpha = subject.spec.thresholds.alpha
    found = {(name, goal): smallest_flip(fit, at, goal, alpha, *errors) for name, at in searched for goal in _GOALS}

    keys = [(one.name, goal) for one in focus for goal in _GOALS]
    flips = [found.get(key) for key in keys]
    rows = [flip and (context.design.rows[flip.rows] + 1).tolist() for flip in flips]
    out.table(
        "fragility",
        {
            "term": texts(name for name, _ in keys),
            "goal": texts(goal for _, goal in keys),
            "n_removed": to_arrow([flip and len(flip.rows) for flip in flips], pa.int64()),
            "rows": to_arrow(rows, pa.list_(pa.int64())),
            "estimate": np.array([flip.estimate if flip else np.nan for flip in flips]),
            "p_value": np.array([flip.p_value if flip else np.nan for flip in flips]),
            "searched": np.array([key in found for key in keys], bool),
        },
    )
    if not searched:
        return [Note("No rows were searched for: the fit is perfect, or the focus is aliased.")] if focus else []
    p_values = inference.estimates(fit, *errors).p_value
    notes = [
        _note(subject, name, p_values[at], found[name, "sign"], found[name, "significance"]) for name, at in searched
    ]
    silent = curve_coefficients(subject)
    notes = sorted((note for note in notes if note.term not in silent), key=lambda note: not note.alarming)[:MOST_NOTES]
    if len(searched) < len(estimable):
        notes.append(Note(f"In a model this large, only the first {len(searched):,} focus coefficients are searched."))
    return notes


def _note(subject: Subject, name: str, p_value: float, sign: Flip | None, significance: Flip | None) -> Note:
    n, most = subject.fit.n, most_removed(subject.fit)
    if not most:
        return Note(f"With {counted(n, 'row')}, there are too few to search for a set that {name} rests on.", name)

    def removing(flip: Flip) -> str:
        size = len(flip.rows)
        which = cases(subject, flip.rows.tolist()) if size <= _NAMED else f"{number(100 * size / n, 2)}%"
        return f"Removing {size:,} of the {n:,} rows ({which})"

    significant = p_value < subject.spec.thresholds.alpha
    sentences, missed = [], []
    if significance:
        result = "non-significant" if significant else "significant"
        now = f"{number(significance.estimate)}, {p_statement(significance.p_value)}"
        sentences.append(f"{removing(significance)} makes {name} {result} ({now}).")
    elif not np.isnan(p_value):
        missed.append("significance")
    if sign:
        sentences.append(f"{removing(sign)} flips the sign of {name} (to {number(sign.estimate)}).")
    else:
        missed.insert(0, "sign")
    if missed:
        within = f"within 10% of the rows ({most:,})"
        sentences.append(f"No set was found {within} whose removal flips the {' or the '.join(missed)} of {name}.")
    few = min(max(_ALARMING_SHARE * n, 1), _ALARMING_ROWS)
    alarming = bool(significant) and any(flip and len(flip.rows) <= few for flip in (sign, significance))
    return Note(" ".join(sentences), name, alarming)
