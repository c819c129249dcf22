"""Which rows could pull the fit?"""

from lmdiag_steps.verdicts.check import Check
from lmdiag_steps.verdicts.flags import leverage_flags, leverage_limit
from lmdiag_steps.verdicts.grading import case_label
from lmdiag_steps.verdicts.subject import Subject


def checks(subject: Subject) -> list[Check]:
    hat, flagged, limit = subject.fit.hat, int(leverage_flags(subject).sum()), leverage_limit(subject)
    row = int(hat.argmax())
    check = Check("high_leverage", "info", f"No row has a leverage above {limit:.2g}.", None, flagged)
    check.effect, check.threshold = float(hat[row]), limit
    if flagged:
        check.case = subject.case_name(row)
        check.message = (
            f"High leverage flags {flagged:,} of {len(hat):,} rows; the highest is {hat[row]:.2g}, for "
            f"{case_label(subject, row)}. Unusual predictors are no fault by themselves."
        )
    return [check]
