"""Does a row lie further from the fit than chance, a funnel or a curve explains?"""

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome
from lmdiag_steps.stats.outliers import two_sided_p
from lmdiag_steps.stats.sampling import largest, sampled_rows
from lmdiag_steps.verdicts import codes
from lmdiag_steps.verdicts.binary import NOT_JUDGED, is_binary
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import (
    case_label,
    case_names,
    grade,
    not_computable,
    nothing_found,
    reported,
    why_unreadable,
)
from lmdiag_steps.verdicts.gross import (
    beside_a_curve,
    extremes,
    judged_fit,
    largest_studentized,
    outlier_bar,
    outlier_evidence,
    rows_set_aside,
)
from lmdiag_steps.verdicts.phrases import amount, percent
from lmdiag_steps.verdicts.straightening import straightened
from lmdiag_steps.verdicts.subject import Subject
from lmdiag_steps.verdicts.unevenness import is_uneven, local_spread

_NAME = "bonferroni_outlier"
_ALLOWING = " (once the local spread and any curve are allowed for)"
_BEYOND = 1.5


def checks(subject: Subject) -> list[Check]:
    fit = subject.fit
    if reason := why_unreadable(fit):
        return [not_computable(_NAME, reason), codes.judge(subject)]
    return [reported(judge(subject), _NAME, _plain_test(fit), ""), codes.judge(subject)]


def _plain_test(fit: LinearFit) -> Outcome:
    furthest, df = largest_studentized(fit), fit.df_residual - 1
    p_value = min(float(two_sided_p(np.array([furthest]), df)[0] * np.count_nonzero(fit.hat < 1)), 1.0)
    return Outcome(float(furthest), df, p_value)


def _excusing_spread(subject: Subject) -> Floats | None:
    """A change in spread that is too faint to be reported excuses no row on its own, or nothing would be told."""
    return local_spread(subject) if is_uneven(subject) or straightened(subject, subject.fit) else None


def discordance(subject: Subject, rows: Ints) -> Floats:
    """The sizes of the rows' studentized residuals, less what a wider local spread or a curve accounts for."""
    fit, judged = subject.fit, judged_fit(subject)
    sizes = np.abs(fit.studentized[rows])
    if why_unreadable(judged):
        return sizes
    if judged is not fit:
        # Outliers hide each other, so measure those set aside from the fit that has none of them.
        aside = np.isin(rows, rows_set_aside(subject))
        errors = np.abs(fit.whiten(fit.y - judged.y)[rows[aside]]) * np.sqrt(fit.one_minus_hat[rows[aside]])
        sizes[aside] = np.maximum(sizes[aside], errors / judged.sigma)
    widths = np.ones(len(rows))
    if (spread := _excusing_spread(subject)) is not None:
        # A trend in the spread is not followed far beyond the rows that show it.
        widths = spread[rows].clip(1, max(_BEYOND * np.quantile(spread[sampled_rows(fit.n)], 0.98), 1))
    unexplained = sizes / widths
    if bent := straightened(subject, fit):
        squares = bent.residuals()[rows] ** 2 / np.maximum(bent.one_minus_hat()[rows], 1e-8)
        others = np.maximum(np.linalg.norm(bent.residuals()) ** 2 - squares, fit.rounding_rss)
        noise = np.minimum(others / max(fit.df_residual - 2, 1), judged.sigma**2)
        from_curve = np.sqrt(squares / noise)
        is_hidden = np.isin(rows, beside_a_curve(subject))
        unexplained = np.where(is_hidden, from_curve / widths, np.minimum(unexplained, from_curve))
    return unexplained


def could_alarm(subject: Subject) -> bool:
    """A quick necessary condition."""
    is_far = extremes(subject).studentized_bound > outlier_bar(subject, subject.fit)
    return is_far or judged_fit(subject) is not subject.fit


def could_fail(subject: Subject) -> bool:
    """A quick necessary condition."""
    return extremes(subject).standardized_square / subject.fit.df_residual >= subject.spec.thresholds.outlier_fail


def judge(subject: Subject) -> Check:
    if is_binary(subject):
        return Check(_NAME, "info", NOT_JUDGED)
    fit = subject.fit
    bar = outlier_bar(subject, fit)
    rows = np.union1d((np.abs(fit.studentized) > bar).nonzero()[0], rows_set_aside(subject))
    unexplained = discordance(subject, rows) if len(rows) else np.empty(0)
    if not (outliers := int((unexplained > bar).sum())):
        return _without_alarm(subject, bar, unexplained)
    row, size = int(rows[unexplained.argmax()]), float(unexplained.max())
    aside = rows_set_aside(subject)
    share = fit.standardized[row] ** 2 / fit.df_residual
    status = grade(outlier_evidence(subject, fit, size), share, 0, subject.spec.thresholds.outlier_fail)
    side = "above" if (fit.y[row] - judged_fit(subject).y[row] if row in aside else fit.residuals[row]) > 0 else "below"
    label = case_label(subject, row)
    message = f"{label[0].upper()}{label[1:]} lies {amount(size)} SD {side} what the other rows predict"
    if size < 0.95 * abs(fit.studentized[row]) or abs(fit.studentized[row]) < largest_studentized(fit) > size:
        message += _ALLOWING
    elif size > 1.05 * abs(fit.studentized[row]):
        message += " (once the other far rows are set aside)" if len(aside) > 1 else " (once the curve is allowed for)"
    if outliers > 1:
        names = case_names(subject, rows[largest(unexplained, outliers)])
        is_adjusted = _excusing_spread(subject) is not None or straightened(subject, fit)
        allowing = ", allowing for the local spread and any curve" * bool(is_adjusted and _ALLOWING not in message)
        message += f"; {outliers:,} cases in all lie beyond {amount(bar)} SD{allowing} ({names})."
    else:
        message += f", and holds {percent(share)} of the residual variation."
    return Check(_NAME, status, message, effect=size, threshold=bar, case=subject.case_name(row))


def _without_alarm(subject: Subject, bar: float, unexplained: Floats) -> Check:
    """It has a `case` if R's test would single that row out, since users will then ask about it."""
    fit = subject.fit
    sizes = np.abs(fit.studentized)
    row = int(np.fmax(sizes, -1, out=sizes).argmax())
    far = f"{case_label(subject, row)}, lies {amount(sizes[row])} SD from the fit"
    verdict = Check(_NAME, "pass", "", effect=sizes[row], threshold=bar, case=subject.case_name(row))
    if sizes[row] > bar:
        causes = {"a wider spread there": _excusing_spread(subject), "the misfit": straightened(subject, fit)}
        cause = " or ".join(name for name, found in causes.items() if found is not None)
        verdict.status, verdict.effect = "info", unexplained.max()
        verdict.message = f"The furthest row, {far}, but {cause} can explain that."
    elif _plain_test(fit).p_value < subject.spec.thresholds.alpha:
        verdict.message = f"The furthest row, {far}: rare for normal errors, but not for slightly longer tails."
    else:
        alone = nothing_found(subject, "a lone outlier")
        verdict.message, verdict.case = f"{alone} The furthest, {far}.", None
    return verdict
