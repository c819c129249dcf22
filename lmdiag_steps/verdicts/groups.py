"""Does a slope rest on a few rows that lie together? They draw the fit towards them, so that none looks far alone."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lmdiag_steps.stats.groups import FEWEST, Group, gain_over_spread, outlying_group
from lmdiag_steps.stats.linearity import curvature
from lmdiag_steps.stats.sandwich import cluster_count
from lmdiag_steps.verdicts import codes
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.curves import robust_p
from lmdiag_steps.verdicts.grading import case_names, level, not_computable, why_unreadable
from lmdiag_steps.verdicts.gross import outlier_bar, rows_set_aside
from lmdiag_steps.verdicts.phrases import amount, number
from lmdiag_steps.verdicts.predictors import slopes
from lmdiag_steps.verdicts.straightening import leading_interaction, straightened
from lmdiag_steps.verdicts.subject import Subject, once

_NAME = "outlying_group"
_TELLING_APART = 20  # columns
_FEW_VALUES = 11  # a scale from 0 to 10
_CLEAR_GAIN = 4  # in log likelihood
_AS_GOOD = 1.1  # the sigma that a curve leaves, over that of the other rows


class Found(NamedTuple):
    group: Group
    slope: int
    """The position of the one that it moves most."""
    shift: float
    fakes_the_shape: bool
    """Whether there is an alarming curve or interaction, and the other rows do not show it."""


@once
def far_group(subject: Subject) -> Found | None:
    """Rows that are all outliers to the others, unless another finding already accounts for them."""
    fit, positions = subject.fit, slopes(subject)[0]
    if why_unreadable(fit) or not len(positions) or not (group := outlying_group(fit, partial(outlier_bar, subject))):
        return None
    if np.isin(group.rows, rows_set_aside(subject)).mean() > 0.5 or codes.judge(subject).is_alarm:
        return None
    if _has_a_plainer_cause(subject, group):
        return None
    bent = straightened(subject, fit)
    rest = None if group.without.is_perfect else straightened(subject, group.without)
    is_shared = False
    if bent and rest:
        plain = curvature(rest.product / np.sqrt(rest.fit.rss), rest.fit)
        is_shared = robust_p(subject, rest, plain.statistic**2) < level(subject, "linearity")
        left = np.sqrt(max(fit.rss - bent.product**2, 0) / (fit.df_residual - 1))
        if is_shared and left < _AS_GOOD * group.without.sigma:
            return None
    shifts = (np.abs(group.without.coefficients - fit.coefficients) / (fit.sigma * fit.unscaled_errors))[positions]
    return Found(group, int(shifts.argmax()), float(shifts.max()), bool(bent) and not is_shared)


def _has_a_plainer_cause(subject: Subject, group: Group) -> bool:
    """Copies of a record, a response with few values, chance among a few clusters, or a noisy part of the design."""
    fit, rows = subject.fit, group.rows
    records = np.column_stack([fit.y[rows], *(subject.column(column)[rows] for column in fit.kept[:_TELLING_APART])])
    counts = np.unique(codes.recorded_response(fit), return_counts=True)[1]
    if len(np.unique(records, axis=0)) < FEWEST or len(counts) <= _FEW_VALUES or counts.max() > fit.n / 2:
        return True
    if subject.clusters is not None:
        count = cluster_count(fit, subject.clusters)
        if not np.abs(group.errors).min() > -stdtrit(max(count - 2, 1), level(subject, "influence") / (2 * count)):
            return True
    return gain_over_spread(fit, group) < _CLEAR_GAIN


def alarming_group(subject: Subject) -> Group | None:
    found = far_group(subject)
    return found.group if found and found.shift >= subject.spec.thresholds.group_shift else None


def judge(subject: Subject) -> Check:
    fit, limit, (positions, terms) = subject.fit, subject.spec.thresholds.group_shift, slopes(subject)
    if reason := why_unreadable(fit) or (not len(positions) and "The model has no slope."):
        return not_computable(_NAME, reason)
    if (found := far_group(subject)) is None:
        message = "A search found no group of outliers that hide each other."
        return Check(_NAME, "pass", message, statistic=0, effect=0, threshold=limit)
    (rows, errors, without), position = found.group, positions[found.slope]
    before, after = (number(float(one.coefficients[position])) for one in (fit, without))
    shape = "interaction" if leading_interaction(subject) else "curve"
    message = (
        f"{len(rows):,} cases ({case_names(subject, rows)}) all lie {amount(np.abs(errors).min())} SD or more "
        f"{'above' if errors[0] > 0 else 'below'} what the other {fit.n - len(rows):,} rows predict. Without them the "
        f"slope of {subject.names[fit.kept[position]]} goes from {before} to {after}"
        f"{f', and the {shape} is no longer detected' * found.fakes_the_shape}."
    )
    accused = np.setdiff1d(rows_set_aside(subject), rows)
    if len(accused) and (np.abs(without.studentized[accused]) < outlier_bar(subject, without)).all():
        message += f" What looked far ({case_names(subject, accused)}) then fits well."
    verdict = Check(_NAME, "warn" if alarming_group(subject) else "info", message, None, len(rows))
    verdict.effect, verdict.threshold, verdict.suspect = found.shift, limit, terms[found.slope].name
    verdict.case = subject.case_name(int(rows[np.abs(fit.studentized[rows]).argmax()]))
    return verdict
