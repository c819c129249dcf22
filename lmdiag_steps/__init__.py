"""Check linear regression models: R's numbers, and a plain answer."""

from typing import TYPE_CHECKING, Any

from lmdiag_steps.errors import Mistake

if TYPE_CHECKING:
    from lmdiag_steps.api import Results, diagnose, load

__all__ = ["Mistake", "Results", "diagnose", "load"]


def __getattr__(name: str) -> Any:
    # Snakemake, the workers and `lmdiag --help` import this package too, and must not wait for pandas.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lmdiag_steps import api

    return getattr(api, name)
