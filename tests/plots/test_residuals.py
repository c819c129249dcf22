import numpy as np

from lmdiag_steps.plots import residuals
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud
from lmdiag_steps.stats.loess import Curve


def test_the_smooth_against_leverage_stops_short_of_lone_cases():
    hat, grid = np.r_[np.linspace(0.01, 0.1, 98), 0.25, 0.35], np.linspace(0.01, 0.35, 50)
    cloud = Cloud(Axis(hat), Axis(np.sin(100 * hat)), curve=Curve(grid, np.zeros(50)))
    drawn = ~np.isnan(residuals._smoothed_in_the_crowd(cloud).curve.fit)
    assert drawn[grid < 0.09].all()
    assert not drawn[grid > 0.1].any()
