"""A progress bar in place of Snakemake's job log, and the verdicts at the end."""

import logging
from typing import Any

from lmdiag_steps.report.terminal import Console, print_outcome
from lmdiag_steps.study.resolved import Study

_SNAKEMAKE = logging.getLogger("snakemake.logging")


class JobLog(logging.Filter):
    """Dry runs, cluster runs, `--verbose` and workflows that use this one as a module keep Snakemake's own log."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self._workflow = workflow
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._bar: Any = None
        self._explained = False
        self._is_wanted = not workflow.output_settings.verbose and workflow.modifier.is_main_snakefile()
        if self._is_wanted:
            _SNAKEMAKE.addFilter(self)

    @property
    def _replaces_log(self) -> bool:
        workflow = self._workflow
        return bool(self._is_wanted and workflow.executor_plugin and workflow.local_exec and not workflow.dryrun)

    def start(self) -> None:
        steps = len(self._workflow.dag) - 1
        if not self._replaces_log or not steps:
            return
        if not self._console.is_terminal:
            self._console.print(f"Running {steps:,} step{'s' * (steps > 1)}.")
            return
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = "Running steps", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        self._bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=4)
        self._bar.add_task("", total=steps)
        self._bar.start()

    def hide(self, opening: str) -> None:
        _SNAKEMAKE.addFilter(lambda record: not str(record.msg).startswith(opening))

    def filter(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if self._bar and event == "progress":
            self._bar.update(self._bar.task_ids[0], completed=vars(record)["done"])
        if not self._replaces_log:
            return event != "workflow_started"
        # Once the cause of a failure has been told, Snakemake's account of it is only noise.
        return not self._explained and (record.levelno >= logging.WARNING or str(record.msg).startswith("Nothing"))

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
