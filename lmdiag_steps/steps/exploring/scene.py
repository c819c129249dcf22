"""What the parts of the `explore` step share: the variables in order of importance, and the notes."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lmdiag_steps.language.nodes import names_in
from lmdiag_steps.language.syntax import parse_expression
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.summary import type_two_anova
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.figures.sketch import Sketch
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.study.model import Explore


class Scene(Sketch):
    def __init__(self, context: Context, out: Output) -> None:
        super().__init__(context, out)
        self.design, self.out = context.design, out
        self.options = context.spec.explore if isinstance(context.spec.explore, Explore) else Explore()
        self.draws = context.spec.figures != "none"
        self._notes: list[tuple[str, str]] = []

    @cached_property
    def outcome(self) -> Predictor:
        return Predictor(self.design.response, self.observed)

    @cached_property
    def strengths(self) -> dict[str, float]:
        """By source column: how much the residual sum of squares rises without all the terms that use it."""
        columns: dict[str, tuple[int, ...]] = {}
        for term in self.design.terms:
            for source in term.sources:
                columns[source] = columns.get(source, ()) + term.columns
        groups = [Term(source, used, "numeric", (source,), (source,)) for source, used in columns.items()]
        return {test.term: test.sum_of_squares for test in type_two_anova(self.fit, groups)}

    def sources_of(self, name: str) -> set[str]:
        return {name} if name in self.strengths else set(names_in(parse_expression(name))) & self.strengths.keys()

    def strongest_first(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: -max((self.strengths[s] for s in self.sources_of(name)), default=0))

    def leading(self, names: Sequence[str], room: int) -> list[str]:
        """All, in their own order, if there is room; else the focus and then the strongest."""
        if len(names) <= room:
            return list(names)
        focus = {source for term in self.subject.focus for source in term.sources}
        return sorted(self.strongest_first(names), key=lambda name: not focus & self.sources_of(name))[:room]

    @cached_property
    def factors(self) -> list[str]:
        return [name for name in self.predictors.names if self.predictors[name].codes is not None]

    @cached_property
    def numeric(self) -> list[str]:
        """Of several functions of one column, only the column itself, or else the first."""
        first: dict[frozenset[str], str] = {}
        for name in self.predictors.names:
            sources = frozenset(self.sources_of(name))
            if name not in self.factors and (sources not in first or name in sources):
                first[sources] = name
        return list(first.values())

    @cached_property
    def shown(self) -> list[str]:
        wanted = {*self.factors, *self.numeric}
        return [name for name in self.predictors.names if name in wanted]

    def some_rows(self, most: int) -> Ints:
        """All of the fit's rows, or a fixed random sample of them."""
        return np.sort(np.random.default_rng(0).choice(self.fit.n, min(most, self.fit.n), replace=False))

    def note(self, topic: str, message: str) -> None:
        self._notes.append((topic, message))

    def save_notes(self) -> None:
        topics, messages = ([note[i] for note in self._notes] for i in range(2))
        columns = {"topic": texts(topics), "term": texts(None for _ in topics), "message": texts(messages)}
        self.out.table("notes", columns | {"alarming": np.zeros(len(topics), bool)})


def part_of(shown: Sequence[str], names: Sequence[str]) -> str:
    """Words for the end of a title."""
    return f" ({len(shown)} of {len(names):,} predictors: the focus and the strongest)" * (len(shown) < len(names))
