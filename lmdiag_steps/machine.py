"""How much memory this machine allows, in bytes. A container may have less than its host."""

from contextlib import suppress
from pathlib import Path

import psutil


def installed_memory() -> int:
    memory: int = psutil.virtual_memory().total
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            memory = min(memory, int(Path(limit).read_text()))
    return memory


def usable_memory() -> int:
    return min(psutil.virtual_memory().available, installed_memory())
