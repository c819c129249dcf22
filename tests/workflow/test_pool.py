import os
import threading
from concurrent.futures import ThreadPoolExecutor

from lmdiag_steps.workflow import pool
from lmdiag_steps.workflow.direct import run_in_workers
from lmdiag_steps.workflow.plan import Plan
from lmdiag_steps.workflow.studies import open_study
from lmdiag_steps.workflow.task import Memory


def test_jobs_that_do_not_fit_in_memory_together_wait(monkeypatch, project):
    plan = project.write(
        "figures: none\ndatasets: {d: {path: DATA/swiss.csv}}\nmodels: {m: {formula: Fertility ~ 1}}"
    ).run_here()
    task, pair, met = plan.task(plan.jobs[0]), threading.Barrier(2), []

    def meet(worker, task):
        try:
            met.append(pair.wait(timeout=1) >= 0)
        except threading.BrokenBarrierError:
            met.append(False)

    monkeypatch.setattr(pool._Worker, "run", meet)
    workers = pool.Pool(memory=100)
    with ThreadPoolExecutor(2) as threads:
        for memory in (50, 60):
            list(threads.map(workers.run, [task] * 2, [Memory(40, memory - 40)] * 2))
    workers.close()
    assert met == [True, True, False, False]


def test_a_large_models_steps_share_one_worker_and_give_the_same_bytes(monkeypatch, make_project):
    study = (
        "datasets: {d: {path: DATA/swiss.csv, id: province}}\nmodels: {m: {formula: Fertility ~ ., focus: Education}}"
    )
    alone, shared = make_project().write(study), make_project().write(study)
    alone.run_here()
    at_once, run = [], pool._Worker.run

    def counted(worker, task):
        if task.section == ("models", "m"):
            at_once.append((worker, len(worker.working)))
        return run(worker, task)

    monkeypatch.setattr(pool._Worker, "run", counted)
    monkeypatch.setattr(pool, "_TOO_LARGE_TO_COPY", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.chdir(shared.folder)
    plan = Plan(open_study([shared.study]))
    run_in_workers(plan, plan.jobs)
    assert len({worker for worker, _ in at_once}) == 1
    assert max(tasks for _, tasks in at_once) > 1
    assert (shared.results / "manifest.json").read_bytes() == (alone.results / "manifest.json").read_bytes()
