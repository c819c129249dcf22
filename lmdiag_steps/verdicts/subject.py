"""A fit, with what the study says about it: all that a verdict may rest on."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from inspect import unwrap
from typing import Any, TypeVar

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts.check import Check

Result = TypeVar("Result")
_LONG = 100_000  # rows


@dataclass(frozen=True, eq=False)
class Subject:
    fit: LinearFit
    spec: ModelSpec
    names: Sequence[str]
    """Coefficient names, one for each design column."""
    terms: Sequence[Term]
    column: Callable[[int], Floats]
    """A design column's exact values, unweighted."""
    case_name: Callable[[int], str]
    """The id of one of the fit's rows, or else its 1-based row in the dataset."""
    focus: Sequence[Term] = ()
    order: Ints | None = None
    """The fit's rows sorted by `order_by`, ties in file order."""
    clusters: Ints | None = None
    """Each row's cluster, numbered from 0 without gaps."""
    shared_forms: dict[Hashable, Any] | None = field(default=None, repr=False)
    """Where fits to the same rows keep what they work out from the columns alone."""
    _results: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_long(self) -> bool:
        """Whether vectors take so much room that they are better made again than kept."""
        return self.fit.n > _LONG


Judge = Callable[[Subject], Sequence[Check]]


def once(compute: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    """Keep a result with its subject, since several checks rest on the same work."""

    @wraps(compute)
    def remembered(subject: Subject) -> Result:
        if compute not in subject._results:
            subject._results[compute] = compute(subject)
        return subject._results[compute]

    return remembered


def forget(subject: Subject, remembered: Callable[[Subject], Any]) -> None:
    """Free the result of a `once` function. It is worked out again if it is needed."""
    subject._results.pop(unwrap(remembered), None)
