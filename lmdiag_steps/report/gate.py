"""Whether a study's findings should stop a CI run."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class GateItem:
    model: str
    check: str
    """A check's name, or the text of a requirement."""
    term: str | None
    message: str
    reason: str | None = None
    """Why it is accepted."""


@dataclass(frozen=True)
class GateOutcome:
    tripped: list[GateItem] = field(default_factory=list)
    accepted: list[GateItem] = field(default_factory=list)
    unused: list[GateItem] = field(default_factory=list)
    """Acceptances that match no finding any more."""
