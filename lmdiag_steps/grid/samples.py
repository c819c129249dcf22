"""A batch's specifications, in groups that share their rows and their response."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from lmdiag_steps.data.columns import Dataset
from lmdiag_steps.data.declaration import Declaration, declare
from lmdiag_steps.data.design import Design
from lmdiag_steps.data.model_matrix import Layout, Variable
from lmdiag_steps.data.values import Mask
from lmdiag_steps.errors import Mistake
from lmdiag_steps.grid.choices import Specification
from lmdiag_steps.grid.formulas import Recipe
from lmdiag_steps.grid.selection import Selection, Source
from lmdiag_steps.grid.survey import Survey
from lmdiag_steps.language.formula import Formula, parse_formula
from lmdiag_steps.study.model import ModelSpec


@dataclass(eq=False)
class Member:
    """A formula on a subset, and the specifications that differ only in what is done with it."""

    recipe: Recipe
    specifications: list[Specification] = field(default_factory=list)


class Sample:
    """Members with the same rows and response. The data are consulted only for a variable that is new to them."""

    def __init__(self, dataset: Dataset, model: ModelSpec, among: Mask | None, members: list[Member]) -> None:
        self.members = members
        self._dataset, self._model, self._among = dataset, model, among
        self._first: Declaration | None = None
        self._variables: dict[str, Variable] = {}
        self._latest: tuple[Formula, Source | None] | None = None

    def select(self, recipe: Recipe) -> Selection:
        """Raises the mistake that a model declared with this formula would get."""
        if not recipe.left_out:
            return Selection(self._source(recipe.wider))
        if self._latest is None or self._latest[0] is not recipe.wider:
            self._latest = recipe.wider, None
            with suppress(Mistake):  # the covariate that is to blame may be one of those left out
                self._latest = recipe.wider, self._source(recipe.wider)
        if source := self._latest[1]:
            return Selection(source, recipe.left_out)
        return Selection(self._source(parse_formula(recipe.text)))

    def select_among(self, recipe: Recipe, rows: Mask) -> Selection:
        """Fewer rows may have fewer levels, so nothing is shared."""
        return Selection(Source(Design(self._dataset, self._declare(recipe.text, rows))))

    def _source(self, formula: Formula) -> Source:
        terms, known = formula.expansion.terms, self._variables
        if self._first is None or not terms or not all(label in known for term in terms for label in term):
            declared = self._declare(formula.text, self._among)
            known.update(declared.layout.variables)
            self._first = self._first or declared
        layout = Layout(terms, known, formula.expansion.has_intercept)
        return Source(Design(self._dataset, replace(self._first, formula=formula, layout=layout)))

    def _declare(self, formula: str, rows: Mask | None) -> Declaration:
        return declare(self._dataset, self._model.model_copy(update={"formula": formula}), rows)


def samples(
    dataset: Dataset, model: ModelSpec, survey: Survey, specifications: Sequence[Specification]
) -> Iterator[Sample]:
    """One at a time, so that each can be freed before the next reads its columns."""
    costly = frozenset(survey.incomplete if survey.common is None else ())
    members: dict[tuple, Member] = {}
    found: dict[tuple, list[Member]] = {}
    for one in specifications:
        if (key := (one.formula, one.covariates, one.response, one.forms, one.condition)) not in members:
            members[key] = Member(survey.formulas.recipe(one, costly))
            found.setdefault((one.condition, *_shared(members[key].recipe, costly)), []).append(members[key])
        members[key].specifications.append(one)
    for (condition, *_), group in found.items():
        conditions = [survey.formulas.label(text) for text in (model.subset, condition) if text is not None]
        subset = " & ".join(f"({text})" for text in conditions) if len(conditions) > 1 else "".join(conditions)
        group.sort(key=lambda member: member.recipe.wider.text)
        yield Sample(dataset, model.model_copy(update={"subset": subset or None}), survey.common, group)


def _shared(recipe: Recipe, costly: frozenset[str]) -> tuple:
    try:
        expansion = recipe.wider.expansion
    except Mistake:  # such as a covariate that is also the response
        return (recipe.text,)
    return next(iter(expansion.variables)), expansion.offsets, costly.intersection(expansion.variables)
