"""Which remedies are worth offering, and which few together serve best."""

from collections.abc import Callable, Iterator, Sequence

from lmdiag_steps.steps.advice import errors, scale, shape
from lmdiag_steps.steps.advice.bench import Bench
from lmdiag_steps.steps.advice.trials import Remedy, Situation, Trial
from lmdiag_steps.verdicts.gross import rows_set_aside

Source = Callable[[Situation], Iterator[Remedy]]

CURES: tuple[Source, ...] = (shape.curves, errors.standard_errors, scale.powers, errors.weights)
"""Of remedies that do equally well, the earlier is preferred: it changes less of what the coefficients mean."""
_LONGEST_PLAN = 5
_CLEARLY_BETTER = 6  # in BIC
_FAR_CLOSER = 0.1  # in BIC for each row
_WORTH_A_SPLINE = 0.9  # of the residual sum of squares that a simpler curve leaves
_REAL_GAIN = 0.1  # of the share that the finding explains

# The prices of a plan's parts, on a scale where a warning that it leaves costs 1.25.
_EACH_REMEDY, _AN_EXCUSE, _HARD_TO_READ, _A_LOG, _ANOTHER_POWER = 0.1, 0.1, 0.4, 0.45, 0.5
_A_NEW_CURVE = 0.5  # that a power brings out, and another remedy must mend
_FEW_ROWS, _LEAST_FOR_TAILS = 100, 0.3  # past this, long tails do ever less harm


def try_all(bench: Bench, before: Trial, sources: Sequence[Source]) -> list[Trial]:
    """Best first."""
    situation, tried, trials = bench.situation(before), list[Trial](), list[Trial]()
    for remedy in (remedy for source in sources for remedy in source(situation)):
        if remedy.last_resort and any(_spares(trial, remedy) for trial in trials):
            continue
        if (trial := bench.attempt(before, remedy)) and not _is_idle(trial, before, situation):
            trials += [] if _is_needless(trial, tried, before) else [trial]
            tried.append(trial)
    return sorted((trial for trial in trials if not _is_poor_curve(trial, trials)), key=lambda trial: trial.badness)


def _spares(trial: Trial, remedy: Remedy) -> bool:
    """Whether a simpler remedy has done the job. An interaction that then shows is no reason for a freer curve."""
    left = {check.check for check in trial.findings.get(remedy.step, ())}
    is_bent = bool(remedy.bends and trial.remedies[-1].bends)
    return (
        trial.remedies[-1].step == remedy.step
        and not trial.curve_lingers
        and left <= ({"interaction"} if is_bent else set())
    )


def _is_curve(trial: Trial) -> bool:
    return trial.remedies[-1].step == "linearity" and not trial.remedies[-1].is_power


def _is_idle(trial: Trial, before: Trial, situation: Situation) -> bool:
    """A new shape that fits hardly better has mended nothing, even if its test slips under the cut-off."""
    if trial.remedies[-1].step == "linearity" and trial.curve_lingers and trial.bic > before.bic - _CLEARLY_BETTER:
        return True
    # Gross rows would drown the gain.
    if not _is_curve(trial) or len(rows_set_aside(situation.subject)):
        return False
    return 1 - trial.rss / situation.subject.fit.rss < _REAL_GAIN * situation.findings["linearity"][0].effect


def _is_needless(trial: Trial, simpler: Sequence[Trial], before: Trial) -> bool:
    """A freer curve, which is harder to read, must pay for its columns, and do much better than one that helps."""
    remedy = trial.remedies[-1]
    if not remedy.is_spline:
        return False
    rivals = [rival for rival in simpler if rival.remedies[-1].bends == remedy.bends]
    # It would bend to the group that a simpler curve has brought to light.
    if not before.has_group and any(rival.has_group for rival in rivals):
        return True
    rivals = [rival for rival in rivals if rival.improves_on(before)]
    rivals += [before] * any(earlier.bends == remedy.bends for earlier in before.remedies)
    if not trial.curve_left:
        rivals = [rival for rival in rivals if not rival.curve_left or rival.bic < trial.bic + _CLEARLY_BETTER]
    return trial.bic > before.bic or any(trial.rss > _WORTH_A_SPLINE * rival.rss for rival in rivals)


def _is_poor_curve(trial: Trial, rivals: Sequence[Trial]) -> bool:
    """The wrong shape may pass the checks too, or leave enough noise to hide other faults."""
    return _is_curve(trial) and any(
        rival.curve_left <= trial.curve_left and rival.bic < trial.bic - _CLEARLY_BETTER
        for rival in filter(_is_curve, rivals)
    )


def plans(bench: Bench, first_moves: Sequence[Trial]) -> list[Trial]:
    """Best first. Faults may be mended on the response's scale or on another, so each road is followed to its end."""
    start = bench.start
    powers = _cheapest_first([one for one in first_moves if one.is_rescaled and _is_a_good_start(one, bench)], bench)
    firsts = [
        _best(start, [move for move in first_moves if not move.is_rescaled]),
        *(power for power in powers if power is powers[0] or power.remedies[0].expected),
        *(move for move in try_all(bench, start, [scale.logs_of_wide_columns]) if _mends_the_scale(move, start)),
    ]
    finished = [_completed(bench, first) for first in firsts if first]
    useful = [plan for plan in finished if not plan.is_rescaled or _is_worth_the_units(plan, start)]
    return _cheapest_first(useful, bench)


def _is_worth_the_units(plan: Trial, start: Trial) -> bool:
    return plan.badness < start.badness or (plan.curve_left < start.curve_left and plan.badness == start.badness)


def _is_a_good_start(power: Trial, bench: Bench) -> bool:
    """The scale that fits much better may keep a curve, or bring one out, for a later remedy to mend."""
    is_far_closer = power.bic < -max(_FAR_CLOSER * bench.rows, _CLEARLY_BETTER) and "linearity" in power.findings
    return (is_far_closer and not power.is_wrong_power(bench.start)) or power.improves_on(bench.start)


def _cheapest_first(rivals: Sequence[Trial], bench: Bench) -> list[Trial]:
    """A worse fit counts against a plan, but never as much as a warning. Shrinking a gross error is no better fit."""
    misfits = [0 if plan.has_gross_row else plan.bic / bench.rows for plan in rivals]
    costs = [_cost(plan, bench) + min(misfit - min(misfits), 1) for plan, misfit in zip(rivals, misfits, strict=True)]
    return [rivals[place] for place in sorted(range(len(rivals)), key=costs.__getitem__)]


def _cost(plan: Trial, bench: Bench) -> float:
    """What it leaves, with a curve counted twice unless a group fakes it, and how hard it is to read."""
    tails = 1 if plan.has_gross_row else min(max(_FEW_ROWS / bench.rows, _LEAST_FOR_TAILS), 1)
    weights = {"linearity": 0, "normality": tails, "outliers": tails, "vif": 0}
    left = sum(weights.get(step, 1) * plan.badness_of(step) for step in plan.findings)
    # On many rows, the means of equal predictors show some misfit to nearly any formula.
    is_vague = [(check.check, check.status) for check in plan.findings.get("linearity", ())] == [
        ("lack_of_fit", "warn")
    ]
    left += 0 if plan.has_group else (tails if is_vague else 2) * plan.curve_left
    price = sum(_EACH_REMEDY + _HARD_TO_READ * (remedy.is_spline or remedy.is_odd) for remedy in plan.remedies)
    price += sum(_A_LOG if remedy.expected else _ANOTHER_POWER for remedy in plan.remedies if remedy.is_power)
    if plan.is_rescaled and "linearity" not in bench.start.findings:
        price += _A_NEW_CURVE * any(remedy.step == "linearity" for remedy in plan.remedies)
    return left + price + _AN_EXCUSE * bool(plan.excused)


def _mends_the_scale(trial: Trial, start: Trial) -> bool:
    """A gross error that stays gross shows that the scale was not the cause."""
    is_on_target = trial.is_rescaled or trial.improves_on(start)
    return is_on_target and trial.badness < start.badness and trial.bic < 0 and not trial.has_gross_row


def _completed(bench: Bench, plan: Trial) -> Trial:
    """Add the best remedy for what remains, as long as one helps. A change of scale is a road of its own."""
    cures = [cure for cure in CURES if cure is not scale.powers]
    while plan.findings and len(plan.remedies) < _LONGEST_PLAN:
        # A group that only now shows is to be looked into, and not fitted.
        if (plan.has_group and not bench.start.has_group) or not (best := _best(plan, try_all(bench, plan, cures))):
            break
        plan = best
    return plan


def _best(plan: Trial, moves: Sequence[Trial]) -> Trial | None:
    """A curve goes first, since it distorts the other remedies. Fitted weights are hard to defend, and go last."""
    helpful = [move for move in moves if move.improves_on(plan)]
    helpful.sort(key=lambda move: "weights" in move.remedies[-1].changes)
    straighter = [move for move in helpful if move.remedies[-1].step == "linearity"]
    return min(straighter, key=lambda move: move.curve_left, default=next(iter(helpful), None))
