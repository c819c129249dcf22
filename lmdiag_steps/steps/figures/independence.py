"""The residuals in the order that the independence checks use."""

import numpy as np

from lmdiag_steps.plots import independence as plots
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.independence import series
from lmdiag_steps.stats.patterns import autocorrelations
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.steps.figures.sketch import Z_95, Sketch


def draw(sketch: Sketch) -> None:
    if sketch.nothing_to_draw("independence", "Independence of the residuals"):
        return
    fit, subject = sketch.fit, sketch.subject
    # File order is left alone: grouping it by cluster would invent a sequence.
    clusters = None if subject.order is None else subject.clusters
    rows = series(fit.n, subject.order, clusters)
    values = rows.arrange(fit.whitened_residuals)
    places = largest(np.abs(values), len(sketch.outlying)).tolist()
    named = {place: subject.case_name(place if rows.order is None else int(rows.order[place])) for place in places}
    x = sketch.row
    if subject.order is not None:
        keys = " and ".join(sketch.label(key) for key in (subject.spec.cluster, subject.spec.order_by) if key)
        x = Axis(np.arange(1.0, fit.n + 1), f"Position, sorted by {keys}", whole=True)
    y = Axis(values, sketch.raw.label, include=[0])
    before = Axis(np.append(np.nan, np.where(rows.linked, values[:-1], np.nan)), "The residual before", include=[0])
    correlations, counts = autocorrelations(values, None if clusters is None else clusters[rows.order])
    slope = rows.lag_product(fit.whitened_residuals) / (np.nansum(before.values**2) or np.nan)
    margins = np.minimum(Z_95 / np.sqrt(np.maximum(counts, 1)), 1)
    png = plots.independence(Cloud(x, y, named), Cloud(before, y, named), slope, correlations, margins)
    sketch.save("independence", png)
