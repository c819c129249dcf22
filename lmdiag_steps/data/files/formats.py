"""Choosing the reader for a file."""

import difflib
from importlib import import_module
from pathlib import Path

from lmdiag_steps.data.files.source import Source, readable
from lmdiag_steps.errors import Mistake, raise_all, suggestion
from lmdiag_steps.study.dataset import DatasetSpec

_GRID = ("header", "last_line")
# Name: module, function, the keys that only some formats take, and suffixes. Any other suffix is text.
_FORMATS = {
    "text": ("text", "read_text", (*_GRID, "delimiter", "encoding"), ""),
    "Parquet": ("frames", "read_parquet", (), ".parquet .pq .parq"),
    "Feather": ("frames", "read_feather", (), ".feather .arrow .ipc"),
    "an Arrow stream": ("frames", "read_arrow_stream", (), ".arrows"),
    "a workbook": ("workbook", "read_workbook", (*_GRID, "sheet"), ".xlsx .xlsm .xlsb .xls .ods"),
    "Stata data": ("labelled", "read_labelled", ("encoding",), ".dta"),
    "SPSS data": ("labelled", "read_labelled", ("encoding",), ".sav .zsav"),
    "portable SPSS data": ("labelled", "read_labelled", (), ".por"),
    "SAS data": ("labelled", "read_labelled", ("encoding",), ".sas7bdat .xpt"),
    "R data": ("r_data", "read_r_data", ("object", "encoding"), ".rdata .rda .rds"),
}


def read_file(path: Path, spec: DatasetSpec) -> Source:
    if path.is_dir():
        raise Mistake(f"{spec.path} is a folder. Name a file in it.", ("path",))
    if not path.is_file():
        # The message goes into reports, so it names no other file unless that is nearly this one.
        beside = {file.name.lower(): file.name for file in sorted(path.parent.glob("*.*"))}
        near = [beside[name] for name in difflib.get_close_matches(path.name.lower(), beside, n=1, cutoff=0.85)]
        hint = suggestion(path.name, near) or " A path is relative to the study file."
        raise Mistake(f"There is no file {spec.path}.{hint}", ("path",))
    kind = next((name for name, row in _FORMATS.items() if path.suffix.lower() in row[3].split()), "text")
    module, function, keys, _ = _FORMATS[kind]
    raise_all(
        [
            Mistake(f"{spec.path} is read as {kind}, which has no `{key}`. Remove the key.", (key,))
            for key in (*_GRID, "delimiter", "encoding", "sheet", "object")
            if key not in keys and getattr(spec, key) is not None
        ]
    )
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    with readable(path, spec, kind):
        return reader(path, spec)
