"""A text file, plain or compressed, as blocks of whole lines."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

BLOCK_SIZE = 1 << 21
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_LINES_IN_A_CELL = 1000


def _open(path: Path) -> Any:
    return _OPENERS.get(path.suffix.lower(), open)(path, "rb")


def find_encoding(path: Path, spec: DatasetSpec) -> str:
    """Judged from the first block that is not plain ASCII, however late in the file it comes."""
    with _open(path) as file:
        blocks = iter(lambda: file.read(BLOCK_SIZE), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
        if sample is None:
            return "utf_8"
        # Completes a character that the block cut in two, and the units of UTF-16.
        sample += file.readline(BLOCK_SIZE)
        if b"\0" in sample:
            sample += file.read(-len(sample) % 4)
    from charset_normalizer import from_bytes

    # The threshold is lifted because tables of numbers look like noise to it.
    found = from_bytes(
        sample, cp_isolation=_WIDE if b"\0" in sample else _NARROW, threshold=100, preemptive_behaviour=False
    )
    if not found:
        raise not_text(spec)
    # The best comes first, but bytes are hardly ever valid UTF-8 by chance.
    return min(found, key=lambda match: match.encoding != "utf_8").encoding


def not_text(spec: DatasetSpec) -> Mistake:
    return Mistake(
        f"{spec.path} is not text in {spec.encoding or 'UTF-8, UTF-16 or Windows-1252'} throughout. Name its "
        "encoding, as in `encoding: cp1250`, or give the file the suffix of its format, such as .xlsx or .gz.",
        ("encoding",) if spec.encoding else ("path",),
    )


def text_blocks(path: Path, encoding: str, spec: DatasetSpec) -> Iterator[tuple[str, bool]]:
    """Each block, and whether it is the last. The last is long, so that it holds all the notes under a table."""
    try:
        with io.TextIOWrapper(_open(path), encoding) as file:
            block = _block(file).lstrip("\ufeff")
            while len(following := _block(file)) >= BLOCK_SIZE:
                yield block, False
                block = following
            block += following
            yield block if block.endswith("\n") else block + "\n", True
    except UnicodeError:
        raise not_text(spec) from None


def _block(file: TextIO) -> str:
    parts = [file.read(BLOCK_SIZE), file.readline()]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < _LINES_IN_A_CELL:
        parts.append(file.readline())
        quotes += parts[-1].count('"')
    return "".join(parts)
