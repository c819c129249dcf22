import math

import pytest

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.dataset import read_dataset
from lmdiag_steps.study.dataset import DatasetSpec


@pytest.fixture
def read(tmp_path):
    """Reads `content` as the file `name`; with no content, the file that is already there."""

    def read(content=None, name="d.csv", **keys):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path / name, DatasetSpec(path=name, **keys))

    return read


@pytest.fixture
def cells():
    """A dataset as lists, with None for missing. A column in doubt fails the test."""

    def plain(column):
        assert column.doubt is None
        if isinstance(column, Numbers):
            return [None if math.isnan(value) else value for value in column.values.tolist()]
        return [None if code < 0 else column.levels[code] for code in column.codes]

    return lambda dataset, *names: {name: plain(dataset.column(name)) for name in names or dataset.names}
