"""Check a grid against its data before anything is fitted, and find the rows that all its specifications can use.

What no choice of rows could mend, such as a misspelt column, is a mistake. What depends on the rows, such as a factor
with one level in a subset, is left for the specifications that meet it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from lmdiag_steps.data.columns import Dataset, Factor, Numbers
from lmdiag_steps.data.design import Design, build_design
from lmdiag_steps.data.model_frame import ModelFrame
from lmdiag_steps.data.values import Mask, missing
from lmdiag_steps.errors import Key, Mistake, collecting, raise_all, suggestion, under
from lmdiag_steps.grid.formulas import Formulas, variables_of
from lmdiag_steps.language.formula import Formula
from lmdiag_steps.language.nodes import Node, brief, deparse
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.sensitivity import GridSpec, Listed, Vary

_NEEDED = {"cluster": "cluster", "hac": "order_by"}


def grid_mistakes(dataset: Dataset, model_spec: ModelSpec, grid: GridSpec) -> list[Mistake]:
    """Their keys are relative to the grid's block. A broken model has its own mistakes, so its grid gets none."""
    try:
        design = build_design(dataset, model_spec)
    except Mistake:
        return []
    found: list[Mistake] = []
    with collecting(found):
        Survey(dataset, model_spec, design, grid)
    return found


class Survey:
    """Raises every mistake of the grid at once."""

    def __init__(self, dataset: Dataset, model: ModelSpec, design: Design, grid: GridSpec) -> None:
        optional = [term for group in grid.vary.covariates or () for term in group]
        self.formulas = Formulas(dataset, model.formula, optional)
        self.incomplete: set[str] = set()
        """The labels of the variables that may cost a specification rows."""
        self._model, self._frame = model, ModelFrame(dataset)
        self._found: list[Mistake] = []
        self._sound: set[str] = set()
        with self._at("focus"):
            self.focus = design.find_terms(grid.focus)
        for position, listed in enumerate(grid.specifications):
            with self._at("specifications", position):
                self._listed(("specifications", position), listed)
        if not grid.specifications:
            self._vary(grid.vary)
        raise_all(self._found)
        self.common: Mask | None = self._frame.used if grid.rows == "common" and self.incomplete else None

    @contextmanager
    def _at(self, *key: str | int) -> Iterator[None]:
        with collecting(self._found), under(*key):
            yield

    def _vary(self, vary: Vary) -> None:
        key, start = ("vary",), self.formulas.start(None)
        self._right_side(key, start, vary.covariates or [], vary.terms)
        for position, response in enumerate(vary.response or [None]):
            with self._at(*key, "response", position):
                self._response(start, response)
        for name, condition in vary.subset.items():
            with self._at(*key, "subset", name):
                self._condition(condition)
        for position, estimator in enumerate(vary.estimator or ()):
            with self._at(*key, "estimator", position):
                self._estimator(estimator)

    def _listed(self, key: Key, listed: Listed) -> None:
        with under("formula"):
            start = self.formulas.start(listed.formula)
        forms = {variable: [form] for variable, form in listed.terms.items()}
        self._right_side(key, start, [[term] for term in listed.covariates], forms)
        with self._at(*key, "formula" if listed.response is None else "response"):
            self._response(start, listed.response)
        with self._at(*key, "subset"):
            self._condition(listed.subset)
        with self._at(*key, "estimator"):
            self._estimator(listed.estimator)

    def _right_side(
        self, key: Key, start: Formula, groups: Sequence[Sequence[str]], forms: dict[str, list[str]]
    ) -> None:
        pieces: list[tuple[Key, Formula]] = [((*key, "formula"), Formula(None, start.right))]
        fixed = set(map(frozenset, start.expansion.terms))
        for position, group in enumerate(groups):
            with self._at(*key, "covariates", position):
                added = [self.formulas.terms(term) for term in group]
                pieces += [((*key, "covariates", position), formula) for formula in added]
                terms = {frozenset(term) for formula in added for term in formula.expansion.terms}
                if terms and terms <= fixed:
                    raise Mistake(
                        f"{' + '.join(group)} is in the formula already, so adding it changes nothing. "
                        "To make it optional, take it out of the formula."
                    )
        present = {label: None for _, formula in pieces for label in variables_of(formula)}
        replaced = set()
        for variable, alternatives in forms.items():
            with self._at(*key, "terms", variable):
                if (label := self.formulas.label(variable)) not in present:
                    raise Mistake(f"The formula has no variable {label}.{suggestion(label, present)}")
                replaced.add(label)
            for position, form in enumerate(alternatives):
                with self._at(*key, "terms", variable, position):
                    if not (formula := self.formulas.terms(form)).expansion.terms:
                        raise Mistake(f"{form} is not a term. To leave a variable out, list it under covariates.")
                    self._variables(formula, set())
        for place, formula in pieces:
            with self._at(*place):
                self._variables(formula, replaced)

    def _variables(self, formula: Formula, replaced: set[str]) -> None:
        for label, node in formula.expansion.variables.items():
            if label not in replaced and label not in self._sound:
                self._require(node)
                self._sound.add(label)

    def _require(self, node: Node) -> None:
        value, sources = self._frame.require(node, ()), self._frame.sources(node)
        if not sources:
            raise Mistake(f"{brief(node)} uses no column. A column's name takes backticks, not quotes.")
        if isinstance(value.column, Numbers):
            value.numbers()
        if value.absent.any() or np.any([missing(self._frame.scope.column(name)).any() for name in sources]):
            self.incomplete.add(deparse(node))

    def _response(self, start: Formula, text: str | None) -> None:
        node = start.response if text is None else self._frame.scope.parse(text)
        if node is None:
            raise Mistake("The formula needs a response before the ~, as in y ~ x.")
        self._require(node)
        self._frame.value(node).without_basis().numbers()

    def _condition(self, text: str | None) -> None:
        if text is not None:
            value = self._frame.scope.single(self._frame.scope.parse(text))
            if not (isinstance(value.column, Factor) and value.column.logical):
                raise Mistake(f"{value} is not a condition. Write one such as age > 40, or null for every row.")

    def _estimator(self, estimator: str | None) -> None:
        if (needed := _NEEDED.get(estimator or "")) and not getattr(self._model, needed):
            raise Mistake(f"The estimator {estimator} needs `{needed}:` in the model, with a column's name.")
