"""The size of the residuals against the fitted values and each predictor."""

import numpy as np

from lmdiag_steps.plots import heteroscedasticity as plots
from lmdiag_steps.plots import style
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.steps.figures.sketch import Sketch


def draw(sketch: Sketch) -> None:
    if sketch.nothing_to_draw("spread", "Spread of the residuals"):
        return
    y = sketch.spread
    mean = float(y.values.mean(where=~np.isnan(y.values)))

    def cloud(name: str | None) -> Cloud:
        x = sketch.fitted if name is None else sketch.predictors[name]
        return sketch.smoothed("spread", x, y, sketch.outlying, band=True)

    names = [None, *sketch.variables(y.values, style.PANELS_A_PAGE - 1)]
    sketch.pages("spread", names, lambda some, page: plots.spread(map(cloud, some), mean, page))
    sketch.save_curves()
