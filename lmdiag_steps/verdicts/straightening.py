"""The residuals once the mean has the shape that the formula misses."""

from math import nan

import numpy as np

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.linearity import Bent, bend
from lmdiag_steps.verdicts.curves import alarming_curves
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.interactions import Strongest, alarming_interaction
from lmdiag_steps.verdicts.predictors import predictor
from lmdiag_steps.verdicts.subject import Subject, forget, once

_MERE_ROUNDING = 1e-4  # of the residual variation, left by a curve


def leading_interaction(subject: Subject) -> Strongest | None:
    """An alarming interaction, unless a curve explains more: among related predictors, each can fake the other."""
    found = alarming_interaction(subject)
    return found if found and all(found.test.share > curve.share for _, curve in alarming_curves(subject)) else None


def straightened(subject: Subject, fit: LinearFit) -> Bent | None:
    """A fit with the subject's largest alarming curve or interaction added, if there is one."""
    if crossed := leading_interaction(subject):
        return bend(fit, crossed.test.variable(fit))
    if not (found := alarming_curves(subject)):
        return None
    axis, curve = max(found, key=lambda pair: pair[1].share)
    return bend(fit, predictor(subject, axis).bends[curve.alarming_bend])


def errors(subject: Subject) -> tuple[Floats, Floats]:
    """The standardized residuals that spread and tails are judged on, and one less their leverages.

    A curve left in them would fake both an uneven spread and skew.
    """
    found = _errors(subject)
    if subject.is_long:
        forget(subject, _errors)
    return found


@once
def _errors(subject: Subject) -> tuple[Floats, Floats]:
    fit = judged_fit(subject)
    bent = straightened(subject, fit)
    if bent is None:
        return fit.standardized, fit.one_minus_hat
    is_exact = np.linalg.norm(bent.residuals()) ** 2 <= _MERE_ROUNDING * fit.rss or fit.df_residual < 3
    return np.full(fit.n, nan) if is_exact else bent.standardized(), bent.one_minus_hat()
