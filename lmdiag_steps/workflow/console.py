"""A progress bar in place of Snakemake's job log, and the verdicts at the end."""

import logging
from typing import Any

from rich.console import Console

from lmdiag_steps.report.terminal import print_outcome
from lmdiag_steps.study.resolved import Study

_SNAKEMAKE = logging.getLogger("snakemake.logging")


class JobLog(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar: Any = None
        self._explained = False

    def take_over(self, workflow: Any) -> None:
        """`--verbose` and cluster runs keep Snakemake's own log."""
        if workflow.output_settings.verbose or not workflow.local_exec:
            return
        _SNAKEMAKE.addFilter(self)
        if self._console.is_terminal:
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

            columns = "Running steps", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
            self._bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=4)
            self._bar.add_task("", total=len(workflow.dag))
            self._bar.start()
        elif len(workflow.dag) > 1:
            self._console.print(f"Running {len(workflow.dag) - 1:,} steps.")

    def hide(self, opening: str) -> None:
        _SNAKEMAKE.addFilter(lambda record: not str(record.msg).startswith(opening))

    def filter(self, record: logging.LogRecord) -> bool:
        if self._bar and getattr(record, "event", None) == "progress":
            self._bar.update(self._bar.task_ids[0], completed=vars(record)["done"])
        # Once the cause of a failure has been told, Snakemake's account of it is only noise.
        return record.levelno >= logging.WARNING and not self._explained

    def explain(self, failure: str) -> None:
        self._explained = True
        self._console.print(failure, style="red")

    def conclude(self, study: Study, outcome: dict[str, Any]) -> bool:
        self.stop()
        succeeded = print_outcome(study, outcome)
        self._explained |= not succeeded
        return succeeded

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
