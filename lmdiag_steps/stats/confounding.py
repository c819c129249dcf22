"""How strong an omitted confounder must be to explain a coefficient away (Cinelli and Hazlett, 2020).

Strength is a pair of partial R² values: with the focus column given the other columns, and with the response given
them all. The change of the estimate is exact. Tests use classical standard errors.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit


class Strength(NamedTuple):
    with_focus: float
    with_response: float


class Exposure(NamedTuple):
    """A coefficient, as far as confounding is concerned."""

    estimate: float
    std_error: float
    df: int

    @property
    def cohens_f(self) -> float:
        return abs(self.estimate) / self.std_error / self.df**0.5

    @property
    def partial_r2(self) -> float:
        """With the response. A confounder that explains less of the focus column cannot bring the estimate to 0."""
        return self.cohens_f**2 / (1 + self.cohens_f**2)

    def robustness_value(self, alpha: float = 1) -> float:
        """The partial R², with both, that a confounder needs for a p-value of `alpha`: by default an estimate of 0."""
        f, critical = self.cohens_f, float(stdtrit(self.df - 1, 1 - alpha / 2)) / (self.df - 1) ** 0.5
        if f <= critical:
            return 0.0
        # Past this point the worst confounder explains less of the response than it might, and so widens the interval.
        if f * critical > 1:
            return (f**2 - critical**2) / (1 + f**2)
        return 2 / (1 + (1 + 4 / (f - critical) ** 2) ** 0.5)

    def adjusted(self, strength: Strength) -> "Exposure":
        """The coefficient once a confounder is added that draws it towards 0."""
        focus, response = strength
        bias = self.std_error * (self.df * response * focus / (1 - focus)) ** 0.5
        error = self.std_error * ((1 - response) / (1 - focus) * self.df / (self.df - 1)) ** 0.5
        return Exposure(self.estimate - float(np.copysign(bias, self.estimate)), error, self.df - 1)

    def contour(self, share: float, with_focus: Floats) -> Floats:
        """The partial R² with the response at which a confounder takes away `share` of the estimate."""
        return (share * self.cohens_f) ** 2 * (1 - with_focus) / with_focus


def exposure(fit: LinearFit, position: int) -> Exposure | None:
    """None if the fit leaves no residuals for a confounder to explain."""
    if fit.is_perfect or fit.df_residual < 2:
        return None
    error = fit.sigma * float(fit.unscaled_errors[position])
    return Exposure(float(fit.coefficients[position]), error, fit.df_residual)


def covariate_strength(fit: LinearFit, position: int, covariate: Ints) -> Strength:
    """That of some of the fit's own columns, taken together."""
    basis = np.linalg.qr(fit.r_inverse[covariate].T)[0]
    shared = fit.r_inverse[position] / fit.unscaled_errors[position] @ basis
    explained = float(np.square(fit.r @ fit.coefficients @ basis).sum())
    return Strength(float(shared @ shared), explained / (explained + fit.rss))


def bound(covariate: Strength, multiple: float) -> Strength | None:
    """The most that a confounder unrelated to the covariates can explain if it is `multiple` times as strong as one.

    None if so strong a confounder would explain all of the focus column or of the response.
    """
    focus, response = covariate
    if (1 + multiple) * focus >= 1 or response >= 1:
        return None
    # Adjusting for the focus column makes the confounder and the covariate related.
    collider = multiple * focus**2 / ((1 - multiple * focus) * (1 - focus))
    with_response = (multiple**0.5 + collider**0.5) ** 2 / (1 - collider) * response / (1 - response)
    return Strength(multiple * focus / (1 - focus), with_response) if with_response < 1 else None
