"""The size of the residuals against fitted values and each predictor."""

from collections.abc import Iterable

from lmdiag_steps.plots import key, style
from lmdiag_steps.plots.charts import Cloud, scatter, smooth_entry
from lmdiag_steps.plots.figure import figure


def spread(clouds: Iterable[Cloud], mean: float, page: str) -> bytes:
    hint = "Ideal: level smooths whose bands hold the dashed line, and boxes at one height."
    legend = [
        smooth_entry(),
        key.entry("pointwise 95% band", style.SMOOTH, "band"),
        key.entry("overall mean", style.REFERENCE, "dashed"),
    ]
    panels = (scatter(cloud, level=mean) for cloud in clouds)
    return figure(f"Spread of the residuals{page}", hint, panels, legend=legend)
