"""The study's own page, and the lines that the terminal shows."""

import pyarrow as pa

from lmdiag_steps.report.gate import GateOutcome
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output


def write(inputs: StudyInputs, out: Output, tables: dict[str, pa.Table], gate: GateOutcome | None) -> None:
    """`tables` are the stacked `checks`, `coefficients` and `models`."""
    out.text("report.html", "")
    out.facts["errors"] = [str(m) for found in (inputs.model_errors | inputs.grid_errors).values() for m in found]
