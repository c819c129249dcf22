import subprocess
import sys

import numpy as np
import pytest

from lmdiag_steps.data import arrow, store
from lmdiag_steps.data.dataset import open_dataset, read_dataset, save_dataset
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

TEXT = "name,x,dose,flag,day,stray\nb,1.5,low,TRUE,2024-01-02,1.5\na,,high,,,<1\nc,Inf,,FALSE,2024-01-01,2.5\n"


def test_the_typed_copy_keeps_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_GROUP_ROWS", 2)
    monkeypatch.setattr(arrow, "_MANY", 2)
    (tmp_path / "d.csv").write_text(TEXT)
    spec = DatasetSpec(path="d.csv", id="name", ordered={"dose": ["low", "mid", "high"]})
    dataset = read_dataset(tmp_path / "d.csv", spec)
    monkeypatch.setattr(dataset, "_labels", {"x": "Größe"})  # as a Stata file would give
    save_dataset(dataset, tmp_path / "first")
    copy = open_dataset(tmp_path / "first")
    assert (copy.names, copy.n_rows, copy.id, copy.label("x")) == (dataset.names, 3, "name", "Größe")
    for name in dataset.names:
        for field, value in vars(dataset.column(name)).items():
            np.testing.assert_array_equal(getattr(copy.column(name), field), value, strict=True)
    save_dataset(copy, tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    with pytest.raises(Mistake, match="Did you mean 'dose'"):
        copy.column("Dose")


def test_only_the_latest_columns_are_remembered():
    loads = []
    dataset = store.LazyDataset("abc", store.MEMO_BYTES // 16, None, {}, lambda name: loads.append(name) or name)
    for name in "abacab":
        dataset.column(name)
    assert loads == list("abcb")


def test_text_and_parquet_are_read_without_pandas(tmp_path):
    (tmp_path / "d.csv").write_text(TEXT)
    script = """
import sys
from pathlib import Path
from lmdiag_steps.data.dataset import *
from lmdiag_steps.study.dataset import DatasetSpec
folder = Path(sys.argv[1])
save_dataset(read_dataset(folder / "d.csv", DatasetSpec(path="d", na=[9])), folder / "d.parquet")
open_dataset(folder / "d.parquet").column("dose")
read_dataset(folder / "d.parquet", DatasetSpec(path="d")).column("level")
print("pandas" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "False"
