"""What this machine allows."""

from contextlib import suppress
from pathlib import Path

import psutil


def usable_memory() -> int:
    """In bytes. A container or a cluster job may have less than its machine."""
    memory: int = psutil.virtual_memory().available
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            memory = min(memory, int(Path(limit).read_text()))
    return memory
