"""A warm process that runs tasks from its standard input, and ends when that closes."""

import gc
import importlib
import os
import pickle
import queue
import signal
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

_MOST_THREADS = 32  # the pool decides how many tasks a worker has at once


def serve(warm_up: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Windows, a handler would wait for the next task
    replies, replying = os.fdopen(os.dup(1), "wb", buffering=0), threading.Lock()
    os.dup2(2, 1)  # nothing that a library prints may land among the replies
    requests = os.fdopen(os.dup(0), "rb")
    # On Windows, importing numpy or scipy hangs while a thread waits on standard input (numpy/numpy#24290).
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    gc.disable()  # imports make many objects and no garbage
    from lmdiag_steps.workflow.execute import execute

    for module in warm_up:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()

    def run(number: int, task: bytes) -> None:
        failure = None
        try:
            execute(pickle.loads(task))
        except OSError as error:
            failure = str(error)
        except BaseException:
            failure = traceback.format_exc()
        with replying:
            replies.write(pickle.dumps((number, failure)))

    threads = ThreadPoolExecutor(_MOST_THREADS)
    while True:
        threads.submit(run, *tasks.get())


def _listen(requests: BinaryIO, tasks: queue.SimpleQueue[tuple[int, bytes]]) -> None:
    """The pipe closes however the parent ends, even in the middle of a task, so no worker outlives it."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(0)
