"""Warm worker processes. A fresh interpreter for each job would cost a second of imports."""

import atexit
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress

from lmdiag_steps.workflow.task import Task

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


class TaskFailed(OSError):
    """A job could not finish for a cause outside the study, such as a full disk or a killed worker."""


class _Worker:
    def __init__(self, warm_up: Sequence[str] = ()) -> None:
        command = [sys.executable, "-P", "-c", _START, json.dumps([list(map(str, sys.path)), warm_up])]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
        )
        self.memory = 0
        self.topic: Hashable = None

    def run(self, task: Task) -> str | None:
        assert self.process.stdin and self.process.stdout
        pickle.dump(pickle.dumps(task), self.process.stdin)
        self.process.stdin.flush()
        failure: str | None = pickle.load(self.process.stdout)
        return failure

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()


class Pool:
    """Has as many workers as it has callers at once, as far as `memory` bytes allow. The others wait."""

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._idle: list[_Worker] = []
        self._busy: list[_Worker] = []
        self._changed = threading.Condition()
        atexit.register(self.close)

    def warm_up(self, workers: int) -> None:
        """Start workers ahead of their jobs. The first will read the data, while the others import the statistics."""
        with self._changed:
            self._idle += [_Worker(["lmdiag_steps.steps.fit"] if i else []) for i in range(workers)]

    def run(self, task: Task, memory: int) -> None:
        # A worker that last had the same fit is preferred, since it still holds it.
        worker = self._acquire(memory, topic=(task.section, getattr(task.inputs, "fit", None)))
        alive = False
        try:
            failure, alive = worker.run(task), True
        except (OSError, EOFError, pickle.UnpicklingError):
            failure = "its worker process was ended, perhaps for lack of memory. Run again, with fewer --cores if so"
        finally:
            with self._changed:
                self._busy.remove(worker)
                if alive:
                    self._idle.append(worker)
                else:
                    worker.stop()
                self._changed.notify_all()
        if failure:
            raise TaskFailed(f"The {task.rule} step of {'.'.join(task.section) or 'the study'} stopped: {failure}")

    def _acquire(self, memory: int, topic: Hashable) -> _Worker:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy or memory + sum(w.memory for w in self._busy) <= self._memory)
            self._idle = [worker for worker in self._idle if worker.process.poll() is None]
            worker = max(self._idle, key=lambda idle: idle.topic == topic) if self._idle else _Worker()
            self._idle = [idle for idle in self._idle if idle is not worker]
            worker.memory, worker.topic = memory, topic
            self._busy.append(worker)
            while self._idle and sum(w.memory for w in self._busy + self._idle) > self._memory:
                self._idle.pop().stop()  # an idle worker still holds its last fit
            return worker

    def close(self) -> None:
        with self._changed:
            for worker in self._busy:
                worker.process.kill()
            while self._idle:
                self._idle.pop().stop()
