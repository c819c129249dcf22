"""Row blocks, which keep temporaries in the processor's cache and memory near one copy of the design."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_BLOCK_VALUES = 1 << 16


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    # Wide designs need tall blocks for matrix products to run at full speed.
    step = max(_BLOCK_VALUES // max(n_columns, 1), 8 * n_columns)
    return (slice(start, start + step) for start in range(0, n_rows, step))
