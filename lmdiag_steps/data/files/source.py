"""What every reader gives: a table's cells as the file holds them, before they are typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

ROW_NAMES = "row.names"
"""What `id` calls R's row names or a pandas index. They are no column otherwise, so that `.` leaves them out."""

Cells: TypeAlias = pa.Array | pa.ChunkedArray


def _row(index: int) -> str:
    return f"row {index + 1}"


@dataclass(frozen=True)
class Source:
    names: Sequence[str]
    n_rows: int
    read: Callable[[int], Cells]
    """The column at a position in `names`."""
    place: Callable[[int], str] = _row
    """Where a user finds the row with this index, such as "line 12"."""
    decimal: str = "."
    """The decimal mark that the file as a whole seems to use."""
    labels: Mapping[int, str] = field(default_factory=dict)
    value_labels: Mapping[int, Mapping[float | str, str]] = field(default_factory=dict)


def tidy_text(text: str) -> str:
    """Text that looks the same is made the same: no padding, no-break spaces or accents apart from their letters."""
    return unicodedata.normalize("NFC", text.strip()).replace("\xa0", " ")


def tidy_name(name: str, position: int) -> str:
    """Without padding or line breaks. A column without a name gets R's: V and its position."""
    return re.sub(r"\s*[\r\n]\s*", " ", tidy_text(name)) or f"V{position + 1}"


def tidy_names(names: Sequence[str], file: str) -> list[str]:
    tidy = [tidy_name(name, position) for position, name in enumerate(names)]
    for name, count in Counter(tidy).items():
        if count > 1:
            positions = " and ".join([str(i + 1) for i, other in enumerate(tidy) if other == name][:5])
            raise Mistake(
                f"{file} has a duplicate column name: columns {positions} are '{name}'. Rename one.", ("path",)
            )
    return tidy


def no_rows(spec: DatasetSpec) -> Mistake:
    return Mistake(f"{spec.path} has no rows of data.", ("path",))


@contextmanager
def readable(path: Path, spec: DatasetSpec, kind: str) -> Iterator[None]:
    """Report a damaged file as a mistake. Each library has exceptions of its own for that, and not few."""
    try:
        yield
    except (Mistake, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error).split("\n")[0]
        cause = cause.replace(str(path), spec.path)
        raise Mistake(
            f"{spec.path} cannot be read as {kind} ({cause[:150].rstrip('.')}). Is it whole? Try saving it again.",
            ("path",),
        ) from None
