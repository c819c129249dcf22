"""Partial residuals for each term, added-variable plots for each slope, and the Box-Cox profile."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lmdiag_steps.plots import linearity as plots
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, scatter
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.box_cox import BoxCox
from lmdiag_steps.stats.partial import PartialResiduals
from lmdiag_steps.stats.patterns import adjusted_column
from lmdiag_steps.stats.sampling import sampled_rows
from lmdiag_steps.steps.figures import interaction
from lmdiag_steps.steps.figures.influence import ranked_coefficients
from lmdiag_steps.steps.figures.predictors import Predictor
from lmdiag_steps.steps.figures.sketch import Sketch, ranked
from lmdiag_steps.verdicts.straightening import leading_interaction


def draw(sketch: Sketch, partial: PartialResiduals, profile: BoxCox | None) -> None:
    if sketch.nothing_to_draw("partial_residuals", "Partial residuals"):
        return
    _partial_residuals(sketch, partial)
    _added_variables(sketch)
    if found := leading_interaction(sketch.subject):
        interaction.draw(sketch, found)
    if profile:
        sketch.save("box_cox", plots.box_cox(profile, sketch.response))
    sketch.save_curves()


def _partial_residuals(sketch: Sketch, partial: PartialResiduals) -> None:
    fit, terms = sketch.fit, sketch.subject.terms
    strength = sketch.pattern_in(fit.standardized)

    def share_of(j: int) -> Floats:
        return partial.shares(slice(j, j + 1))[0]

    def by_share(j: int, share: Floats) -> Predictor:
        return Predictor(terms[j].name, Axis(share, f"Share of {terms[j].name} in the fit", pin=True))

    def cloud(j: int) -> tuple[Cloud, tuple[Floats, Floats] | None]:
        share = share_of(j)
        x = sketch.predictors.of_term(terms[j]) or by_share(j, share)
        y = Axis(share + fit.residuals, f"Partial residual: {sketch.response}", pin=x.axis.has_far_values)
        smoothed = replace(sketch.smoothed("partial_residuals", x, y, sketch.outlying), title=terms[j].name)
        if x.codes is not None:
            return smoothed, None
        # The share is a function of x, so a few rows along x trace it.
        rows = np.append(sampled_rows(fit.n), [x.axis.values.argmin(), x.axis.values.argmax()])
        rows = rows[np.unique(x.axis.share(x.axis.values[rows]).round(2), return_index=True)[1]]
        return smoothed, (x.axis.values[rows], share[rows])

    estimable = [j for j, term in enumerate(terms) if len(fit.positions(term.columns))]
    order = ranked(
        estimable,
        lambda j: terms[j] in sketch.subject.focus,
        lambda j: strength(sketch.predictors.of_term(terms[j]) or by_share(j, share_of(j))),
    )
    sketch.pages("partial_residuals", order, lambda some, page: plots.partial_residuals(map(cloud, some), page))


def _added_variables(sketch: Sketch) -> None:
    fit, residuals = sketch.fit, sketch.raw
    measured = {int(p) for term in sketch.subject.terms if term.kind == "numeric" for p in fit.positions(term.columns)}
    adjusted = "weighted and adjusted" if sketch.weighted else "adjusted"
    detrended_pages = []

    def added_page(positions: Sequence[int], page: str) -> bytes:
        added, detrended = [], []
        for position in positions:
            name, estimate = sketch.coefficient_names[position], float(fit.coefficients[position])
            values = adjusted_column(fit, position)
            # The far values of a dummy are its own rows, which are what the plot is about.
            x = Axis(values, f"{sketch.label(name)}, {adjusted}", pin=position in measured)
            y = Axis(residuals.values + estimate * values, f"{sketch.response}, {adjusted}", pin=x.has_far_values)
            named = sketch.named(np.abs(values * residuals.values))
            added.append(plots.added_variable_panel(Cloud(x, y, named, title=name), estimate).finished())
            detrended.append(scatter(sketch.smoothed("detrended", Predictor(name, x), residuals, named)).finished())
            del x, y, values
        detrended_pages.append(plots.detrended(detrended, page))
        return plots.added_variables(added, page)

    slopes = ranked_coefficients(sketch, range(int(fit.has_intercept), fit.k))
    sketch.pages("added_variables", slopes, added_page)
    sketch.pages("detrended", slopes, lambda *_: detrended_pages.pop(0))
