"""The rows that a model's base fit used or flagged."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lmdiag_steps.results.tables import read_table

KINDS = {
    "used": "fit",
    "flagged as outliers": "outliers",
    "flagged for leverage": "leverage",
    "flagged for influence": "influence",
}
"""Each with the step whose `cases` table tells."""

_MOST_NAMED = 10


@dataclass(frozen=True)
class Cases:
    chosen: pa.Table
    """Their `row`, and `id` where one is declared."""
    every_id: pa.ChunkedArray | None
    """Of the whole dataset."""

    @property
    def digest(self) -> str:
        """Of the row numbers alone: a digest of a few ids would let anyone test whether a person is among them."""
        rows = self.chosen["row"].combine_chunks()
        return hashlib.sha256(rows.to_numpy().astype("<i8").tobytes()).hexdigest()[:8]

    @property
    def has_unique_ids(self) -> bool:
        return self.every_id is not None and pc.count_distinct(self.every_id).as_py() == len(self.every_id)


def read_cases(results: Path, model: str, kind: str) -> Cases:
    column = "fitted" if kind == "used" else "flagged"
    table = read_table(results / "models" / model / "base" / KINDS[kind] / "cases.parquet", ["row", "id", column])
    chosen = table.filter(table[column].is_valid() if kind == "used" else table[column]).drop_columns(column)
    return Cases(chosen, table["id"] if "id" in table.column_names else None)


def gained_and_lost(old: Cases, new: Cases) -> tuple[str, str]:
    """In words. Cases are matched by id where ids tell rows apart, so that a row added at the top shifts nothing."""
    if old.chosen.equals(new.chosen):
        return "", ""
    by_id = old.has_unique_ids and new.has_unique_ids and old.chosen.schema.equals(new.chosen.schema)
    key = "id" if by_id else "row"
    gained, lost = (
        first.filter(pc.invert(pc.is_in(first[key], second[key].combine_chunks())))
        for first, second in ((new.chosen, old.chosen), (old.chosen, new.chosen))
    )
    return _named(gained, by_id), _named(lost, by_id)


def _named(cases: pa.Table, by_id: bool) -> str:
    names = []
    for case in cases.slice(0, _MOST_NAMED).to_pylist():
        label = f"{case['id']:.16g}" if isinstance(case.get("id"), float) else case.get("id")
        names.append(str(label) if by_id else f"row {case['row']}" + ("" if label is None else f" ({label})"))
    return ", ".join(names) + (f" and {len(cases) - len(names):,} more" if len(cases) > len(names) else "")
