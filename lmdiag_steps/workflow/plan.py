"""Which of a study's jobs are done, and the receipt that each of the others must write."""

import itertools
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lmdiag_steps.errors import Mistake
from lmdiag_steps.results.manifest import MANIFEST, read_manifest
from lmdiag_steps.steps.inputs import DatasetInputs, ModelInputs, StudyInputs
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.workflow.jobs import GRID_RULES, RULES, Job, cache_folder, plan_jobs
from lmdiag_steps.workflow.receipts import Receipt, receipt_path, stored_tokens
from lmdiag_steps.workflow.task import Memory, Task

STUDY_FILES = ("checks.parquet", "coefficients.parquet", "models.parquet", "report.html")
"""The results that Snakemake knows by name."""

_WORKER_BYTES = 350_000_000


class Plan:
    """Making one writes nothing."""

    def __init__(self, study: Study, cache: Path | None = None) -> None:
        self.study = study
        self.cache = cache or cache_folder(study)
        self.jobs = plan_jobs(study, self.cache)
        self.summary = self.jobs[-1]
        self.by_name = {(job.rule, job.name): job for job in self.jobs}
        self._stored = stored_tokens(self.cache, RULES)
        self._tokens: dict[Job, str] = {}
        self._known_facts: dict[Job, dict[str, Any]] = {}
        if (self.summary.rule, self.summary.name) not in self._stored:
            _require_own_folder(study)

    def stored_token(self, job: Job) -> str | None:
        return next((t for t in self._stored.get((job.rule, job.name), ()) if t.startswith(job.key)), None)

    def token(self, job: Job) -> str:
        """The job's key; with a new suffix where a receipt under that key no longer holds."""
        if job not in self._tokens:
            token = self.stored_token(job)
            if not (token and self._holds(job, token)):
                stored = self._stored.get((job.rule, job.name), [])
                fresh = itertools.chain([job.key], (f"{job.key}-{retry}" for retry in itertools.count(1)))
                token = next(token for token in fresh if token not in stored)
            self._tokens[job] = token
        return self._tokens[job]

    def _holds(self, job: Job, token: str) -> bool:
        # The summary's token must come out the same in a spawned process, after the other jobs have run.
        if job is not self.summary and not all(map(self.is_done, job.after)):
            return False
        if job is self.summary and self._orphans:
            return False  # a run that stopped short left files that only the summary removes
        receipt = Receipt.read(self.receipt(job, token))
        return receipt is not None and receipt.holds(job.folder)

    def needs(self, job: Job, with_done: bool) -> list[str]:
        """The receipts that Snakemake must know a job waits for. It follows the others through these.

        Snakemake spends a millisecond on each job that it learns of, so those that are done can be left out.
        """
        indirect = {earlier for direct in job.after for earlier in direct.after}
        direct = [earlier for earlier in job.after if earlier not in indirect]
        if with_done:
            return [self.receipt(earlier) for earlier in direct]
        # A run that stopped short may have left a job that is done and not yet summarised.
        since = self._finished(job) if job is self.summary and self.is_done(job) else math.inf
        return [self.receipt(e) for e in direct if not self.is_done(e) or self._finished(e) > since]

    def _finished(self, job: Job) -> float:
        try:
            return Path(self.receipt(job)).stat().st_mtime
        except FileNotFoundError:  # Snakemake removes a job's output just before it reruns the job
            return -math.inf

    def is_done(self, job: Job) -> bool:
        return self.token(job) == self.stored_token(job)

    def is_summarised(self) -> bool:
        """Whether the study's own files speak of every job as it now is."""
        return self.is_done(self.summary) and not self.needs(self.summary, with_done=False)

    def adopt(self, tokens: Mapping[Job, str]) -> None:
        """Take tokens that another process chose."""
        self._tokens |= tokens

    def receipt(self, job: Job, token: str | None = None) -> str:
        return receipt_path(self.cache, job.rule, job.name, token or self.token(job))

    def task(self, job: Job) -> Task:
        replaces = tuple(self.receipt(job, token) for token in self._stored.get((job.rule, job.name), ()))
        upstream = tuple((self.receipt(earlier), earlier.section) for earlier in job.after)
        inputs, orphans = job.inputs, self._orphans if job is self.summary else ()
        if isinstance(inputs, StudyInputs):
            unknown = self._unknown_labels()
            stopped = {name: unknown[spec.dataset] for name, spec in inputs.models.items() if unknown.get(spec.dataset)}
            inputs = replace(inputs, model_errors=inputs.model_errors | stopped)
        return Task(job.rule, inputs, job.folder, job.section, self.receipt(job), replaces, upstream, orphans)

    def mistakes(self) -> list[Mistake]:
        """Those that the finished jobs met."""
        receipts = (Receipt.read(self.receipt(job)) or Receipt() for job in self.jobs)
        met = itertools.chain(*self._unknown_labels().values(), *(receipt.mistakes for receipt in receipts))
        return list({str(found): found for found in met}.values())

    def _unknown_labels(self) -> dict[str, list[Mistake]]:
        """By dataset, among those that have been read."""
        read = {job.section[1]: self.facts(job).get("columns") for job in self.jobs if job.rule == "load"}
        return {name: self.study.datasets[name].unknown_labels(name, found) for name, found in read.items() if found}

    @cached_property
    def _orphans(self) -> tuple[str, ...]:
        gone = (item for item in self._stored.items() if item[0] not in self.by_name)
        return tuple(receipt_path(self.cache, *job, token) for job, tokens in gone for token in tokens)

    def memory(self, job: Job) -> Memory:
        if job is self.summary:
            return Memory(_WORKER_BYTES, 10_000 * len(self.jobs))
        lineage = [job]
        while lineage[-1].after:
            lineage.append(lineage[-1].after[0])
        load = lineage[-1]
        assert isinstance(load.inputs, DatasetInputs)
        if job is load or "rows" not in (shape := self.facts(load)):
            size = load.inputs.file.stat().st_size if load.inputs.digest else 0
            is_plain = load.inputs.file.suffix.lower() in (".csv", ".tsv", ".txt", ".parquet")
            return Memory(_WORKER_BYTES, size * (3 if is_plain else 12))
        fit = lineage[-2]
        assert isinstance(fit.inputs, ModelInputs)
        formula = fit.inputs.spec.formula
        has_dot = re.search(r"[~+(]\s*\.(?![\w.])", formula)
        width = len(shape["columns"]) if has_dot else 2 + len(re.findall("[+*:]", formula))
        values = self.facts(fit).get("design_values", shape["rows"] * width)
        fitted, working = 8 * (values + 13 * shape["rows"]), 8 * (values // 8 + 14 * shape["rows"])
        if job.rule in GRID_RULES:  # each specification is a fit of its own
            return Memory(_WORKER_BYTES, fitted + working)
        return Memory(_WORKER_BYTES + fitted, working)

    def facts(self, job: Job) -> dict[str, Any]:
        if not self._known_facts.get(job):
            self._known_facts[job] = (Receipt.read(self.receipt(job)) or Receipt()).facts
        return self._known_facts[job]


def _require_own_folder(study: Study) -> None:
    """Results may share a folder with a user's files, but never take the place of one."""
    output = study.output
    with suppress(Mistake):
        read_manifest(output)
        return
    files = [output / name for name in (*STUDY_FILES, "summary.md", "junit.xml", MANIFEST)]
    folders = [output / "models", output, *output.parents]
    if taken := [path for path in files if path.exists()] + [path for path in folders if path.is_file()]:
        names = ", ".join(path.as_posix() for path in taken)
        message = f"the results would replace {names}, which may be your own. Move it, or name another `output`."
        raise Mistake(study.source.describe(Mistake(message, ("output",)), ("output",)))
