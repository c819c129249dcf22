import numpy as np
import pyarrow as pa
import pytest

from lmdiag_steps.data.arrow import to_arrow, to_floats
from lmdiag_steps.data.columns import Factor


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (np.array([1.5, np.nan, np.inf]), None, pa.array([1.5, None, np.inf])),
        (np.arange(6)[::2], None, pa.array([0, 2, 4])),
        (np.array([True, False] * 5), None, pa.array([True, False] * 5)),
        (np.ma.masked_array([True, False], [True, False]), None, pa.array([None, False])),
        (np.ma.masked_array([1.0, np.nan, 2], [True, False, False]), None, pa.array([None, None, 2.0])),
        (np.array(["a", "é"]), None, pa.array(["a", "é"])),
        (["é", None, ""], None, pa.array(["é", None, ""])),
        ([1, None, 2.5, float("nan")], None, pa.array([1, None, 2.5, None])),
        ([True, None], None, pa.array([True, None])),
        ([1, None], pa.float64(), pa.array([1.0, None])),
        ([None], pa.string(), pa.array([None], pa.string())),
        ([], pa.int64(), pa.array([], pa.int64())),
        ([[1, 2], None, []], pa.list_(pa.int64()), pa.array([[1, 2], None, []])),
        (Factor(np.array([1, -1, 0], np.int32), ["a", "b"]), pa.string(), pa.array(["b", None, "a"])),
    ],
)
def test_to_arrow_agrees_with_pyarrow(values, kind, expected):
    array = to_arrow(values, kind)
    array.validate(full=True)
    assert array.equals(expected)


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32(), pa.int8(), pa.uint64(), pa.bool_()])
def test_to_floats_honours_slices_chunks_and_nulls(kind):
    values = [1, None, 0, 1, 1] * 5
    array = pa.array(values).cast(kind)
    chunks = pa.chunked_array([array[11:], array[:0], array[1:2], array[2:5]])
    np.testing.assert_array_equal(to_floats(chunks), np.array(values[11:] + values[1:5], float))


def test_doubles_are_shared():
    values = np.arange(5.0)
    assert np.shares_memory(to_floats(to_arrow(values)), values)
