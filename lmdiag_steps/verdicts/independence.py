"""Are the errors of neighbours in time, or of one cluster, unrelated?"""

from dataclasses import replace
from math import inf, sqrt

import numpy as np
from scipy.special import chdtrc, ndtr

from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.independence import (
    Series,
    breusch_godfrey,
    cluster_correlation,
    durbin_watson,
    serial_correlation,
)
from lmdiag_steps.stats.patterns import paired_correlation
from lmdiag_steps.verdicts.check import FILE_ORDER, Check
from lmdiag_steps.verdicts.curves import alarming_curves
from lmdiag_steps.verdicts.grading import grade, level, not_computable, nothing_found, reported, unless_handled
from lmdiag_steps.verdicts.gross import judged_fit, noting_outliers, unjudged
from lmdiag_steps.verdicts.phrases import amount
from lmdiag_steps.verdicts.predictors import predictor, time_series
from lmdiag_steps.verdicts.subject import Subject
from lmdiag_steps.verdicts.unevenness import local_spread

_POSITIVE = 0.8  # the share of the level for positive correlation, which makes standard errors too small
_OVERSHOOTS = 0.8  # the estimate takes one step from zero, which is too long for a strong correlation
_ROUGHLY_EQUAL = 0.02
_OUT_OF_ORDER = 0.05  # of the rows, as when a file is sorted within groups
_FEWEST_FOR_HAC = 10
STRONG_CORRELATION = 0.6
_PLAIN_IN_FILE_ORDER = 4  # z
_FIXED = "The design leaves the correlation of neighbouring residuals no room to vary."


def checks(subject: Subject) -> list[Check]:
    fit, blank = subject.fit, unjudged(subject, "cluster_correlation")
    if blank and blank.status == "not_computable":
        return [replace(blank, check=name) for name in ("durbin_watson", "breusch_godfrey", "cluster_correlation")]
    serial, clustered = (blank, blank) if blank else judge(subject)
    return [
        reported(serial, "durbin_watson", durbin_watson(fit, subject.order), _FIXED),
        reported(serial, "breusch_godfrey", breusch_godfrey(fit, subject.order), _FIXED),
        clustered,
    ]


def judge(subject: Subject) -> tuple[Check, Check]:
    budget = level(subject, "independence") / (1 if subject.order is None or subject.clusters is None else 2)
    return _serial(subject, budget), _clustered(subject, budget)


def _serial(subject: Subject, budget: float) -> Check:
    name, rows, limits = "durbin_watson", time_series(subject), subject.spec.thresholds
    if rows is None:
        return _in_file_order(subject)
    found = serial_correlation(judged_fit(subject), rows)
    if found is None:
        return Check(name, "info", "Not judged: no neighbours within a cluster have residuals that are free to differ.")
    z, size = found.z, abs(found.estimate)
    if (spread := local_spread(subject)) is not None:
        # Neighbours that are both noisy give large products by chance.
        z /= sqrt(max(rows.lag_product(spread**2) / rows.linked.sum(), 1))
    evidence = float(ndtr(-abs(z))) / (budget * (_POSITIVE if z > 0 else 1 - _POSITIVE))
    status = grade(evidence, size, limits.correlation, limits.correlation_fail if z > 0 else inf)
    within = "" if subject.clusters is None else f" within each {subject.spec.cluster}"
    alike = _how_alike(subject, rows, found.estimate)
    message = f"Errors that are neighbours in {subject.spec.order_by}{within} {alike}"
    if evidence >= 1:
        message = nothing_found(subject, f"a correlation between neighbours in {subject.spec.order_by}{within}")
    elif status == "pass":
        message += ", too little to matter."
    elif within:
        # Contrasts within a cluster gain precision from it, and those between clusters lose it.
        message += ", so classical standard errors cannot be trusted."
    else:
        message += f", so standard errors are likely too {'small' if z > 0 else 'large'}."
    if evidence < 1 and _is_interleaved(subject):
        message += " The plain tests mix the clusters, and can miss this."
    verdict = noting_outliers(subject, Check(name, status, message, effect=size, threshold=limits.correlation))
    as_if_independent = subject.fit.n * (1 - found.estimate) / (1 + found.estimate)
    if verdict.is_alarm and subject.spec.inference == "hac" and as_if_independent < _FEWEST_FOR_HAC:
        return replace(verdict, status="warn", message=f"{verdict.message} Even hac errors need a longer series.")
    if verdict.is_alarm and subject.spec.inference == "hac" and found.estimate >= STRONG_CORRELATION:
        message = f"{verdict.message} The hac errors allow for only part of so strong a correlation."
        return replace(verdict, status="info", message=message)
    return unless_handled(subject, verdict, "the correlation", "hac", "cluster")


def _how_alike(subject: Subject, rows: Series, estimate: float) -> str:
    """Fitting makes residuals less alike than the errors, and theirs is the number that the plots and R's acf show."""
    fit = judged_fit(subject)
    if subject.clusters is None:
        plain = rows.lag_product(fit.whitened_residuals) / fit.rss
    else:
        plain = paired_correlation(rows.arrange(fit.whitened_residuals), rows.linked)[0]
    told = f"have a correlation of {estimate:.2f}" if estimate < _OVERSHOOTS else "are strongly correlated"
    is_same = estimate < _OVERSHOOTS and abs(plain - estimate) < _ROUGHLY_EQUAL
    return told if is_same else f"{told} ({plain:.2f} in the residuals)"


def _in_file_order(subject: Subject) -> Check:
    verdict = Check(
        "durbin_watson", "info", "Not judged: without order_by, the rows are in file order, which may mean nothing."
    )
    errors = judged_fit(subject).whitened_residuals
    correlation = float(errors[1:] @ errors[:-1] / (errors @ errors))
    is_plain = correlation >= max(subject.spec.thresholds.correlation_fail, _PLAIN_IN_FILE_ORDER / sqrt(len(errors)))
    if is_plain and subject.clusters is None and not _comes_from_sorting(subject):
        verdict.suspect = FILE_ORDER
        verdict.message = (
            f"Neighbours in the file have errors with a correlation of {correlation:.2f}. If the rows are in time "
            "order, or grouped, declare order_by or cluster: until then the standard errors may be far too small."
        )
    return verdict


def _comes_from_sorting(subject: Subject) -> bool:
    """Neighbours are bound to be alike in a file that is sorted by the response, or along a curve."""
    curved = (predictor(subject, axis).values for axis, _ in alarming_curves(subject) if axis.term)
    return _is_sorted(subject.fit.y) or any(map(_is_sorted, curved))


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return int(min((steps < 0).sum(), (steps > 0).sum())) <= _OUT_OF_ORDER * len(values)


def _is_interleaved(subject: Subject) -> bool:
    """Whether the order, as in a panel sorted by time, runs through the clusters more than once."""
    clusters = subject.clusters
    return clusters is not None and np.count_nonzero(np.diff(clusters[subject.order])) > clusters.max()


def _clustered(subject: Subject, budget: float) -> Check:
    name, clusters, limit = "cluster_correlation", subject.clusters, subject.spec.thresholds.cluster_effect
    if clusters is None:
        return Check(name, "info", "Not judged: the model declares no cluster.")
    found = cluster_correlation(judged_fit(subject), clusters)
    if found is None:
        return not_computable(name, "The clusters have one row each, or the model already fits a mean for each.")
    (estimate, z), df = found
    p_value = float(chdtrc(df, max(df + z * sqrt(2 * df), 0)))
    sizes = np.bincount(clusters).astype(float)
    factor = sqrt(1 + (sizes @ sizes / len(clusters) - 1) * max(estimate, 0))
    evidence = p_value / budget
    if (spread := local_spread(subject)) is not None:
        # Clusters that are noisy throughout give large sums by chance.
        variances = np.bincount(clusters, spread**2)
        excess = max((variances @ variances - (spread**4).sum()) / max(sizes @ sizes - len(clusters), 1), 1)
        evidence = float(chdtrc(df / excess, max(df + z * sqrt(2 * df), 0) / excess)) / budget
    status = grade(evidence, factor, limit, inf)
    message = f"Errors within each {subject.spec.cluster} have a correlation of {estimate:.2f}"
    if evidence >= 1 and p_value < subject.spec.thresholds.alpha:
        message += ", which is short of an alarm once the many checks are allowed for."
    elif evidence >= 1:
        message = nothing_found(subject, f"a correlation within each {subject.spec.cluster}")
    elif status == "pass":
        message += ", too little to matter."
    else:
        message += f", so a term that is constant within one has about {amount(factor)} times its classical error."
        message += " Other terms' errors can move either way."
    verdict = Check(name, status, message, None, estimate, p_value=p_value, effect=factor, threshold=limit)
    return unless_handled(subject, noting_outliers(subject, verdict), "the correlation", "cluster")
