"""A test of several coefficients at once, under any kind of standard error."""

import numpy as np
from scipy import special

from lmdiag_steps.stats import inference
from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.linear_fit import LinearFit

_SINGULAR = 1e-12


def joint_p_value(fit: LinearFit, positions: Ints, kind: str, order: Ints | None, clusters: Ints | None) -> float:
    """Wald's (1943) test, in its F form, that the coefficients at `positions` are all zero.

    With classical errors it is the F test for dropping them. It is NaN where their covariance is singular, as with
    fewer clusters than coefficients.
    """
    covariance = inference.covariance(fit, kind, order, clusters)[np.ix_(positions, positions)]
    if fit.is_perfect or not len(positions) or not (np.diagonal(covariance) > 0).all():
        return np.nan
    errors = np.sqrt(np.diagonal(covariance))
    variances, axes = np.linalg.eigh(covariance / np.outer(errors, errors))
    if variances[0] < _SINGULAR:
        return np.nan
    statistic = np.mean(((fit.coefficients[positions] / errors) @ axes) ** 2 / variances)
    return float(special.fdtrc(len(positions), inference.degrees_of_freedom(fit, kind, clusters), statistic))
