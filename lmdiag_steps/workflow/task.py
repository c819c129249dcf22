"""One job, as it is handed to a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lmdiag_steps.steps.inputs import Inputs


@dataclass(frozen=True)
class Task:
    rule: str
    inputs: Inputs
    folder: Path
    section: tuple[str, ...]
    receipt: str
    replaces: tuple[str, ...]
    """The job's earlier receipts, whose files go."""
    upstream: tuple[tuple[str, tuple[str, ...]], ...]
    """The receipts of the jobs that it reads, each with that job's section of the study."""
    orphans: tuple[str, ...] = ()
    """The receipts of jobs that the study no longer has. The summary removes their files."""


class Memory(NamedTuple):
    """A guess at a job's needs, in bytes."""

    held: int
    """What its worker keeps afterwards, and what other steps on the same fit can share."""
    working: int
