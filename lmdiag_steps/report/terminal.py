"""The verdicts, for a terminal or a log. Snakemake's own process prints them, so nothing here imports numpy."""

from typing import Any

from lmdiag_steps.study.resolved import Study


def print_outcome(study: Study, outcome: dict[str, Any]) -> bool:
    """Whether the run succeeded. `outcome` is the facts of the summarise step."""
    for line in outcome["errors"]:
        print(line)
    return not outcome["errors"]
