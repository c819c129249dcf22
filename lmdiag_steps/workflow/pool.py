"""Warm worker processes. A fresh interpreter for each job would cost a second of imports."""

import atexit
import itertools
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from lmdiag_steps.workflow.task import Memory, Task

# Not multiprocessing, whose workers would import Snakemake's main script again.
_START = """
import json, sys
sys.path[:], warm_up = json.loads(sys.argv[1])
from lmdiag_steps.workflow.worker import serve
serve(warm_up)
"""
# One thread each also keeps the results the same on any number of cores.
_ENVIRONMENT = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Keeps glibc from returning each large temporary array to the system, only to fault it in again.
_ENVIRONMENT |= {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_ENVIRONMENT |= {"MALLOC_ARENA_MAX": "1"}
_TOO_LARGE_TO_COPY = 1_000_000_000  # bytes of a fit


class TaskFailed(OSError):
    """A job could not finish for a cause outside the study, such as a full disk or a killed worker."""


class _Worker:
    def __init__(self, warm_up: Sequence[str] = ()) -> None:
        command = [sys.executable, "-P", "-c", _START, json.dumps([list(map(str, sys.path)), warm_up])]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
        )
        self.section: tuple[str, ...] | None = None
        self.fit: str | None = None
        self.held = 0
        self.working: list[int] = []
        """The memory of each task in hand, beside what it holds for all."""
        self._numbers = itertools.count()
        self._replies: dict[int, str | None] = {}
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self._arrived = threading.Condition()

    def run(self, task: Task) -> str | None:
        """Why the task failed, if it did."""
        assert self.process.stdin and self.process.stdout
        with self._writing:
            pickle.dump((number := next(self._numbers), pickle.dumps(task)), self.process.stdin)
            self.process.stdin.flush()
        # One caller at a time reads the pipe, for all that wait on it.
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: number in self._replies or self._reading.acquire(blocking=False))
                if number in self._replies:
                    return self._replies.pop(number)
            reply = {}
            try:
                reply = dict([pickle.load(self.process.stdout)])
            finally:
                with self._arrived:
                    self._replies |= reply
                    self._reading.release()
                    self._arrived.notify_all()

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()


class Pool:
    """Has as many workers as it has callers at once, as far as `memory` bytes allow. The others wait.

    A large model lives in one worker, where its steps run as threads that share one Q.
    """

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()
        atexit.register(self.close)

    def warm_up(self, workers: int) -> None:
        """Start workers ahead of their jobs. The first will read the data, while the others import the statistics."""
        with self._changed:
            self._workers += [_Worker(["lmdiag_steps.steps.fit"] if i else []) for i in range(workers)]

    def run(self, task: Task, memory: Memory) -> None:
        with self._changed:
            worker = self._changed.wait_for(lambda: self._assign(task, memory))
        assert worker is not None
        try:
            failure = worker.run(task)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            worker.process.kill()
            worker.process.wait()
            failure = "its worker process was ended. Run again, with fewer --cores if memory ran out"
        finally:
            with self._changed:
                worker.working.remove(memory.working)
                self._changed.notify_all()
        if failure:
            raise TaskFailed(f"The {task.rule} step of {'.'.join(task.section) or 'the study'} stopped: {failure}")

    def _assign(self, task: Task, memory: Memory) -> _Worker | None:
        """None if the task must wait."""
        for ended in [w for w in self._workers if not w.working and w.process.poll() is not None]:
            self._retire(ended)
        fit = getattr(task.inputs, "fit", None)
        busy = [worker for worker in self._workers if worker.working]
        spare = self._memory - sum(worker.held + sum(worker.working) for worker in busy)
        is_large = memory.held >= _TOO_LARGE_TO_COPY
        worker = next((worker for worker in busy if is_large and worker.section == task.section), None)
        if worker and (worker.fit != fit or memory.working > spare):
            return None
        if not worker and busy and sum(memory) > spare:
            return None
        if not worker:
            # One that last had this model still holds its fit.
            idle = sorted(
                (worker for worker in self._workers if not worker.working),
                key=lambda w: (w.section != task.section, -w.held if is_large else w.fit != fit),
            )
            worker = idle[0] if idle else _Worker()
            self._workers += [] if idle else [worker]
        worker.section, worker.fit, worker.held = task.section, fit, memory.held
        worker.working.append(memory.working)
        for holder in [other for other in self._workers if not other.working]:
            if sum(other.held + sum(other.working) for other in self._workers) > self._memory:
                self._retire(holder)
        return worker

    def _retire(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.stop()

    def close(self) -> None:
        with self._changed:
            for worker in list(self._workers):
                worker.process.kill()
                if not worker.working:
                    self._retire(worker)
