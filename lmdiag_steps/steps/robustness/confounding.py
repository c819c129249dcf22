"""How strong an omitted confounder would have to be to explain each focus coefficient away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.errors import Mistake, under
from lmdiag_steps.stats.confounding import Exposure, Strength, bound, covariate_strength, exposure
from lmdiag_steps.stats.inference import estimates, t_tests
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Output, texts
from lmdiag_steps.steps.robustness.common import MOST_NOTES, Coefficient, Note, coefficients_of, curve_coefficients
from lmdiag_steps.verdicts.phrases import listed, number
from lmdiag_steps.verdicts.subject import Subject

_MULTIPLES = (1, 2, 3)
_MOST_PANELS = 6
_NUMBERS = (
    *("estimate", "partial_r2", "robustness_value", "robustness_value_alpha"),
    *("r2_with_focus", "r2_with_response", "adjusted_estimate", "adjusted_std_error", "adjusted_p_value"),
)


class _Analysis(NamedTuple):
    name: str
    exposure: Exposure | None
    benchmark: str | None
    bounds: dict[int, Strength]
    unbounded: Sequence[str] = ()
    """The candidates for the benchmark that are too strong to give a bound."""


def write(context: Context, out: Output) -> list[Note]:
    subject, alpha = context.subject, context.spec.thresholds.alpha
    declared = _declared_benchmark(context)
    analyses = [_analyse(subject, one, declared) for one in coefficients_of(subject, subject.focus)]
    rows = [(one, multiple) for one in analyses for multiple in (_MULTIPLES if one.benchmark else (None,))]
    values = np.reshape([_numbers(one, multiple, alpha) for one, multiple in rows], (-1, len(_NUMBERS)))
    numbers = list(zip(_NUMBERS, values.T, strict=True))
    benchmarks = {
        "benchmark": texts(one.benchmark for one, _ in rows),
        "multiple": to_arrow([multiple for _, multiple in rows], pa.int64()),
    }
    terms = {"term": texts(one.name for one, _ in rows)}
    out.table("confounding", terms | dict(numbers[:4]) | benchmarks | dict(numbers[4:]))

    silent = curve_coefficients(subject)
    known = [(one, one.exposure) for one in analyses if one.exposure and one.name not in silent]
    if known and context.spec.figures == "all":
        from lmdiag_steps.plots.confounding import Contours, contour_plot

        panels = [Contours(one.name, found, one.benchmark, one.bounds) for one, found in known[:_MOST_PANELS]]
        out.figure("confounding", contour_plot(panels))
    return [_note(subject, one, found) for one, found in known[:MOST_NOTES]]


def _declared_benchmark(context: Context) -> Sequence[Term]:
    if context.spec.benchmark is None:
        return ()
    with under("benchmark"):
        terms = context.design.find_terms([context.spec.benchmark])
        if terms == tuple(context.subject.focus):
            raise Mistake("The benchmark is the focus itself. Name another term of the formula.")
    return terms


def _analyse(subject: Subject, coefficient: Coefficient, declared: Sequence[Term]) -> _Analysis:
    fit, (name, own, position) = subject.fit, coefficient
    if position is None or (found := exposure(fit, position)) is None:
        return _Analysis(name, None, None, {})
    if declared and own not in declared:
        candidates = {str(subject.spec.benchmark): tuple(column for term in declared for column in term.columns)}
    else:
        # A square or an interaction of the focus is no covariate.
        candidates = {term.name: term.columns for term in subject.terms if not set(term.sources) & set(own.sources)}
    strengths = {
        label: covariate_strength(fit, position, positions)
        for label, columns in candidates.items()
        if len(positions := fit.positions(columns))
    }

    def bias(label: str) -> float:
        once = bound(strengths[label], 1)
        return abs(found.adjusted(once).estimate - found.estimate) if once else np.inf

    if (benchmark := max(strengths, key=lambda label: (bias(label) < np.inf, bias(label)), default=None)) is None:
        return _Analysis(name, found, None, {})
    unbounded = [label for label in strengths if bias(label) == np.inf]
    bounds = {multiple: bound(strengths[benchmark], multiple) for multiple in _MULTIPLES}
    return _Analysis(name, found, benchmark, {multiple: one for multiple, one in bounds.items() if one}, unbounded)


def _numbers(analysis: _Analysis, multiple: int | None, alpha: float) -> list[float]:
    values = []
    if found := analysis.exposure:
        values += [found.estimate, found.partial_r2, found.robustness_value(), found.robustness_value(alpha)]
        if multiple in analysis.bounds:
            estimate, error, df = found.adjusted(strength := analysis.bounds[multiple])
            values += [*strength, estimate, error, float(t_tests(np.array(estimate), np.array(error), df).p_value)]
    return values + [np.nan] * (len(_NUMBERS) - len(values))


def _note(subject: Subject, analysis: _Analysis, found: Exposure) -> Note:
    name, _, benchmark, bounds, unbounded = analysis
    needed = found.robustness_value(subject.spec.thresholds.alpha)
    message = (
        f"To bring {name} to 0, an omitted confounder would have to explain {_percent(found.robustness_value())} of "
        f"the remaining variance of both {name} and the response"
    )
    errors = "" if subject.spec.inference == "classical" else " with classical errors"
    message += f"; {_percent(needed)} would make it non-significant{errors}." if needed else "."
    erased = False
    if bounds:
        adjusted = found.adjusted(bounds[1]).estimate
        erased = adjusted * np.sign(found.estimate) <= 0
        message += (
            f" One as strong as {benchmark} could move the estimate from {number(found.estimate)} to "
            f"{number(adjusted)}{', and so explain it away' if erased else ''}."
        )
    if unbounded:
        message += f" No bound follows from {listed(unbounded, 4)}: a confounder as strong would need an R² above 1."
    return Note(message, name, bool(needed and erased) and _is_significant(subject, name))


def _is_significant(subject: Subject, name: str) -> bool:
    """Under the declared errors. Otherwise there is nothing to explain away."""
    p_values = estimates(subject.fit, subject.spec.inference, subject.order, subject.clusters).p_value
    return bool(p_values[subject.fit.positions((subject.names.index(name),))[0]] < subject.spec.thresholds.alpha)


def _percent(share: float) -> str:
    return f"{number(100 * share, 2 if share < 0.99 else 4)}%"
