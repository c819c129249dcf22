"""What the Snakefile calls: the one place that knows Snakemake's objects."""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile

from lmdiag_steps.errors import Mistake
from lmdiag_steps.machine import usable_memory
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.study.source import Source, merged
from lmdiag_steps.workflow import console, jobs
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.pool import Pool, TaskFailed
from lmdiag_steps.workflow.receipts import receipt_path
from lmdiag_steps.workflow.studies import open_study, resolve_source

_STUDY_FILES = ("checks.parquet", "coefficients.parquet", "models.parquet", "report.html")


class Pipeline:
    model_rules = jobs.MODEL_RULES
    grid_rules = jobs.GRID_RULES

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self._workflow = workflow
        try:
            self._study = _study_of(workflow, config)
        except Mistake as mistake:
            print(mistake, file=sys.stderr)
            raise SystemExit(1) from None
        self._pool = Pool(usable_memory())
        self._log = console.JobLog()
        self._plan = Plan(self._study)
        self.summary_receipt = self._plan.receipt(self._plan.summary)
        self.study_files = [
            (self._study.output / name).as_posix().replace("{", "{{").replace("}", "}}") for name in _STUDY_FILES
        ]

    @cached_property
    def plan(self) -> Plan:
        """A spawned or remote job takes the receipts' names from the main process, and judges none of them anew."""
        plan = self._plan
        if not self._workflow.is_main_process:
            given = [target.wildcards_dict.get("token", "") for target in self._workflow.dag_settings.target_jobs]
            by_key = {token.partition("-")[0]: token for token in given}
            plan.adopt({job: by_key.get(job.key) or plan.stored_token(job) or job.key for job in plan.jobs[:-1]})
        return plan

    def receipt(self, rule: str) -> str:
        return receipt_path(self._plan.cache, rule, "{job,[^/@]+}", "{token,[^/@]+}")

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: [self.plan.receipt(job) for job in self._job(rule, wildcards).after]

    def memory(self, rule: str) -> Callable[[Any], int]:
        return lambda wildcards: self.plan.memory(self._job(rule, wildcards)) // 1_000_000

    def priority(self, rule: str) -> int:
        """Later steps go first, so that a model is finished while a worker still holds its fit."""
        return jobs.RULES.index(rule) + (len(jobs.RULES) if rule in ("load", "specifications") else 0)

    def _job(self, rule: str, wildcards: Any) -> jobs.Job:
        job = self.plan.by_name.get((rule, wildcards.get("job", "study")))
        if job is None or not wildcards.get("token", job.key).startswith(job.key):
            raise TaskFailed("The study, its data or the code changed during the run. Run again.")
        return job

    def run(self, receipt: str, wildcards: Any) -> None:
        job = self._job(Path(receipt).parent.name, wildcards)
        try:
            self._pool.run(self.plan.task(job), self.plan.memory(job))
        except TaskFailed as failure:
            self._log.explain(str(failure))
            raise

    def start(self) -> None:
        workflow = self._workflow
        if not workflow.is_main_process:
            return
        self._log.take_over(workflow)
        if workflow.local_exec:
            # The limiter is meant for cluster queues. Here its timers would cost more than the jobs.
            workflow.scheduler.job_rate_limiter = None
            self._pool.warm_up(min(workflow.cores, len(workflow.dag) // 4, 8))

    def conclude(self) -> None:
        """Print the verdicts. Raises if a model is broken or the gate is tripped, on a cached rerun too."""
        self._pool.close()
        if not self._log.conclude(self._study, self.plan.facts(self.plan.summary)):
            raise TaskFailed("The study has errors, or its gate is tripped.")

    def finish(self) -> None:
        self._log.stop()


def _study_of(workflow: Any, config: dict[str, Any]) -> Study:
    """Read the files again, since Snakemake's own reading loses line numbers, repeated keys and the word `no`."""
    if "study" in config:
        path = Path(workflow.workdir_init, str(config["study"]))
        return open_study([path], {key: value for key, value in config.items() if key != "study"})
    if not config:
        raise Mistake("Name a study: snakemake --configfile study.yaml. `lmdiag init` writes one to start from.")
    files, overrides = [Path(file) for file in workflow.configfiles], dict(workflow.config_settings.config)
    if config == workflow.config_settings.overwrite_config:
        return open_study(files, overrides)
    as_snakemake_reads: dict[str, Any] = {}
    for file in files:
        as_snakemake_reads = merged(as_snakemake_reads, load_configfile(file))
    if config == merged(as_snakemake_reads, overrides):
        return open_study(files, overrides)
    # A module was given a block of its own.
    return resolve_source(Source(dict(config), files=[file.absolute() for file in files[:1]]))
