"""Placeholder."""

from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output


def run(context: Context, out: Output) -> None:
    pass
