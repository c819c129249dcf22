"""Moving values between numpy and Arrow through their buffers, since pyarrow's own converters import pandas."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdiag_steps.data.columns import Factor


class Strings(Sequence[str]):
    """Text left in Arrow's buffers: millions of ids would take ten times the memory as Python objects."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].to_pylist() if isinstance(index, slice) else self.array[int(index)].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _MANY):
            yield from self[start : start + _MANY]


_MANY = 100_000


def to_strings(array: pa.Array) -> Sequence[str]:
    return Strings(array) if len(array) > _MANY else tuple(array.to_pylist())


def to_arrow(values: NDArray[Any] | Factor | Sequence[Any], type: pa.DataType | None = None) -> pa.Array:
    """NaN, None, masked entries and missing levels become null. Numeric arrays are shared, not copied."""
    if isinstance(values, Factor):
        codes = _from_numpy(values.codes.astype(np.int32, copy=False), values.codes < 0)
        levels = to_arrow(values.levels, pa.string())
        array = pa.DictionaryArray.from_arrays(codes, levels, ordered=values.ordered, safe=False)
    elif isinstance(values, Strings):
        array = values.array
    elif isinstance(values, np.ndarray):
        if values.dtype.kind not in "fiub":
            return to_arrow(values.tolist(), type)
        array = _from_numpy(np.asarray(values), getattr(values, "mask", np.False_))
    else:
        array = _from_list(values, type)
    return array if type is None or array.type == type else array.cast(type)


def to_floats(array: pa.Array | pa.ChunkedArray) -> NDArray[np.float64]:
    """Null becomes NaN. A single run of doubles without nulls is shared, and read-only."""
    return to_numpy(array, np.float64, np.nan)


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type[np.generic], missing: float = 0) -> NDArray[Any]:
    """Numbers or booleans as `dtype`, with `missing` for null."""
    chunks = [chunk for chunk in (array.chunks if isinstance(array, pa.ChunkedArray) else [array]) if len(chunk)]
    if len(chunks) == 1 and not array.null_count:
        return _values(chunks[0]).astype(dtype, copy=False)
    result = np.empty(len(array), dtype)
    start = 0
    for chunk in chunks:
        part = result[start : start + len(chunk)]
        start += len(chunk)
        if chunk.null_count == len(chunk):
            part[:] = missing
            continue
        part[:] = _values(chunk)
        if chunk.null_count:
            part[~_bits(chunk, 0)] = missing
    return result


def _values(array: pa.Array) -> NDArray[Any]:
    if pa.types.is_boolean(array.type):
        return _bits(array, 1)
    if not (pa.types.is_floating(array.type) or pa.types.is_integer(array.type)):
        return _values(array.cast(pa.float64()))
    kind = "f" if pa.types.is_floating(array.type) else "i" if pa.types.is_signed_integer(array.type) else "u"
    width = array.type.byte_width
    values = np.frombuffer(array.buffers()[1], f"{kind}{width}", len(array), array.offset * width)
    values.flags.writeable = False
    return values


def _bits(array: pa.Array, buffer: int) -> NDArray[np.bool_]:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(np.bool_)


def _pack(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _validity(missing: Any) -> pa.Buffer | None:
    return _pack(~missing) if missing.any() else None


def _from_numpy(values: NDArray[Any], missing: Any) -> pa.Array:
    values = np.ascontiguousarray(values)
    if values.dtype.kind == "f":
        missing = np.isnan(values) | missing if missing.ndim else np.isnan(values)
    data = _pack(values) if values.dtype.kind == "b" else pa.py_buffer(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_validity(missing), data])


def _from_list(values: Sequence[Any], type: pa.DataType | None) -> pa.Array:
    missing = np.array([value is None for value in values], np.bool_)
    present = [value for value in values if value is not None]
    if not present:
        return pa.nulls(len(values), type or pa.null())
    if isinstance(present[0], str):
        encoded = [b"" if value is None else value.encode(errors="replace") for value in values]
        offsets = _offsets(encoded)
        buffers = [_validity(missing), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
        return pa.Array.from_buffers(pa.string(), len(values), buffers)
    if isinstance(present[0], list | tuple | np.ndarray):
        items = _from_list([item for value in present for item in value], type and type.value_type)
        offsets = _offsets([() if value is None else value for value in values])
        buffers = [_validity(missing), pa.py_buffer(offsets)]
        return pa.Array.from_buffers(pa.list_(items.type), len(values), buffers, children=[items])
    known = np.array(present)
    filled = np.zeros(len(values), known.dtype)
    filled[~missing] = known
    return _from_numpy(filled, missing)


def _offsets(parts: Sequence[Any]) -> NDArray[np.int32]:
    return np.cumsum([0, *map(len, parts)], dtype=np.int32)
