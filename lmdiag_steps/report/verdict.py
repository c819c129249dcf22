"""A model's checks, as one status and a few sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]


def conclude(checks: Sequence[Row]) -> tuple[str, str]:
    for status in ("fail", "warn"):
        if found := [check["message"] for check in checks if check["status"] == status]:
            return status, " ".join(found[:3])
    if any(check["status"] == "pass" for check in checks):
        return "pass", "No problem was detected."
    return "not_computable", "Nothing could be checked."
