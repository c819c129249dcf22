import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import draw_curves
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.loess import Curve


def test_neither_a_curve_nor_its_band_crosses_a_place_without_support():
    x = np.linspace(0, 1, 11)
    panel = Panel(Axis(x), Axis([-2, 2]))
    blank = panel.canvas.pixels.copy()
    draw_curves(panel, [(Curve(x, 0 * x, margin=np.ones(11), unsupported=abs(x - 0.5) < 0.25), style.SMOOTH)])
    inked = (panel.canvas.pixels != blank).mean(axis=0)
    left, middle, right = (inked[int(share * len(inked))] for share in (0.15, 0.5, 0.85))
    assert middle == 0 and min(left, right) > 0.3
