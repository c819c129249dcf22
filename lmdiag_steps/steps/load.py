"""Read a data file once, into a typed copy that every model on it shares."""

from lmdiag_steps.data.dataset import from_frame, has_unused_row_names, read_dataset, save_dataset
from lmdiag_steps.digests import file_digest
from lmdiag_steps.errors import Mistake
from lmdiag_steps.steps.inputs import TYPED_COPY, DatasetInputs
from lmdiag_steps.steps.output import Output


def run(inputs: DatasetInputs, out: Output) -> None:
    dataset = read_dataset(inputs.file, inputs.spec) if inputs.frame is None else from_frame(inputs.frame, inputs.spec)
    save_dataset(dataset, out.path(TYPED_COPY))
    if file_digest(inputs.file) != inputs.digest:
        raise Mistake(f"{inputs.spec.path} changed during the run. Run again.", ("path",))
    out.facts["rows"] = dataset.n_rows
    out.facts["columns"] = list(dataset.names)
    out.facts["unused_row_names"] = has_unused_row_names(dataset)
