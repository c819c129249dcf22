"""What a job is given. These cross from Snakemake's process to a worker, so they hold only settings and paths."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.families import Membership, Origin
from lmdiag_steps.study.gate import Gate
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec

TYPED_COPY = "typed.parquet"


@dataclass(frozen=True)
class DatasetInputs:
    file: Path
    spec: DatasetSpec
    digest: str | None
    """Of the file's content when the run was planned; None if it could not be read."""
    frame: Any = None
    """A data frame to read in place of the file."""


@dataclass(frozen=True)
class ModelInputs:
    model: str
    spec: ModelSpec
    typed_copy: Path
    folder: Path
    """The model's results."""
    dataset_key: str
    design_key: str
    fit: str = "base"
    step: str | None = None
    """The entry of the catalog that says which keys of `spec` the job may read. Without one it may read all."""
    labels: dict[str, str] = field(default_factory=dict)
    """The declared labels that the job's figures can show."""
    membership: Membership | None = None
    """For the advice to a member of a family."""
    files: tuple[str, ...] = ()
    """What the steps that it reads have written, under `folder`. The folder itself may hold outdated files too."""


@dataclass(frozen=True)
class GridInputs:
    name: str
    grid: GridSpec
    model: ModelInputs
    batches: tuple[Path, ...]
    """The folders of the batches' tables, in the cache."""
    specifications: range
    """The 0-based numbers of this batch's specifications, or of all for the step that joins the batches."""


@dataclass(frozen=True)
class StudyInputs:
    name: str
    models: dict[str, ModelSpec]
    origins: dict[str, Origin]
    grids: dict[str, GridSpec]
    gate: Gate | None
    resolved: dict[str, Any]
    """The whole study as plain data, for the manifest."""
    data_digests: dict[str, str | None]
    model_errors: dict[str, list[Mistake]]
    """By model, or by family if its members could not be listed."""
    grid_errors: dict[str, list[Mistake]] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of every file of the earlier steps, by its path in the results."""


Inputs = DatasetInputs | ModelInputs | GridInputs | StudyInputs
