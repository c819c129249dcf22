"""Is the response a yes or a no? That one cause makes the errors uneven in spread, non-normal and, if rare, far."""

import numpy as np

from lmdiag_steps.stats.columns import has_two_values
from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.grading import not_computable, unless_handled
from lmdiag_steps.verdicts.subject import Subject, once

NAME = "binary_response"
NOT_JUDGED = "Not judged: with a response of two values, the errors cannot be normal."


@once
def is_binary(subject: Subject) -> bool:
    return subject.fit.offset is None and has_two_values(subject.fit.y)


def judge(subject: Subject) -> Check:
    if not is_binary(subject):
        return not_computable(NAME, "It applies to a response with two values.")
    fit = subject.fit
    low, high = fit.y.min(), fit.y.max()
    slack = 1e-9 * (high - low)
    outside = int(np.count_nonzero((fit.fitted < low - slack) | (fit.fitted > high + slack)))
    message = "The response has only two values, so this is a linear probability model. Its spread follows its mean."
    verdict = Check(NAME, "warn", message, None, outside, effect=outside / fit.n, threshold=0)
    verdict = unless_handled(subject, verdict, "the uneven spread", "hc3", "cluster", "hac")
    if outside:
        verdict.message += f" The model predicts a probability below 0 or above 1 for {outside:,} of {fit.n:,} rows."
    return verdict
