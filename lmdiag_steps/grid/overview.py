"""A grid's `summary` and `choices`, as the table of the study's page."""

from collections.abc import Sequence

from lmdiag_steps.grid.notes import MOST_CURVES, choice_name, told_apart
from lmdiag_steps.report.cells import p_statement
from lmdiag_steps.report.sections import Cell, Row, Styled, Table
from lmdiag_steps.verdicts.phrases import number

_COLUMNS = ("Coefficient", "Median", "Range", "Same sign", "Significant", "Reference", "Moved most by")


def overview(summary: Sequence[Row], choices: Sequence[Row], alpha: float) -> Table:
    """`summary` has two rows for each coefficient and scale, and `choices` has the largest shifts first."""
    largest = {(row["term"], row["scale"]): row for row in reversed(choices)}
    pairs = list(zip(summary[::2], summary[1::2], strict=True))[:MOST_CURVES]
    rows: list[list[Cell]] = []
    for every, sound in pairs:
        name = Styled(every["term"], "strong estimate", detail=every["meaning"])
        rows.append([name, *_shares(every), _reference(every), _moved(largest.get((every["term"], every["scale"])))])
        if 0 < sound["specifications"] < every["specifications"]:
            rows.append([Styled("those that pass", "part"), *_shares(sound), Styled("", "number"), ""])
    note = f"Signs are set against the reference, and significance is at {alpha:g}. No count is itself a test."
    return Table("", _COLUMNS, rows, note, stacks=True)


def _reference(row: Row) -> Styled:
    words = [f"specification {row['reference']}" if row["reference_changes"] else "as declared"]
    if row["reference_p_value"] is not None:
        words.append(p_statement(row["reference_p_value"]))
    return Styled(number(row["reference_estimate"]), "number", detail=", ".join(words))


def _shares(row: Row) -> list[Styled]:
    median, lowest, highest = told_apart(row["median"], row["lowest"], row["highest"])
    opposite = f"{row['significant_opposite']:,} with the other sign" if row["significant_opposite"] else ""
    return [
        Styled(median, "number"),
        Styled(number(None) if lowest == highest else f"{lowest} to {highest}", "number"),
        Styled(f"{row['same_sign']:,} of {row['specifications']:,}", "number"),
        Styled(
            f"{row['significant']:,} of {row['tested']:,}" if row["tested"] else number(None), "number", detail=opposite
        ),
    ]


def _moved(row: Row | None) -> Styled:
    if row is None or not row["shift"] > 0:
        return Styled(number(None))
    size = number(row["shift"])
    if row["shift_in_errors"] is not None:
        size += f" ({number(row['shift_in_errors'], 2)}\N{NO-BREAK SPACE}SE)"
    if row["choice"].startswith("covariates:"):
        way = "raises it" if row["highest"] == "added" else "lowers it"
    else:
        way = f"lowest with {row['lowest']}, highest with {row['highest']}"
    return Styled(f"{choice_name(row['choice'])}: {size}", "prose", detail=way)
