"""A data file or frame, read as its block of the study file declares."""

from pathlib import Path
from typing import Any

from lmdiag_steps.data.columns import Dataset
from lmdiag_steps.data.store import has_unused_row_names, open_dataset, save_dataset
from lmdiag_steps.study.dataset import DatasetSpec

__all__ = ["from_frame", "has_unused_row_names", "open_dataset", "read_dataset", "save_dataset"]

# The readers are imported on use: most processes only open the typed copy.


def read_dataset(path: Path, spec: DatasetSpec) -> Dataset:
    """The keys of its mistakes are relative to the dataset's block."""
    from lmdiag_steps.data.files.declared import declare
    from lmdiag_steps.data.files.formats import read_file

    return declare(read_file(path, spec), spec)


def from_frame(frame: Any, spec: DatasetSpec) -> Dataset:
    """From pandas, or anything with the Arrow stream interface. `spec.path` only names the frame in messages."""
    from lmdiag_steps.data.files.declared import declare
    from lmdiag_steps.data.files.frames import frame_source

    return declare(frame_source(frame, spec), spec)
