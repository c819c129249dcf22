"""A study of one model, made from arguments in place of a file."""

from pathlib import Path
from typing import Any

from lmdiag_steps.errors import Mistake, each, raise_all
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.resolved import Study
from lmdiag_steps.study.source import Source
from lmdiag_steps.workflow.studies import resolve_source

MODEL = "model"


def single_study(name: str, data: str, formula: str, output: Path, settings: dict[str, Any]) -> Study:
    """`settings` mixes the keys of a dataset and of a model, which have no name in common."""
    dataset = {key: value for key, value in settings.items() if key in DatasetSpec.model_fields}
    model = {key: value for key, value in settings.items() if key not in dataset}
    content = {
        "name": name,
        "output": str(output),
        "datasets": {name: dataset | {"path": data}},
        "models": {MODEL: model | {"formula": formula}},
    }
    try:
        return resolve_source(Source(content))
    except Mistake as mistake:
        raise_all(
            [Mistake(str(m).removeprefix(f"models.{MODEL}.").removeprefix(f"datasets.{name}.")) for m in each(mistake)]
        )
        raise
