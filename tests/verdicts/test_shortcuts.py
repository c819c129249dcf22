"""What saves time or memory must change no verdict."""

import gc
import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from lmdiag_steps.stats.column_bank import BankFit, ColumnBank
from lmdiag_steps.stats.influence import dffits
from lmdiag_steps.stats.spread import Sizes
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts.gross import extremes
from lmdiag_steps.verdicts.screen import SHORTCUTS, screen
from tests.verdicts.subjects import STEPS, by_name, subject_of
from tests.verdicts.test_any_model import awkward, same


def simulated(n, seed):
    rng = np.random.default_rng(seed)
    x, z, u, g = rng.normal(size=n), rng.lognormal(size=n), rng.uniform(1, 3, n), rng.integers(3, size=n)
    y = 40 + x + 0.4 * x**2 + np.log(z) + rng.standard_t(6, n) * np.exp(0.3 * x + 0.3 * g)
    return {"y": y, "x": x, "z": z, "u": u, "g": g, "d": g % 2, "noise": rng.normal(size=n)}


@pytest.mark.parametrize("settings", [{}, {"weights": "u"}])
def test_fits_that_share_a_bank_are_judged_as_on_their_own(settings):
    data, terms = simulated(300, 1), ["x", "z", "d", "I(x^2)", "factor(g)"]
    whole = subject_of(data, f"y ~ {' + '.join(terms)}", **settings)
    x = np.column_stack([whole.column(j) for j in range(len(whole.names))])
    bank, forms, messages = ColumnBank(x, whole.fit.y, whole.fit.weights, None), {}, set()
    for chosen in (some for size in (1, 2, 3) for some in itertools.combinations(terms, size)):
        alone = subject_of(data, f"y ~ {' + '.join(chosen)}", **settings)
        shared = replace(alone, fit=bank.fit([whole.names.index(name) for name in alone.names], True))
        assert isinstance(shared.fit, BankFit)
        same(by_name(alone), by_name(replace(shared, shared_forms=forms)))
        brief = screen(replace(shared, shared_forms=forms), JUDGES)
        assert brief[:2] == screen(alone, JUDGES)[:2]
        messages.add(brief.message)
    assert len(messages) > 5


def test_skipping_faint_trends_changes_nothing(monkeypatch):
    def judge_all():
        formula = "y ~ noise + u + poly(z, 2) + d + x"
        return [by_name(subject_of(simulated(60 * seed, seed), formula)) for seed in range(1, 9)]

    quick, trend = judge_all(), Sizes.trend
    monkeypatch.setattr(Sizes, "trend", lambda sizes, near, floor=0: trend(sizes, near))
    for first, second in zip(quick, judge_all(), strict=True):
        same(first, second)


def test_the_bounds_on_single_rows_hold():
    for case in range(100):
        subject = awkward([3, case])
        bounds = extremes(subject)
        assert not (np.abs(subject.fit.studentized) > bounds.studentized_bound).any()
        assert not (np.abs(dffits(subject.fit)) > bounds.dffits_bound).any()


@pytest.mark.parametrize(("error", "most"), [(0, 6), (1e5, 10)])
def test_long_data_takes_few_vectors_and_frees_them_at_once(error, most):
    n = 400_000
    data = simulated(n, 2)
    data["y"][7] += error
    subject = subject_of(data, "y ~ x + u + factor(g)")
    assert subject.fit.fitted.size == subject.fit.studentized.size  # the fit's own vectors do not count
    gc.disable()
    tracemalloc.start()
    try:
        for judge in STEPS.values():
            judge(replace(subject))
        left, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert peak < most * 8 * n + 4e6  # row blocks and samples do not grow with n
    assert left < 4 * n


def test_the_screen_knows_every_check_of_the_steps_that_it_cuts_short():
    subject = subject_of("savings", "sr ~ pop15 + ddpi")
    found = {step: {check.check for check in JUDGES[step](subject)} for step in SHORTCUTS}
    assert found == SHORTCUTS, "Call a new check in verdicts/screen.py, or sensitivity grids will miss its alarms."
