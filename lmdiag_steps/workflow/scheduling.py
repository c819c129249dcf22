"""Two costs of Snakemake's scheduler that grow with the square of the number of jobs, and that no flag removes."""

from collections import UserList
from collections.abc import Callable
from functools import cached_property
from typing import Any


class _LazyList(UserList[Any]):
    def __init__(self, build: Callable[[], list[Any]]) -> None:
        self._build = build

    @cached_property
    def data(self) -> list[Any]:  # type: ignore[override]
        return self._build()


def streamline(scheduler: Any) -> None:
    """For local runs. Neither change alters which jobs run."""
    # The rate limiter is meant for cluster queues. It starts a timer at each round, and each timer starts a round.
    scheduler.job_rate_limiter = None

    # Each round lists every remaining job for a selector that, if greedy, never looks at the list.
    original = type(scheduler)
    lazily = property(lambda self: _LazyList(lambda: original.remaining_jobs.fget(self)))
    scheduler.__class__ = type(original.__name__, (original,), {"remaining_jobs": lazily})
