"""What the Snakefile calls: the one place that knows Snakemake's objects."""

import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from snakemake.common.configfile import load_configfile

from lmdiag_steps.errors import Mistake
from lmdiag_steps.machine import usable_memory
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.study.source import Source, merged
from lmdiag_steps.workflow import console, jobs
from lmdiag_steps.workflow.origin import note_origin
from lmdiag_steps.workflow.plan import STUDY_FILES, Plan
from lmdiag_steps.workflow.pool import Pool, TaskFailed
from lmdiag_steps.workflow.receipts import Receipt, receipt_path
from lmdiag_steps.workflow.scheduling import streamline
from lmdiag_steps.workflow.studies import open_study, resolve_source

_SNAKEMAKE_MB = 400  # for Snakemake's own processes in a cluster job


class Pipeline:
    model_rules = jobs.MODEL_RULES
    grid_rules = jobs.GRID_RULES

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self._workflow = workflow
        try:
            self._study = _study_of(workflow, config)
            self._plan = Plan(self._study)
        except Mistake as mistake:
            print(mistake, file=sys.stderr)
            raise SystemExit(1) from None
        self._pool = Pool(usable_memory())
        self._log = console.JobLog(workflow)
        self.summary_receipt = self._plan.receipt(self._plan.summary)
        # Snakemake takes braces in an output for a wildcard, even doubled ones.
        paths = ((self._study.output / name).as_posix() for name in STUDY_FILES)
        self.study_files = [path for path in paths if not {"{", "}"} & set(path)]

    @cached_property
    def plan(self) -> Plan:
        """A spawned or remote job takes the receipts' names from the main process, and judges none of them anew."""
        plan = self._plan
        if not self._workflow.is_main_process:
            # A remote job reads no profile. Without this, each step of its group would start another Snakemake.
            self._workflow.execution_settings.use_threads = True
            given = [target.wildcards_dict.get("token", "") for target in self._workflow.dag_settings.target_jobs]
            by_key = {token.partition("-")[0]: token for token in given}
            plan.adopt({job: by_key.get(job.key) or plan.stored_token(job) or job.key for job in plan.jobs[:-1]})
        return plan

    @cached_property
    def _is_plain_run(self) -> bool:
        """As opposed to one that forces, draws or lists jobs, or compares their inputs with Snakemake's records."""
        workflow, settings = self._workflow, self._workflow.dag_settings
        picks_jobs = settings.forceall or settings.forcerun or settings.until or settings.omit_from
        by_time_alone = {trigger.name for trigger in settings.rerun_triggers} == {"MTIME"}
        runs_here = workflow.execution_settings is not None and workflow.is_main_process and workflow.local_exec
        return bool(runs_here and by_time_alone and not picks_jobs)

    def receipt(self, rule: str) -> str:
        return receipt_path(self._plan.cache, rule, "{job,[^/@]+}", "{token,[^/@]+}")

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        def receipts(wildcards: Any) -> list[str]:
            job, workflow = self._job(rule, wildcards), self._workflow
            # Asked for report.html alone, Snakemake would take an old one as it is, however many receipts are missing.
            if job is self.plan.summary and workflow.is_main_process and not self.plan.is_summarised():
                workflow.dag.forcefiles.add(self.summary_receipt)
            return self.plan.needs(job, with_done=not self._is_plain_run)

        return receipts

    def memory(self, rule: str) -> Callable[[Any, int], int]:
        """In MB. It doubles with each retry, since a formula does not show how many levels its factors have."""

        def megabytes(wildcards: Any, attempt: int) -> int:
            around = 0 if self._workflow.local_exec else _SNAKEMAKE_MB
            return (sum(self.plan.memory(self._job(rule, wildcards))) // 1_000_000 + around) << (attempt - 1)

        return megabytes

    def group(self, rule: str) -> Callable[[Any], str | None]:
        """On a cluster a model's steps are one job. Models share no step, so one name keeps them apart."""
        return lambda wildcards: "model" if rule in self.model_rules and not self._workflow.local_exec else None

    def figures(self, flag: Callable[..., Any]) -> list[Any]:
        """The finished figures, marked with Snakemake's `report` when it is asked for its own report."""
        if not any(argument.startswith("--report") for argument in sys.argv):
            return []
        self._log.hide("Missing metadata")  # receipts take the place of Snakemake's records
        return [
            flag(
                (job.folder / name).as_posix(),
                category=job.section[1],
                subcategory=job.folder.parent.name,
                labels=labels,
            )
            for job in self._plan.jobs[:-1]
            for name in (Receipt.read(self._plan.receipt(job)) or Receipt()).files
            if name.endswith(".png") and (labels := {"step": job.rule, "figure": name.removesuffix(".png")})
        ]

    def priority(self, rule: str) -> int:
        """Later steps go first, so that a model is finished while a worker still holds its fit."""
        if rule == "robustness":  # it returns to the declared fit, so it waits for the reweighted one's steps
            rule = "wls"
        return jobs.RULES.index(rule) + (len(jobs.RULES) if rule in ("load", "specifications") else 0)

    def _job(self, rule: str, wildcards: Any) -> jobs.Job:
        if rule == self.plan.summary.rule:
            return self.plan.summary
        job = self.plan.by_name.get((rule, wildcards.job))
        if job is None or not wildcards.token.startswith(job.key):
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
        self._log.start()
        if workflow.local_exec:
            streamline(workflow.scheduler)
            self._pool.warm_up(min(workflow.cores, len(workflow.dag) // 4, 8))

    def conclude(self) -> None:
        """Print the verdicts. Raises if a model is broken or the gate is tripped, on a cached rerun too."""
        self._pool.close()
        overrides = {key: value for key, value in self._workflow.config_settings.config.items() if key != "study"}
        note_origin(self._study, overrides, self._plan.cache)
        if not self._log.conclude(self._study, self.plan.facts(self.plan.summary)):
            raise TaskFailed("The study has errors, or its gate is tripped.")

    def finish(self) -> None:
        self._log.stop()


def _study_of(workflow: Any, config: dict[str, Any]) -> Study:
    """Read the files again, since Snakemake's own reading loses line numbers, repeated keys and the word `no`."""
    # In a study file, `study:` is an unknown key like any other.
    if "study" in config and ("datasets" not in config or "study" in workflow.config_settings.config):
        named = str(config["study"])
        is_uri = named.startswith("file://")  # as `lmdiag run` gives it
        path = Path(workflow.workdir_init, url2pathname(named.removeprefix("file:")) if is_uri else named)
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
