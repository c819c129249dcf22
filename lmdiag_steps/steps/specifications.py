"""Fit and diagnose one batch of a grid's specifications."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from lmdiag_steps.errors import Mistake, each
from lmdiag_steps.grid.choices import Specification, specifications
from lmdiag_steps.grid.exclusions import Dropped, lost_groups
from lmdiag_steps.grid.results import Results
from lmdiag_steps.grid.samples import Member, Sample, samples
from lmdiag_steps.grid.selection import Selection, SharedColumns
from lmdiag_steps.grid.survey import Survey
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.column_bank import ColumnBank
from lmdiag_steps.stats.inference import standard_errors
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.reweighting import blurred, reweight
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.context import Context, fit_design, response_of
from lmdiag_steps.steps.inputs import GridInputs
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.steps.output import Output
from lmdiag_steps.steps.wls import NO_VARIANCE, variance_design, variance_response
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts.flags import influence_flags, leverage_flags, outlier_flags
from lmdiag_steps.verdicts.phrases import counted
from lmdiag_steps.verdicts.subject import Subject

_FLAGS = {"outliers": outlier_flags, "high_leverage": leverage_flags, "influential": influence_flags}
_IMPRECISE = "The reweighted fit is no guide: its estimated weights lose too much precision."
_WORTH_SHARING = 3  # formulas
_MOST_SHARED_VALUES = 15_000_000  # a bank holds twice this, and each fit up to as much again
_MOST_VALUES_WITH_FORMS = 2_000_000  # the checks keep about ten forms of each column


def run(inputs: GridInputs, out: Output) -> None:
    context = Context(inputs.model)
    survey = Survey(context.dataset, context.spec, context.design, inputs.grid)
    context.make_room()
    batch = _Batch(context, inputs, survey)
    chosen = specifications(inputs.grid, context.spec, inputs.specifications)
    for sample in samples(context.dataset, context.spec, survey, chosen):
        batch.fit_sample(sample)
    out.table("specifications", batch.results.columns(inputs.grid))


class _Model:
    """A design, and the way to fit it. Fits are not kept: on large data there is room for only one."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.design = selection, (design := selection.design)
        self.column: Callable[[int], Floats] = selection.column
        self.matrix: Callable[[], Floats] = selection.matrix
        self.fit: Callable[[], LinearFit] = lambda: fit_design(design, selection.matrix(), design.weights)
        self.shared_forms: dict[Hashable, Any] | None = None

    def draw_on(self, bank: ColumnBank, columns: list[int], forms: dict[Hashable, Any]) -> None:
        self.shared_forms = forms if bank.x.size <= _MOST_VALUES_WITH_FORMS else None
        self.column = lambda position: bank.x[:, columns[position]]
        self.matrix = lambda: np.asfortranarray(bank.x[:, columns])
        self.fit = partial(bank.fit, columns, self.design.has_intercept)


class _Batch:
    def __init__(self, context: Context, inputs: GridInputs, survey: Survey) -> None:
        self.context, self._focus = context, survey.focus
        self.results = Results(survey, context.design, context.spec, JUDGES)
        self._judged_as: Callable[[str], ModelSpec] = cache(
            lambda errors: context.spec.model_copy(update={"inference": errors, "focus": inputs.grid.focus})
        )

    def fit_sample(self, sample: Sample) -> None:
        for member, model in self._models(sample):
            by_exclusion: dict[str, list[Specification]] = {}
            for specification in member.specifications:
                by_exclusion.setdefault(specification.exclude, []).append(specification)
            for exclusion, chosen in by_exclusion.items():
                try:
                    reduced, dropped = self._without(exclusion, sample, member, model)
                except Mistake as mistake:
                    self._refuse(member, chosen, mistake)
                else:
                    self._estimate(member, chosen, reduced, dropped)

    def _models(self, sample: Sample) -> Iterator[tuple[Member, _Model]]:
        shared, waiting = SharedColumns(), []
        for member in sample.members:
            try:
                model = _Model(sample.select(member.recipe))
            except Mistake as mistake:
                self._refuse(member, member.specifications, mistake)
            else:
                waiting.append((member, model, shared.add(model.selection)))
        if len(waiting) >= _WORTH_SHARING and len(waiting[0][1].design.rows) * shared.width <= _MOST_SHARED_VALUES:
            first = waiting[0][1].design
            bank = ColumnBank(shared.matrix(len(first.rows)), response_of(first), first.weights, first.offset)
            forms: dict[Hashable, Any] = {}
            for _, model, columns in waiting:
                model.draw_on(bank, columns, forms)
        # A design keeps the vectors that it was asked for, so each is let go once it is done.
        del shared
        while waiting:
            yield waiting.pop()[:2]

    def _without(self, exclusion: str, sample: Sample, member: Member, model: _Model) -> tuple[_Model, Dropped]:
        if exclusion == "none":
            return model, Dropped(0, {})
        flagged = _FLAGS[exclusion](self._subject(model, model.fit(), self.context.spec.inference, ()))
        if not flagged.any():
            return model, Dropped(0, {})
        cautions = lost_groups(exclusion, flagged, model.selection, self._focus)
        among = np.zeros(model.design.n_rows, bool)
        among[model.design.rows[~flagged]] = True
        try:
            return _Model(sample.select_among(member.recipe, among)), Dropped(int(flagged.sum()), cautions)
        except Mistake as mistake:
            # Its advice is for a model that was declared on these rows.
            cause = each(mistake)[0].message.partition(". ")[0].removesuffix(".")
            raise Mistake(f"Excluding {exclusion} drops {counted(int(flagged.sum()), 'row')}. Then {cause}.") from None

    def _estimate(self, member: Member, chosen: Sequence[Specification], model: _Model, dropped: Dropped) -> None:
        fit, reweighted = model.fit(), False
        for specification in sorted(chosen, key=lambda one: one.estimator == "wls"):
            errors = specification.estimator
            if errors == "wls":
                errors = errors_after_reweighting(self.context.spec.inference)
                if not reweighted:
                    if (log_squares := variance_response(fit)) is None:
                        self.results.refuse(specification, member.recipe.text, NO_VARIANCE)
                        continue
                    before = _errors(model, fit, errors)
                    del fit
                    fit, reweighted = self._reweighted(model, log_squares), True
                    losses = np.flatnonzero(blurred(before, _errors(model, fit, errors), fit.has_intercept)).tolist()
                    vague = {model.selection.names[column]: _IMPRECISE for column in losses}
                    dropped = dropped._replace(cautions=vague | dropped.cautions)
            judged = partial(self._subject, model, fit, errors)
            self.results.add(specification, member.recipe.text, model.selection, judged, dropped)
            del judged

    def _reweighted(self, model: _Model, log_squares: Floats) -> LinearFit:
        design = model.design
        weights = reweight(
            log_squares, variance_design(design, self.context.spec, model.matrix)[0], design.weights
        ).weights
        return fit_design(design, model.matrix(), weights)

    def _subject(self, model: _Model, fit: LinearFit, errors: str, focus: Sequence[Term]) -> Subject:
        design = model.design
        return Subject(
            fit=fit,
            spec=self._judged_as(errors),
            names=model.selection.names,
            terms=model.selection.terms,
            column=model.column,
            case_name=lambda case: self.context.row_name(int(design.rows[case])),
            focus=focus,
            order=design.order,
            clusters=design.clusters,
            shared_forms=model.shared_forms,
        )

    def _refuse(self, member: Member, chosen: Sequence[Specification], mistake: Mistake) -> None:
        for specification in chosen:
            self.results.refuse(specification, member.recipe.text, each(mistake)[0].message)


def _errors(model: _Model, fit: LinearFit, kind: str) -> Floats:
    """For every column of the design."""
    errors = np.full(len(model.selection.names), np.nan)
    errors[fit.kept] = standard_errors(fit, kind, model.design.order, model.design.clusters)
    return errors


def errors_after_reweighting(inference: str) -> str:
    """Classical errors treat estimated weights as known, and are too small. Weights do not undo dependence."""
    return "hc3" if inference == "classical" else inference
