"""Run a plan's jobs without Snakemake, for one model from the command line or from Python."""

import os
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing

from lmdiag_steps.machine import usable_memory
from lmdiag_steps.workflow.jobs import Job
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.pool import Pool

_MOST_WORKERS = 4  # one model has little more to do at once


def pending(plan: Plan) -> list[Job]:
    stale = [job for job in plan.jobs[:-1] if not plan.is_done(job)]
    return [] if plan.is_summarised() else [*stale, plan.summary]


def run_in_workers(plan: Plan, jobs: Sequence[Job]) -> None:
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, len(jobs)) or 1
    waiting: list[Job] = list(jobs)
    running: dict[Future[None], Job] = {}
    with ThreadPoolExecutor(workers) as threads, closing(Pool(usable_memory())) as pool:
        pool.warm_up(min(workers, len(jobs)))
        while waiting or running:
            unfinished = {*waiting, *running.values()}
            for job in [job for job in waiting if unfinished.isdisjoint(job.after)][: workers - len(running)]:
                waiting.remove(job)
                running[threads.submit(pool.run, plan.task(job), plan.memory(job))] = job
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                del running[done]
                done.result()
