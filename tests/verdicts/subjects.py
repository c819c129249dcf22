"""Fits ready to be judged, from the example data or from columns in memory."""

from functools import cache
from pathlib import Path

from lmdiag_steps.data.dataset import read_dataset
from lmdiag_steps.data.design import build_design
from lmdiag_steps.steps.context import fit_design
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts import leverage
from lmdiag_steps.verdicts.subject import Subject
from tests.data.tables import table

STEPS = JUDGES | {"leverage": leverage.checks}


@cache
def example(name):
    path = Path(__file__).parents[2] / "configs" / "data" / f"{name}.csv"
    return read_dataset(path, DatasetSpec(path=str(path)))


def subject_of(data, formula, **settings):
    spec = ModelSpec(formula=formula, **settings)
    design = build_design(example(data) if isinstance(data, str) else table(**data), spec)
    return Subject(
        fit_design(design, design.matrix(), design.weights),
        spec,
        design.names,
        design.terms,
        design.column,
        lambda case: str(design.rows[case] + 1),
        design.find_terms(spec.focus),
        design.order,
        design.clusters,
    )


def by_name(subject):
    checks = (check for judge in STEPS.values() for check in judge(subject))
    return {check.check + (f":{check.term}" if check.term else ""): check for check in checks}


def judged(data, formula, **settings):
    return by_name(subject_of(data, formula, **settings))
