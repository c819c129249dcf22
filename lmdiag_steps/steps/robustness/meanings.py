"""What each focus coefficient measures, with a note where that is not the effect that its name suggests."""

from lmdiag_steps.grid.meaning import is_conditional, meaning_of
from lmdiag_steps.grid.selection import Selection, Source
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness.common import Note, coefficients_of, own_powers
from lmdiag_steps.verdicts.phrases import listed


def write(context: Context, out: Output) -> list[Note]:
    if not (focus := coefficients_of(context.subject, context.subject.focus)):
        return []
    selection, notes = Selection(Source(context.design)), []
    meanings = {one.name: meaning_of(one.name, one.term, selection) for one in focus}
    out.table("focus", {"term": texts(meanings), "meaning": texts(meanings.values())})
    for name, term, _ in focus:
        if powers := listed([other.name for other in own_powers(context.subject, term)]):
            notes.append(Note(f"{name} cannot be read alone: it makes one curve with {powers}.", name))
        elif is_conditional(term, selection) and not term.is_spline:
            notes.append(Note(f"{name} is the effect {meanings[name]}.", name))
        elif name.endswith(".L") and len(term.columns) == 1 and context.design.variables[term.parts[0]].ordered:
            notes.append(
                Note(f"{term.name} is ordered, so {name} is its two levels' difference divided by 1.41.", name)
            )
    return notes
