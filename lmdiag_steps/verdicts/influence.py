"""Does a slope rest on one row?"""

from math import inf

import numpy as np

from lmdiag_steps.stats import influence
from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts import groups
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.flags import influence_flags
from lmdiag_steps.verdicts.grading import case_label, case_names, grade, not_computable, why_unreadable
from lmdiag_steps.verdicts.gross import extremes, outlier_evidence, pull_evidence, pulling_rows, rows_set_aside
from lmdiag_steps.verdicts.outliers import discordance
from lmdiag_steps.verdicts.phrases import amount, counted, number
from lmdiag_steps.verdicts.predictors import slopes
from lmdiag_steps.verdicts.subject import Subject, once

_NAME = "single_case"
_RESTS = "The slope of {slope} rests on {case}"
_ENOUGH_DF = 5  # with fewer, every row is all but indispensable
_UNITS = 9  # columns, so ten levels
_ENOUGH_FOR_PAIRS = 20  # df; with fewer, some pair moves a slope in most sound data
_SUSPECTS = 10  # rows by each of leverage and Cook's distance
_PAIR_SHIFT = 2.5  # times the threshold for one row
_BOTH_COUNT = 1.5  # the pair's shift over that of either row


def checks(subject: Subject) -> list[Check]:
    fit = subject.fit
    if reason := why_unreadable(fit):
        flags = not_computable("influential_rows", reason)
    else:
        flagged = int(influence_flags(subject).sum())
        message = f"The rules of thumb for influence flag {flagged:,} of {fit.n:,} rows."
        flags = Check(
            "influential_rows", "info", message + " Sound data has such rows too." * bool(flagged), None, flagged
        )
    return [judge(subject) or _without_alarm(subject), groups.judge(subject), flags]


def _verdict(subject: Subject, check: Check, row: int, slope: int) -> Check:
    """Fill in the row and the slope, for which the message has `{case}` and `{slope}`."""
    positions, terms = slopes(subject)
    name = subject.names[subject.fit.kept[positions[slope]]]
    check.message = check.message.format(case=case_label(subject, row), slope=name)
    check.case, check.suspect = subject.case_name(row), terms[slope].name
    return check


def judge(subject: Subject) -> Check | None:
    """The worst alarm, if there is one."""
    if not subject.fit.df_residual or subject.fit.k <= subject.fit.has_intercept:
        return None
    found = [check for check in (_indispensable(subject), _discordant(subject)) if check]
    return max(found, key=lambda check: check.status == "fail", default=None)


def _indispensable(subject: Subject) -> Check | None:
    """A row that gives nearly all that is known of a slope, so that no residual could show it to be wrong."""
    fit, limit = subject.fit, subject.spec.thresholds.reliance
    for row in (fit.hat > 1 - limit**-2).nonzero()[0].tolist():
        positions, terms = slopes(subject)
        parts = (fit.r_inverse[positions] @ fit.q[row] / fit.unscaled_errors[positions]) ** 2
        if fit.hat[row] == 1:
            lost = np.flatnonzero(parts > 1e-12)
            if len(lost) and not any(_is_grouping(subject, terms[slope]) for slope in lost):
                message = f"{_RESTS} alone: without it, it cannot be estimated."
                return _verdict(subject, Check(_NAME, "fail", message, statistic=inf), row, int(parts.argmax()))
        elif fit.df_residual >= _ENOUGH_DF:
            slope, growth = int(parts.argmax()), float(np.sqrt(1 + parts.max() / fit.one_minus_hat[row]))
            if growth >= limit and not _is_grouping(subject, terms[slope]):
                message = f"{_RESTS}: without it, its standard error is {amount(growth)} times as large."
                return _verdict(
                    subject, Check(_NAME, "warn", message, None, growth, effect=growth, threshold=limit), row, slope
                )
    return None


def _is_grouping(subject: Subject, term: Term) -> bool:
    """Whether a term gives groups of rows their own coefficients, which a group of one is bound to decide."""
    if term.kind in ("factor", "interaction"):
        return True
    values = subject.column(term.columns[0])
    return bool(((values == 0) | (values == 1)).all())


@once
def _watched(subject: Subject) -> Ints:
    """Among the slopes. The dummies of many units are only there to adjust, and each is bound to follow its rows."""
    terms = slopes(subject)[1]
    is_unit = [term.kind == "factor" and len(term.columns) >= _UNITS and term not in subject.focus for term in terms]
    return np.arange(len(terms)) if all(is_unit) else np.flatnonzero(np.logical_not(is_unit))


def _shifts(subject: Subject, rows: Ints) -> tuple[Floats, Ints]:
    """Each row's largest absolute DFBETAS among the slopes, and which slope has it."""
    positions = slopes(subject)[0][_watched(subject)]
    shifts, moved = np.empty(len(rows)), np.empty(len(rows), np.intp)
    for block in row_blocks(len(rows), subject.fit.k):
        sizes = np.fmax(np.abs(influence.dfbetas(subject.fit, positions, rows[block])), 0)
        shifts[block], moved[block] = sizes.max(axis=1), sizes.argmax(axis=1)
    return shifts, _watched(subject)[moved]


def _from_to(subject: Subject, slope: int, change: float) -> str:
    before = float(subject.fit.coefficients[slopes(subject)[0][slope]])
    return f"from {number(before)} to {number(before - change)}"


def _moves(subject: Subject, row: int, slope: int, shift: float) -> str:
    change = influence.dfbeta(subject.fit, slopes(subject)[0][[slope]], np.array([row])).item()
    move = f"{_from_to(subject, slope, change)} (DFBETAS {amount(shift)})"
    return f"Leaving out {{case}} moves the slope of {{slope}} {move}"


def _discordant(subject: Subject) -> Check | None:
    """A row that moves a slope and also disagrees with the others. A far row that agrees is only informative."""
    fit, limits = subject.fit, subject.spec.thresholds
    if extremes(subject).dffits_bound < limits.shift:
        return None
    if why_unreadable(fit) or not len(rows := pulling_rows(fit, limits.shift)):
        return None
    is_far = pull_evidence(subject, fit, rows, np.abs(fit.studentized[rows])) < 1
    # A worse outlier can hide one that was set aside.
    rows = rows[is_far | np.isin(rows, rows_set_aside(subject))]
    if not len(rows):
        return None
    sizes, (shifts, moved) = discordance(subject, rows), _shifts(subject, rows)
    as_outliers = [outlier_evidence(subject, fit, size) for size in sizes.tolist()]
    evidence = np.fmin(pull_evidence(subject, fit, rows, sizes), as_outliers)
    worst = int(np.where(evidence < 1, shifts, -1).argmax())
    row, slope, shift = int(rows[worst]), int(moved[worst]), float(shifts[worst])
    status = grade(evidence[worst], shift, limits.shift, limits.shift_fail)
    message = f"{_moves(subject, row, slope, shift)}, and the other rows disagree with it."
    check = Check(_NAME, status, message, None, shift, effect=shift, threshold=limits.shift)
    return _verdict(subject, check, row, slope) if check.is_alarm else None


def _without_alarm(subject: Subject) -> Check:
    fit, limit = subject.fit, subject.spec.thresholds.shift
    if not len(slopes(subject)[0]):
        return not_computable(_NAME, "The model has no slope.")
    if reason := why_unreadable(fit):
        return not_computable(_NAME, reason)
    # No DFBETAS exceeds its row's DFFITS, so one row's shift rules out most of the others.
    floor = _shifts(subject, np.array([np.nanargmax(np.abs(influence.dffits(fit)))]))[0][0]
    rows = pulling_rows(fit, floor * (1 - 1e-9))
    shifts, moved = _shifts(subject, rows)
    row, slope, shift = int(rows[shifts.argmax()]), int(moved[shifts.argmax()]), float(shifts.max())
    check = Check(_NAME, "pass", "", None, shift, effect=shift, threshold=limit)
    if shift < limit and len(lone := np.flatnonzero(fit.hat == 1)):
        more = f" and {counted(len(lone) - 1, 'other')}" * (len(lone) > 1)
        check.status, check.case = "info", subject.case_name(int(lone[0]))
        check.message = (
            f"The model fits {case_label(subject, int(lone[0]))}{more} exactly, as happens where a factor "
            "level has no more rows than coefficients. Such rows cannot be checked."
        )
        return check
    if together := _pair(subject, shift):
        return together
    if shift < limit:
        check.message = f"No single row moves a slope by more than {max(shift, 0.01):.2f} standard errors."
        return check
    size = np.abs(fit.studentized[[row]])
    is_far = pull_evidence(subject, fit, np.array([row]), size)[0] < 1
    reading = "as a curve or a wider spread could cause" if is_far else "which is short of an alarm"
    far = f"It lies {amount(size[0])} SD from the others' fit, {reading}"
    check.status, check.message = "info", f"{_moves(subject, row, slope, shift)}. {far}."
    return _verdict(subject, check, row, slope)


def _pair(subject: Subject, single: float) -> Check | None:
    """Two rows that together move a slope much further than the `single` shift of any one."""
    fit, limit, (positions, terms) = subject.fit, subject.spec.thresholds.shift, slopes(subject)
    if fit.df_residual < _ENOUGH_FOR_PAIRS:
        return None
    suspects = np.union1d(largest(fit.hat, _SUSPECTS), largest(influence.cooks_distance(fit), _SUSPECTS))
    pair = influence.most_moving_pair(fit, positions[_watched(subject)], suspects)
    if pair is None or pair.shift < max(_PAIR_SHIFT * limit, _BOTH_COUNT * single):
        return None
    pair = pair._replace(slope=int(_watched(subject)[pair.slope]))
    # An outlier in the pair shrinks sigma, which inflates the shift even if the other row does all the moving.
    if abs(pair.change) < _BOTH_COUNT * np.abs(influence.dfbeta(fit, positions[[pair.slope]], pair.rows)).max():
        return None
    message = (
        f"Leaving out two cases together ({case_names(subject, pair.rows)}) moves the slope of "
        f"{subject.names[fit.kept[positions[pair.slope]]]} {_from_to(subject, pair.slope, pair.change)}, much further "
        "than either does alone."
    )
    case, suspect = subject.case_name(int(pair.rows[0])), terms[pair.slope].name
    return Check(_NAME, "info", message, None, single, effect=pair.shift, threshold=limit, suspect=suspect, case=case)
