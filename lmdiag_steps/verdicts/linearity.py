"""Is the mean a straight-line function of each term?"""

from dataclasses import replace
from math import isnan

import numpy as np

from lmdiag_steps.stats.blocks import Ints
from lmdiag_steps.stats.box_cox import BoxCox
from lmdiag_steps.stats.columns import equal_rows, standardized
from lmdiag_steps.stats.interaction import interaction
from lmdiag_steps.stats.linearity import curvature, lack_of_fit, partial_correlations, reset
from lmdiag_steps.stats.outcome import Outcome, chi_squared
from lmdiag_steps.verdicts.binary import is_binary
from lmdiag_steps.verdicts.check import NEAR_MISS, Check
from lmdiag_steps.verdicts.curves import LACK_OF_FIT_SHARE, Curve, alarming_curves, curves
from lmdiag_steps.verdicts.grading import grade, level, not_computable, nothing_found, reported
from lmdiag_steps.verdicts.gross import judged_fit, noting_outliers, unjudged
from lmdiag_steps.verdicts.interactions import WIDEST_TERM, strongest_interaction
from lmdiag_steps.verdicts.phrases import percent
from lmdiag_steps.verdicts.predictors import could_repeat
from lmdiag_steps.verdicts.straightening import leading_interaction
from lmdiag_steps.verdicts.subject import Subject, once
from lmdiag_steps.verdicts.unevenness import local_spread, power_profile

_NO_RESET = "Powers of the fitted values add nothing new to this model, or use up its residuals."
_NO_SQUARE = "Its square adds nothing new: the term has two values, or the model already holds the square."
_NO_REPEATS = "It needs rows with equal predictors and different responses, in more groups than there are coefficients."
_NO_PAIR = f"It needs two terms of at most {WIDEST_TERM} columns whose interaction is new, and rows enough to add it."
_ENOUGH_REPEATS = 5
_PLAIN = 0.001  # with a smaller p-value, "no sign" would be untrue


def checks(subject: Subject) -> list[Check]:
    fit, terms = subject.fit, [term for term in subject.terms if term.kind == "numeric"]
    blank = unjudged(subject, "")
    if blank and blank.status == "not_computable":
        squares = [not_computable("curvature", blank.message, term.name) for term in terms]
        names = ["reset", *["curvature"] * (not terms), "interaction", "lack_of_fit", "box_cox"]
        return squares + [not_computable(name, blank.message) for name in names]
    if blank:
        per_term, overall, repeats = [replace(blank, term=term.name) for term in terms], blank, blank
    else:
        overall, *per_term = (_curve_verdict(subject, curve) for curve in curves(subject))
        repeats = _repeats_verdict(subject)
    groups = _groups(subject)
    pure = None if groups is None else lack_of_fit(fit, groups)
    found = [
        reported(overall, "reset", reset_outcome(subject), _NO_RESET),
        *(reported(v, "curvature", o, _NO_SQUARE) for v, o in zip(per_term, _square_tests(subject), strict=True)),
        replace(blank, check="interaction") if blank else _interaction(subject),
        reported(repeats, "lack_of_fit", pure.outcome if pure else None, _NO_REPEATS),
    ]
    if not terms:
        found.append(not_computable("curvature", "The model has no plain numeric term."))
    return [*found, _box_cox(subject, any(check.is_alarm for check in found))]


def alarms(subject: Subject) -> list[Check]:
    """The alarms among `checks`, without the statistics, and without Box-Cox, which only ever seconds one."""
    verdicts = [
        _curve_verdict(subject, curve)
        for _, curve in alarming_curves(subject)
        if (not isnan(curve.square_correlation) if curve.term else reset_outcome(subject))
    ]
    if leading_interaction(subject):
        verdicts.append(_interaction(subject))
    if _groups(subject) is not None:
        verdicts.append(_repeats_verdict(subject))
    return [verdict for verdict in verdicts if verdict.is_alarm]


@once
def reset_outcome(subject: Subject) -> Outcome | None:
    return reset(subject.fit)


def _square_tests(subject: Subject) -> list[Outcome | None]:
    fit = subject.fit
    if judged_fit(subject) is fit:
        correlations = [curve.square_correlation for curve in curves(subject)[1:]]
    else:
        columns = (standardized(subject.column(term.columns[0])) for term in subject.terms if term.kind == "numeric")
        squares = ((values + centre * (not fit.has_intercept)) ** 2 for values, centre in columns)
        correlations = [partial_correlations(fit, square[None])[0] for square in squares]
    return [None if isnan(correlation) else curvature(correlation, fit) for correlation in correlations]


def _curve_verdict(subject: Subject, curve: Curve) -> Check:
    limits, name = subject.spec.thresholds, curve.term.name if curve.term else None
    status = grade(curve.evidence, curve.share, limits.curve, limits.curve_fail)
    along, size = name or "the fitted values", f"{percent(curve.share)} of the residual variation"
    if status != "pass":
        what = "What the model leaves over" if _is_bent_already(subject, curve) else "The response"
        message = f"{what} {curve.shape} along {along}: a curve explains {size}."
    elif curve.evidence < 1:
        message = f"A slight curve along {along} explains only {size}."
    elif curve.share >= limits.curve and curvature(curve.share**0.5, judged_fit(subject)).p_value < _PLAIN:
        message = f"A curve along {along} explains {size}, but related rows, an uneven spread or chance could fake it."
    else:
        message = nothing_found(subject, f"a curve along {along}")
    verdict = Check("curvature" if name else "reset", status, message, name, effect=curve.share, threshold=limits.curve)
    if verdict.is_alarm:
        verdict.suspect = name
    if name and isnan(curve.square_correlation):
        verdict = Check("curvature", "info", f"Not judged. {_NO_SQUARE}", name)
    return noting_outliers(subject, verdict)


def _is_bent_already(subject: Subject, curve: Curve) -> bool:
    """Then the shape that is found is not the response's own."""
    sources = [source for term in subject.terms if term.kind in ("numeric", "basis") for source in term.sources]
    if curve.term:
        return any(sources.count(source) > 1 for source in curve.term.sources)
    return len(set(sources)) < len(sources) or any(term.kind == "basis" for term in subject.terms)


def _interaction(subject: Subject) -> Check:
    if (found := strongest_interaction(subject)) is None:
        return not_computable("interaction", _NO_PAIR)
    limits, (first, second), share = subject.spec.thresholds, found.pair, found.test.share
    status, size = grade(found.evidence, share, limits.curve, limits.curve_fail), percent(share)
    explains = f"the interaction {found.name} explains {size} of the residual variation"
    if leading_interaction(subject):
        message = f"The effect of {first.name} depends on {second.name}: {explains}."
    elif status != "pass":
        status, message = "info", f"A curve can fake this, so mend it first, but {explains}."
    elif found.evidence < 1:
        message = f"The interaction {found.name} explains only {size} of the residual variation."
    elif share >= limits.curve and found.test.outcome.p_value * found.among < limits.alpha:
        message = f"Although {explains}, {NEAR_MISS} once the many checks and other faults are allowed for."
    else:
        strongest = f" The strongest of {found.among} is {found.name}." * (found.among > 1)
        message = nothing_found(subject, "a missing interaction") + strongest
    verdict = Check("interaction", status, message, effect=share, threshold=limits.curve, suspect=found.name)
    # The plain test is of the fit as it stands, with any outliers.
    plain = found.test if judged_fit(subject) is subject.fit else interaction(subject.fit, found.test.bases)
    return reported(noting_outliers(subject, verdict), "interaction", plain and plain.outcome, _NO_PAIR)


@once
def _groups(subject: Subject) -> Ints | None:
    fit = subject.fit
    if not could_repeat(subject):
        return None
    # Equal predictors give equal fitted values, which is far quicker to rule out.
    if fit.offset is None and np.diff(np.sort(fit.fitted)).min() > 1e-11 * np.abs(fit.y).max():
        return None
    terms = sorted(subject.terms, key=lambda term: term.kind == "factor")
    return equal_rows((subject.column(column) for term in terms for column in term.columns), subject.fit.n)


def _repeats_verdict(subject: Subject) -> Check:
    groups, limits = _groups(subject), subject.spec.thresholds
    found = None if groups is None else lack_of_fit(judged_fit(subject), groups)
    if found is None or found.df_varied < _ENOUGH_REPEATS:
        return Check("lack_of_fit", "info", "Not judged: too few rows repeat another's predictors, copies apart.")
    evidence = found.varied_p_value / (level(subject, "linearity") * LACK_OF_FIT_SHARE)
    status = grade(evidence, found.share, limits.curve, limits.curve_fail)
    message = (
        f"The model misses the means of rows with equal predictors, by {percent(found.share)} of the residual variance."
    )
    if status == "pass":
        message = nothing_found(subject, "a misfit to the means of rows with equal predictors")
    elif subject.clusters is not None or subject.order is not None or local_spread(subject) is not None:
        status, message = "info", f"{message} Related rows or an uneven spread can fake this, so it is not judged."
    return noting_outliers(subject, Check("lack_of_fit", status, message, effect=found.share, threshold=limits.curve))


def _best_power(profile: BoxCox) -> str:
    """An end of the search is no estimate."""
    beyond = {profile.powers[0]: "or less", profile.powers[-1]: "or more"}
    best, low, high = (
        f"{p:.0f} {beyond[p]}" if p in beyond else f"{p:z.2f}" for p in (profile.best, *profile.interval)
    )
    return (best if profile.best in beyond else f"{best} (95% interval {low} to {high})").replace("-", "−")


def _box_cox(subject: Subject, is_curved: bool) -> Check:
    """Skew, a funnel and an outlier all move the best power, so it is an alarm only beside a curve."""
    if is_binary(subject):
        return not_computable("box_cox", "A power would only relabel the response's two values.")
    profile, limit = power_profile(subject), subject.spec.thresholds.power
    if profile is None:
        return not_computable("box_cox", "It needs a positive response that varies, and no offset.")
    distance = abs(profile.best - 1)
    p_value = chi_squared(profile.statistic, 1).p_value
    message = f"The best power of the response is {_best_power(profile)}"
    verdict = Check("box_cox", "pass", "", None, profile.best, 1, p_value, distance, limit)
    if p_value >= subject.spec.thresholds.alpha or distance < limit:
        verdict.message = f"{message}, which gives no reason to transform it."
    elif is_curved and p_value < level(subject, "linearity"):
        verdict.status, verdict.message = "warn", f"{message}, so a transformation may straighten the curve."
    else:
        verdict.status, verdict.message = (
            "info",
            f"{message}. Skew or a funnel can cause that too.",
        )
    return verdict
