"""A grid's specifications by number, and the choices that make each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec, Listed

Forms = tuple[tuple[str, str], ...]
"""Variables of the formula, each with the form that takes its place."""


class Choice(NamedTuple):
    """One axis of a grid."""

    column: str
    """Its name in the `specifications` table."""
    options: Sequence[Any]
    stride: int
    """The number of specifications in a row that share one option."""

    def taken(self, numbers: Any) -> Any:
        """The position of the option that a specification takes, from its 0-based number or an array of them."""
        return numbers // self.stride % len(self.options)


class Specification(NamedTuple):
    number: int
    formula: str | None
    covariates: tuple[str, ...]
    response: str | None
    forms: Forms
    subset: str | None
    """The label of `condition`."""
    condition: str | None
    exclude: str
    estimator: str


def choices(grid: GridSpec) -> list[Choice]:
    """From the fastest to the slowest, so that neighbours in a batch share their rows and most of their columns."""
    if grid.specifications:
        return [Choice("name", [listed.name or _described(listed) for listed in grid.specifications], 1)]
    vary = grid.vary
    axes: list[tuple[str, Sequence[Any] | None]] = [
        ("estimator", vary.estimator),
        ("exclude", vary.exclude),
        *((_covariate_column(group), (False, True)) for group in vary.covariates or ()),
        *((f"terms:{variable}", forms) for variable, forms in vary.terms.items()),
        ("response", vary.response),
        ("subset", list(vary.subset)),
    ]
    found, stride = [], 1
    for column, options in axes:
        if options:
            found.append(Choice(column, options, stride))
            stride *= len(options)
    return found


def specifications(grid: GridSpec, model: ModelSpec, numbers: range) -> list[Specification]:
    if grid.specifications:
        return [_listed(number, grid.specifications[number], model) for number in numbers]
    axes, vary, found = choices(grid), grid.vary, []
    groups = [(_covariate_column(group), group) for group in vary.covariates or ()]
    for number in numbers:
        taken = {axis.column: axis.options[axis.taken(number)] for axis in axes}
        subset = taken.get("subset")
        found.append(
            Specification(
                number,
                None,
                tuple(term for column, group in groups if taken[column] for term in group),
                taken.get("response"),
                tuple((variable, taken[f"terms:{variable}"]) for variable in vary.terms),
                subset,
                None if subset is None else vary.subset[subset],
                taken.get("exclude", "none"),
                taken.get("estimator", model.inference),
            )
        )
    return found


def _covariate_column(group: Sequence[str]) -> str:
    return f"covariates:{' + '.join(group)}"


def _listed(number: int, listed: Listed, model: ModelSpec) -> Specification:
    return Specification(
        number,
        listed.formula,
        tuple(listed.covariates),
        listed.response,
        tuple(listed.terms.items()),
        listed.subset,
        listed.subset,
        listed.exclude,
        listed.estimator or model.inference,
    )


def _described(listed: Listed) -> str:
    parts = [
        listed.formula,
        listed.response,
        " ".join(f"+ {term}" for term in listed.covariates),
        *listed.terms.values(),
        listed.subset,
        "" if listed.exclude == "none" else f"without {listed.exclude}",
        listed.estimator,
    ]
    return ", ".join(filter(None, parts)) or "as declared"
