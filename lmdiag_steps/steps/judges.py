"""The judgement of each diagnostic that can raise an alarm, for fits that the steps themselves never see."""

from importlib import import_module

from lmdiag_steps.steps import catalog
from lmdiag_steps.verdicts.overall import causal_order
from lmdiag_steps.verdicts.subject import Judge

JUDGES: dict[str, Judge] = {
    name: import_module(catalog.module_of(name)).checks
    for name in sorted(catalog.ALARMING, key=lambda name: causal_order(catalog.DIAGNOSTICS[name].checks))
}
"""By step, causes before what they can fake."""
