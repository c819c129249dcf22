"""One row of a `checks` table."""

from dataclasses import dataclass
from math import nan
from typing import Literal

Status = Literal["pass", "warn", "fail", "info", "not_computable"]
ALARMS = ("warn", "fail")
FILE_ORDER = "file order"
"""The `suspect` of a pattern that is worth telling, but cannot be judged until the study says what the order means."""
NEAR_MISS = "that falls short of an alarm"
"""In the message of a large interaction that passes for want of evidence, which the verdict still tells."""


@dataclass(slots=True)
class Check:
    check: str
    status: Status
    message: str
    term: str | None = None
    statistic: float = nan
    df: float = nan
    p_value: float = nan
    effect: float = nan
    """The size of the deviation, in the units that `message` names."""
    threshold: float = nan
    """The `effect` at which the check warns."""
    suspect: str | None = None
    """The term that a finding points at; null if it points at the fitted values, or at nothing."""
    case: str | None = None
    """The row that a finding points at, by its id or else its number."""

    @property
    def is_alarm(self) -> bool:
        return self.status in ALARMS
