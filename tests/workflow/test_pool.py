import threading
from concurrent.futures import ThreadPoolExecutor

from lmdiag_steps.workflow import pool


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
            list(threads.map(workers.run, [task] * 2, [memory] * 2))
    workers.close()
    assert met == [True, True, False, False]
