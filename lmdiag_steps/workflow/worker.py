"""A warm process that runs tasks from its standard input, and ends when that closes."""

import gc
import importlib
import os
import pickle
import queue
import signal
import threading
import traceback
from typing import Any, BinaryIO


def serve(warm_up: list[str]) -> None:
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing that a library prints may land among the replies
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), tasks), daemon=True).start()
    gc.disable()  # imports make many objects and no garbage
    from lmdiag_steps.workflow.execute import execute

    for module in warm_up:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    while True:
        task = pickle.loads(tasks.get())
        failure: Any = None
        try:
            execute(task)
        except OSError as error:
            failure = str(error)
        except Exception:
            failure = traceback.format_exc()
        pickle.dump(failure, replies)
        replies.flush()


def _listen(requests: BinaryIO, tasks: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, even in the middle of a task, so no worker outlives it."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(0)
