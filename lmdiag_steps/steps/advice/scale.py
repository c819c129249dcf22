"""Remedies that change a scale: powers of the response, and logs of columns that span orders of magnitude."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.language.formula import replace_response, replace_variable
from lmdiag_steps.language.nodes import quote_name
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.box_cox import box_cox_profile
from lmdiag_steps.steps.advice.shape import has_a_level, own_terms, spans_magnitudes, values_of
from lmdiag_steps.steps.advice.trials import ABOUT_ONE_ROW, SHAPED_BY_A_POWER, Remedy, Situation
from lmdiag_steps.verdicts.phrases import listed

_POWERS = {
    0.0: ("log({})", "the log of {}", "relative changes, in the geometric mean"),
    1 / 2: ("sqrt({})", "the square root of {}", "changes in the square root"),
    1 / 3: ("I({}^(1/3))", "the cube root of {}", "changes in the cube root"),
    -1.0: ("I(1/{})", "the reciprocal of {}", "changes in the reciprocal, so their signs reverse"),
    1.0: ("{}", "{} untransformed", "changes in its own units"),
    2.0: ("I({}^2)", "the square of {}", "changes in the square"),
}
"""The response, its name and what the coefficients then describe. Those that are easiest to read come first."""
_LOG_OF_COUNTS = ("log1p({})", "the log of {} + 1", "changes in that log. For counts, consider a Poisson model too")


def logs_of_wide_columns(situation: Situation) -> Iterator[Remedy]:
    """Their largest rows pass for outliers, and a power law only gets worse with the log of either side alone."""
    step = next((s for s in (*SHAPED_BY_A_POWER, *ABOUT_ONE_ROW) if s in situation.findings), None)
    design = situation.declared
    response = quote_name(design.sources[0])
    if step is None or design.offset is not None or design.response != response or not has_a_level(design):
        return
    plain = [
        variable
        for variable, terms in own_terms(situation).items()
        if [term.name for term in terms] == [quote_name(terms[0].sources[0])]
    ]
    if not (wide := [variable for variable in plain if spans_magnitudes(design, variable)]):
        return
    formula = design.formula
    for variable in wide:
        formula = replace_variable(formula, variable, f"log({variable})")
    if not spans_magnitudes(design, response):
        what, spans = (f"the logs of {listed(wide)}", "span") if wide[1:] else (f"the log of {wide[0]}", "spans")
        advice = f"Take {what}, which {spans} orders of magnitude, so that the largest values no longer decide the fit."
        if not situation.findings.keys().isdisjoint(ABOUT_ONE_ROW):
            yield Remedy(step, what, advice, {"formula": formula})
        return
    what = f"the logs of {listed([response, *wide])}"
    advice = f"Take {what}, which span orders of magnitude. This changes what the coefficients mean."
    reading = f"That of a logged predictor is the percent change in {response} for 1% more of it."
    changes = {"formula": replace_response(formula, f"log({response})")}
    stretch = _stretch(situation.subject.fit.y, 0)
    yield Remedy(step, what, advice, changes, is_power=True, stretch=stretch, expected=True, reading=reading)


def _stretch(values: Floats, power: float) -> float:
    """The mean log of a power's derivative. A root's is infinite at 0, which therefore counts as a small value."""
    logs = np.log(values.clip(values[values > 0].min() / 2))
    return float((power - 1) * logs.mean() + np.log(abs(power) or 1))


def powers(situation: Situation) -> Iterator[Remedy]:
    """The two usual powers nearest to Box and Cox's, and the log if it is on the way."""
    step = next((s for s in SHAPED_BY_A_POWER if s in situation.findings), None)
    declared, fit = situation.declared, situation.subject.fit
    if step is None or fit.offset is not None or situation.design.response != declared.response:
        return
    forms = {form.format(quote_name(declared.sources[0])): power for power, (form, *_) in _POWERS.items()}
    name, current = quote_name(declared.sources[0]), forms.get(declared.response)
    whole, values = declared.variable(name), values_of(situation, name)
    if current is None or values is None or not isinstance(whole, Numbers) or whole.values.min() < 0:
        return
    if not ((values > values.min()) & (values < values.max())).any():
        return
    options: dict[tuple[str, str, str], float] = {}
    beyond = []
    if whole.values.min() > 0:
        profile = box_cox_profile(replace(fit, y=values))
        if profile is None or (current == 1 and profile.interval[0] <= current <= profile.interval[1]):
            return
        nearest = sorted(_POWERS, key=lambda power: abs(power - profile.best))[:2]
        wanted = [*nearest, 0.0] if profile.best < 1 / 2 else nearest
        low, high = profile.interval
        in_order = sorted(_POWERS, key=lambda power: bool(power) and not low <= power <= high)
        options = {
            _POWERS[power]: _stretch(values, power) - _stretch(values, current)
            for power in in_order
            if power in wanted and power != current
        }
        beyond = [_POWERS[power][0] for power in _POWERS if power < low < current]
    elif current == 1:
        options[_POWERS[1 / 2]] = _stretch(values, 1 / 2)
        if (values == values.round()).all():
            options[_LOG_OF_COUNTS] = _stretch(values + 1, 0)
    for (form, words, meaning), stretch in options.items():
        is_odd = form == _POWERS[2][0]
        if (form.startswith("log") and not has_a_level(declared)) or (is_odd and step == "normality"):
            continue
        what = words.format(name)
        changes = {"formula": replace_response(situation.subject.spec.formula, form.format(name))}
        advice = f"Model {what}. This changes what the coefficients mean: they describe {meaning}."
        remedy = Remedy(step, what, advice, changes, is_power=True, stretch=stretch, is_odd=is_odd)
        yield remedy._replace(is_beyond=form in beyond, expected=form.startswith("log("))
