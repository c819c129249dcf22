"""The fitted mean at new values of the predictors."""

import numpy as np
from scipy.special import stdtrit

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.loess import Curve


def mean_curve(fit: LinearFit, x: Floats, matrix: Floats, offset: Floats | None) -> Curve:
    """R's `predict(interval = "confidence")`: a classical, pointwise 95% band. Aliased coefficients count as zero."""
    rows = matrix[:, fit.kept]
    rows[~np.isfinite(rows).all(axis=1)] = np.nan
    error = fit.sigma * np.linalg.norm(rows @ fit.r_inverse, axis=1)
    mean = rows @ fit.coefficients + (0 if offset is None else offset)
    return Curve(x, mean, error, stdtrit(fit.df_residual or np.nan, 0.975) * error)
