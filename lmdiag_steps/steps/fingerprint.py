"""What a fit leaves behind, so that the study can compare models without reading their rows again."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow, to_floats
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.nesting import Span, sketch_span
from lmdiag_steps.steps.output import Output, texts


class Fingerprint(NamedTuple):
    sample: str
    """A digest of the rows, the response, the offset and the weights."""
    total: float
    """The weighted sum of squares of the response, less its offset, about its mean."""
    span: Span


def write_fingerprint(
    out: Output, q: Floats, rows: Ints, y: Floats, offset: Floats | None, weights: Floats | None
) -> None:
    """`y` is the response less its offset."""
    digest = hashlib.sha256()
    for values in (rows, y, offset, weights):
        digest.update(b"none" if values is None else np.ascontiguousarray(values).data)
    mean, total = np.average(y, weights=weights), 0.0
    for block in row_blocks(len(y), 1):
        centred = y[block] - mean
        total += float(centred @ (centred if weights is None else centred * weights[block]))
    columns = {"sample": texts([digest.hexdigest()[:32]]), "total": np.array([total])}
    out.table("fingerprint", columns | {name: _one_list(v) for name, v in sketch_span(q)._asdict().items()})


def read_fingerprint(model_folder: Path) -> Fingerprint:
    table = read_table(model_folder / "base/fit/fingerprint.parquet")
    span = Span(*(to_floats(table[name].chunk(0).values) for name in Span._fields))
    return Fingerprint(table["sample"][0].as_py(), table["total"][0].as_py(), span)


def _one_list(values: Floats) -> pa.Array:
    return pa.LargeListArray.from_arrays(to_arrow(np.array([0, len(values)])), to_arrow(values))
