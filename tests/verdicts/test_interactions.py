"""The search for a missing interaction."""

from dataclasses import replace

import numpy as np
import pytest

from lmdiag_steps.stats.column_bank import ColumnBank
from lmdiag_steps.stats.interaction import interaction, term_basis
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.interactions import strongest_interaction
from lmdiag_steps.verdicts.overall import findings
from lmdiag_steps.verdicts.screen import screen
from tests.verdicts.subjects import judged, subject_of


# The row with the least p-value of R's add1(m, ~ .^2, test = "F").
@pytest.mark.parametrize(
    ("data", "formula", "weights", "pair", "df", "statistic"),
    [
        ("savings", "sr ~ pop15 + pop75 + dpi + ddpi", None, "dpi:ddpi", 1, 3.83418),
        ("savings", "sr ~ pop15 + dpi + ddpi", "pop75", "dpi:ddpi", 1, 8.58743),
        ("toothgrowth", "len ~ supp + factor(dose)", None, "supp:factor(dose)", 2, 4.10699),
        ("toothgrowth", "len ~ 0 + supp + dose", None, "supp:dose", 1, 5.33348),
        ("airquality", "I(Ozone^(1/3)) ~ Temp + poly(Wind, 2) + factor(Month)", None, "Temp:factor(Month)", 4, 1.95193),
    ],
)
def test_the_strongest_pair_and_its_f_test_are_rs(data, formula, weights, pair, df, statistic):
    check = judged(data, formula, weights=weights)["interaction"]
    assert (check.suspect, check.df) == (pair, df)
    assert check.statistic == pytest.approx(statistic, abs=6e-6)


def crossed(n=300, seed=2):
    """The slope of x differs in group 0 alone, which is the reference level."""
    rng = np.random.default_rng(seed)
    (x, z, noise), group = rng.normal(size=(3, n)), rng.integers(4, size=n)
    sound = x + z + group + noise
    return {"y": sound + 1.5 * x * (group == 0), "sound": sound, "x": x, "z": z, "g": group, "w": rng.uniform(1, 2, n)}


def told(data, formula, **settings):
    return [(check.check, check.suspect) for check in findings(judged(data, formula, **settings).values())]


@pytest.mark.parametrize("n", [300, 20_000])
def test_it_is_one_finding_until_the_model_has_it(n):
    assert told(crossed(n), "y ~ x + z + factor(g)") == [("interaction", "x:factor(g)")]
    assert told(crossed(n), "y ~ x * factor(g) + z") == []
    assert told(crossed(n), "sound ~ x + z + factor(g)") == []


def test_units_origins_and_the_reference_level_change_nothing():
    data = crossed()
    moved = data | {"x": 1e6 * data["x"] + 1e9, "g": 3 - data["g"]}
    first, second = (judged(one, "y ~ x + z + factor(g)", weights="w")["interaction"] for one in (data, moved))
    assert (second.statistic, second.effect) == pytest.approx((first.statistic, first.effect), rel=1e-7)


def test_without_a_gross_row_it_is_the_f_test_of_two_refits():
    data = crossed()
    data["y"][0] += 60
    subject = subject_of(data, "y ~ x + z + factor(g)", weights="w")
    fit, (x, _, group) = judged_fit(subject), subject.terms
    found = interaction(fit, [term_basis(fit, term.columns, subject.column) for term in (x, group)])
    others = {name: values[1:] for name, values in data.items()}
    small, big = (subject_of(others, f"y ~ z + x {sign} factor(g)", weights="w").fit for sign in "+*")
    assert found.outcome.statistic == pytest.approx((small.rss - big.rss) / 3 / big.sigma**2)
    assert found.share == pytest.approx(1 - (big.sigma / small.sigma) ** 2)


def test_the_order_of_terms_changes_nothing_even_if_factors_are_nested():
    data = crossed()
    data["half"] = data["g"] // 2
    terms = ["I(x^2)", "factor(half)", "factor(g)", "x"]
    small, big = (subject_of(data, f"y ~ I(x^2) + x {sign} factor(g)").fit for sign in "+*")
    for order in (terms, terms[::-1]):
        check = judged(data, f"y ~ {' + '.join(order)}")["interaction"]
        assert (set(check.suspect.split(":")), check.df) == ({"x", "factor(g)"}, 3)
        assert check.statistic == pytest.approx((small.rss - big.rss) / 3 / big.sigma**2)


def test_a_curve_in_one_of_two_related_terms_leads():
    data = crossed()
    data["z"] = data["x"] + 0.7 * data["z"]
    checks = judged(data | {"y": data["sound"] - data["g"] + 2 * data["x"] ** 2}, "y ~ x + z")
    assert checks["interaction"].status == "info"
    assert findings(checks.values())[0].term == "x"


def test_of_very_many_terms_those_with_clear_effects_are_searched():
    rng = np.random.default_rng(1)
    data = {f"x{j}": values for j, values in enumerate(rng.normal(size=(40, 600)))}
    data["y"] = (1 + data["x38"]) * (1 + data["x39"]) + rng.normal(size=600)
    assert judged(data, "y ~ .")["interaction"].suspect == "x38:x39"


@pytest.mark.parametrize(
    "formula", ["y ~ x", "y ~ x + I(x^2)", "y ~ x * z", "y ~ x + z + I(x * z)", "y ~ I(g == 0) + first_two"]
)
def test_it_does_not_apply_where_no_product_is_new(formula):
    data = crossed()
    assert judged(data | {"first_two": 1.0 * (data["g"] < 2)}, formula)["interaction"].status == "not_computable"


def test_fits_that_share_a_bank_find_it_too():
    whole = subject_of(crossed(), "y ~ z + x + factor(g)", weights="w")
    x = np.column_stack([whole.column(j) for j in range(len(whole.names))])
    bank = ColumnBank(x, whole.fit.y, whole.fit.weights, None)
    for formula in ("y ~ z + x + factor(g)", "y ~ x + factor(g)"):
        alone = subject_of(crossed(), formula, weights="w")
        shared = replace(alone, fit=bank.fit([whole.names.index(name) for name in alone.names], True))
        assert screen(shared, JUDGES).message == screen(alone, JUDGES).message
        assert "depends on" in screen(shared, JUDGES).message


@pytest.mark.parametrize("seed", range(4))
def test_aliased_products_do_not_crowd_it_out_of_a_sample(seed):
    """The product of two dummies of one variable is never new."""
    rng, n = np.random.default_rng(seed), 20_000
    group, (x, noise) = rng.integers(6, size=n), rng.normal(size=(2, n))
    data = {f"d{level}": 1.0 * (group == level) for level in range(1, 6)} | {"x": x}
    assert judged(data | {"y": group + x + noise}, "y ~ .")["interaction"].status == "pass"
    assert told(data | {"y": group + x + 0.65 * x * data["d1"] + noise}, "y ~ .") == [("interaction", "d1:x")]


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize(
    ("terms", "among"),
    [("x + d1 + d2 + d3", 3), ("x + z + xz", 2), ("x * z + w", 2), ("x + factor(half) + factor(g)", 2)],
)
def test_only_pairs_with_a_new_product_are_counted(n, terms, among):
    data = crossed(n)
    data |= {f"d{group}": 1.0 * (data["g"] == group) for group in (1, 2, 3)}
    data |= {"xz": data["x"] * data["z"], "half": data["g"] // 2}
    subject = subject_of(data, f"sound ~ {terms}")
    found = strongest_interaction(subject)
    assert found.among == among
    assert found.evidence == pytest.approx(found.test.outcome.p_value * among / level(subject, "interaction"))
