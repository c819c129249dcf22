"""Content digests, which decide what is stale and what is whole."""

import hashlib
import json
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

_LIBRARIES = (
    "lmdiag-steps numpy scipy pandas pyarrow matplotlib pillow jinja2 "
    "pyreadstat rdata python-calamine charset-normalizer"
)


def file_digest(path: Path) -> str | None:
    """None for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def value_digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]


@cache
def library_versions() -> dict[str, str]:
    """Of the packages that can change a result."""
    return {name: metadata.version(name) for name in _LIBRARIES.split()}


@cache
def code_digest() -> str:
    package = Path(__file__).parent
    files = [
        path for path in package.rglob("*.*") if not {"__pycache__", "pipeline"} & set(path.relative_to(package).parts)
    ]
    return value_digest(library_versions(), sorted((p.relative_to(package).as_posix(), file_digest(p)) for p in files))
