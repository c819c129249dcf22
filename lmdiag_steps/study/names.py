"""Names that become folders: safe on every file system, and the same from run to run."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake

_SAFE = re.compile(r"\w([\w .+=,()-]*[\w+=)-])?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_SPELT = {"<=": "le", ">=": "ge", "<": "lt", ">": "gt", "+": "plus"}


def require_safe(name: str) -> None:
    if len(name.encode()) > limits.NAME_LENGTH:
        raise Mistake(f"a name may have at most {limits.NAME_LENGTH} bytes, as it becomes a folder.")
    # Accents that stand apart from their letters, and the vowels of Indic scripts, are not letters to `re`.
    letters = "".join("a" if unicodedata.category(c).startswith("M") else c for c in name)
    if not _SAFE.fullmatch(letters) or _DEVICE.fullmatch(name):
        raise Mistake(f"'{name}' cannot be a folder's name on every system. Use letters, digits, _ and -.")


def slug(text: str) -> str:
    spelt = re.sub("<=|>=|[<>+]", lambda symbol: f" {_SPELT[symbol[0]]} ", text)
    return re.sub(r"[^\w.-]+", "_", spelt)[:32].strip("_.") or "_"


def distinct_slugs(values: Iterable[str]) -> dict[str, str]:
    """Values whose slugs would clash get a digest of themselves, which does not depend on their order."""
    slugs = {value: slug(value) for value in values}
    uses = Counter(name.casefold() for name in slugs.values())
    return {
        value: name if uses[name.casefold()] == 1 else f"{name}-{hashlib.sha256(value.encode()).hexdigest()[:6]}"
        for value, name in slugs.items()
    }
