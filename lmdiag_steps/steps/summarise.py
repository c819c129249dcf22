"""Stack every model's tables, and write what speaks of the study as a whole."""

import json

import pyarrow as pa

from lmdiag_steps.digests import file_digest
from lmdiag_steps.steps import study_report
from lmdiag_steps.steps.context import read_table
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output


def run(inputs: StudyInputs, out: Output) -> None:
    sound = [out.folder / "models" / name for name in inputs.models if name not in inputs.model_errors]
    tables = {
        name: pa.concat_tables(read_table(folder / f"{source}.parquet") for folder in sound)
        for name, source in (("checks", "checks"), ("coefficients", "coefficients"), ("models", "summary"))
    }
    for name, table in tables.items():
        out.table(name, table)
    study_report.write(inputs, out, tables, None)
    artifacts = inputs.artifacts | {name: file_digest(path) for name, path in out.parts.items()}
    out.text("manifest.json", json.dumps({"artifacts": artifacts}))
