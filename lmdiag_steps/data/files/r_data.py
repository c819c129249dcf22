"""A data frame from an RData or RDS file.

Only that frame is converted, straight from the parsed tree: a workspace also holds fits and functions, and rdata's
own conversion loses dates and labels.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from rdata.parser import CharFlags, RObject, RObjectType, parse_file

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.columns import Factor
from lmdiag_steps.data.files.source import ROW_NAMES, Source
from lmdiag_steps.errors import Mistake, suggestion
from lmdiag_steps.study.dataset import DatasetSpec

_NUMERIC = (RObjectType.REAL, RObjectType.INT, RObjectType.LGL)


def read_r_data(path: Path, spec: DatasetSpec) -> Source:
    with warnings.catch_warnings():
        # It warns of suffixes that do not match the content, which it reads all the same.
        warnings.simplefilter("ignore")
        parsed = parse_file(path)
    tree = _Tree(spec.encoding or parsed.extra.encoding or "utf-8")
    frame = _choose(tree, parsed.object, spec)
    columns = list(zip(tree.texts(frame, "names"), frame.value, strict=True))
    row_names = tree.attribute(frame, "row.names")
    n_rows = len(row_names.value)
    if row_names.info.type == RObjectType.INT and n_rows == 2 and np.ma.is_masked(row_names.value[0]):
        n_rows = abs(int(row_names.value[1]))
    elif ROW_NAMES not in dict(columns):
        columns.append((ROW_NAMES, row_names))
    return Source(
        [name or "" for name, _ in columns],
        n_rows,
        lambda position: tree.column(columns[position][1], n_rows),
        labels={i: label for i, (_, column) in enumerate(columns) for label in tree.texts(column, "label")[:1]},
        value_labels={i: tree.value_labels(column) for i, (_, column) in enumerate(columns)},
    )


def _choose(tree: "_Tree", top: RObject, spec: DatasetSpec) -> RObject:
    if "data.frame" in tree.texts(top, "class"):
        return top
    if top.info.type == RObjectType.VEC:
        objects = dict(zip(tree.texts(top, "names"), top.value, strict=False))
    else:
        objects = tree.pairs(top)
    frames = {name: item for name, item in objects.items() if "data.frame" in tree.texts(item, "class")}
    if not frames:
        raise Mistake(f"{spec.path} holds no data frame. Convert the data with as.data.frame() first.", ("path",))
    if spec.object is None and len(frames) > 1:
        raise Mistake(
            f"{spec.path} holds several data frames: {', '.join(frames)}. Name one with `object:`.", ("path",)
        )
    if spec.object is not None and spec.object not in frames:
        raise Mistake(f"{spec.path} has no data frame '{spec.object}'.{suggestion(spec.object, frames)}", ("object",))
    return frames[spec.object or next(iter(frames))]


class _Tree:
    def __init__(self, encoding: str) -> None:
        # R in the C locale calls its text ASCII, whatever bytes it holds.
        self.encoding = "utf-8" if encoding.upper() in ("ANSI_X3.4-1968", "US-ASCII", "ASCII") else encoding

    def text(self, item: RObject) -> Any:
        if item.value is None:
            return None
        flags = item.info.gp
        encoding = "utf-8" if flags & CharFlags.UTF8 else "cp1252" if flags & CharFlags.LATIN1 else self.encoding
        return item.value.decode(encoding, "replace")

    def pairs(self, item: RObject | None) -> dict[str, RObject]:
        found = {}
        while item is not None and item.info.type == RObjectType.LIST and item.tag is not None:
            found[self.text((item.tag.referenced_object or item.tag).value)] = item.value[0]
            item = item.value[1]
        return found

    def attribute(self, item: RObject, name: str) -> Any:
        return self.pairs(item.attributes).get(name)

    def values(self, item: RObject) -> Any:
        return [self.text(part) for part in item.value] if item.info.type == RObjectType.STR else item.value

    def texts(self, item: RObject, name: str) -> list[str]:
        found = self.attribute(item, name)
        return self.values(found) if found is not None and found.info.type == RObjectType.STR else []

    def value_labels(self, item: RObject) -> dict[float | str, str]:
        if (labels := self.attribute(item, "labels")) is None:
            return {}
        return dict(zip(np.asarray(self.values(labels)).tolist(), self.texts(labels, "names"), strict=False))

    def column(self, item: RObject, n_rows: int) -> pa.Array:
        classes = self.texts(item, "class")
        if item.info.type not in (*_NUMERIC, RObjectType.STR) or len(item.value) != n_rows:
            return pa.nulls(n_rows, pa.list_(pa.float64()))
        if item.info.type == RObjectType.STR:
            return to_arrow(self.values(item), pa.string())
        if "factor" in classes:
            codes = np.ma.filled(item.value, 0).astype(np.int32) - 1
            return to_arrow(Factor(codes, self.texts(item, "levels"), "ordered" in classes))
        values = item.value.astype(item.value.dtype.newbyteorder("="))
        if "integer64" in classes:
            return to_arrow(np.ma.masked_equal(values.view(np.int64), np.iinfo(np.int64).min))
        if "Date" in classes or "POSIXct" in classes:
            missing = ~np.isfinite(seconds := np.ma.filled(values.astype(np.float64), np.nan))
            ticks = np.where(missing, 0, seconds) * (86_400e6 if "Date" in classes else 1e6)
            return to_arrow(np.ma.masked_array(ticks.round().astype(np.int64), missing), pa.timestamp("us"))
        if "haven_labelled_spss" in classes:
            if (codes := self.attribute(item, "na_values")) is not None:
                values = np.ma.masked_where(np.isin(values, codes.value), values)
            if (limits := self.attribute(item, "na_range")) is not None:
                values = np.ma.masked_inside(values, *limits.value)
        return to_arrow(values)
