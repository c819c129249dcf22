"""What a diagnostic step declares about itself. Nothing here imports numpy."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """Give it literal values: a run is planned from the source of this call, which spares importing numpy."""

    place: int
    """Among the sections of a report, lowest first."""
    title: str
    question: str
    good: str
    """What good looks like."""
    fault: str = ""
    """What a finding amounts to: `a curved relation`. Empty for a step that raises no alarm."""
    next_step: str = ""
    """What to do if no change to the model helps. `{case}` and `{suspect}` stand for what the finding points at."""
    other_faults: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The fault and the next step of each check that finds something else."""
    checks: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By name: its title, and what a methods paragraph calls it."""
    tables: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Those that the report shows, by name: a title and a note."""
    settings: tuple[str, ...] = ("figures", "focus", "inference")
    """The keys of a model that it reads, besides those that decide the rows and columns."""
    draws: tuple[str, ...] = ("all",)
    """The values of `figures` under which it draws. It sees any other as `none`."""
    labelled: bool = True
    """Whether its figures show the labels of columns."""
    thresholds: tuple[str, ...] = ()
    """Those that it reads. Allowing for outliers and a curve, as `straightening` does, reads `alpha`, `harmless_df`
    and `curve`."""

    def fault_of(self, check: str) -> str:
        return self.other_faults[check][0] if check in self.other_faults else self.fault

    def next_step_for(self, check: str) -> str:
        return self.other_faults[check][1] if check in self.other_faults else self.next_step


Diagnostics = Mapping[str, Diagnostic]
"""By step, in the order of a report."""
