"""The bars of the terms' variance inflation."""

from collections.abc import Sequence

from lmdiag_steps.plots import style
from lmdiag_steps.plots import vif as plots
from lmdiag_steps.stats.collinearity import Inflation
from lmdiag_steps.steps.figures.sketch import Sketch, ranked


def draw(sketch: Sketch, inflation: Inflation) -> None:
    terms, values = sketch.subject.terms, inflation.gvif_adjusted**2

    def bars(some: Sequence[int], page: str) -> bytes:
        return plots.inflation([terms[j].name for j in some], values[some], sketch.subject.spec.thresholds.vif, page)

    room = style.LINES_A_PAGE
    order = ranked(range(len(terms)), lambda j: terms[j] in sketch.subject.focus, lambda j: values[j], room)
    sketch.pages("vif", order, bars, room)
