import pytest

from lmdiag_steps.report.gate import apply_gate
from lmdiag_steps.study.gate import Gate


def model(name, family=None, error=None, **summary):
    return {"model": name, "family": family, "error": error, "n": 50, "r_squared": 0.5, "f_statistic": None} | summary


def check(name, check, status, term=None):
    return {"model": name, "check": check, "term": term, "status": status, "message": f"{check} says {status}"}


MODELS = [model("a"), model("m.x", "m", n=10), model("m.y", "m")]
CHECKS = [
    check("a", "reset", "warn"),
    check("a", "vif", "fail", "poly(x, 2)"),
    check("a", "vif", "fail", "z"),
    check("a", "white", "not_computable"),
    check("m.x", "shapiro_wilk", "fail"),
    check("m.y", "shapiro_wilk", "fail"),
    check("m.y", "reset", "pass"),
    check("m.y", "rank", "info"),
]


def applied(models=MODELS, checks=CHECKS, **settings):
    return apply_gate(Gate(**settings), models, checks)


def test_fail_on_sets_the_mildest_status_that_trips():
    assert [item.check for item in applied().tripped] == ["vif", "vif", "shapiro_wilk", "shapiro_wilk"]
    assert [item.check for item in applied(fail_on="warn").tripped][:2] == ["reset", "vif"]


@pytest.mark.parametrize(
    ("entry", "accepted"),
    [
        ({"model": "m.*", "check": "shapiro_wilk"}, [("m.x", None), ("m.y", None)]),
        ({"model": "m", "check": "shapiro*"}, [("m.x", None), ("m.y", None)]),
        ({"model": "?.y", "check": "*"}, [("m.y", None)]),
        ({"check": "vif"}, [("a", "poly(x, 2)"), ("a", "z")]),
        ({"check": "vif", "term": "poly(x,2)"}, [("a", "poly(x, 2)")]),
        ({"model": "[a]", "check": "vif"}, []),
        ({"model": "A", "check": "vif"}, []),
    ],
)
def test_an_acceptance_takes_what_it_names_and_no_more(entry, accepted):
    outcome = applied(accept=[entry | {"reason": "known"}])
    assert [(item.model, item.term) for item in outcome.accepted] == accepted
    assert all(item.reason == "known" for item in outcome.accepted)
    assert len(outcome.tripped) == 4 - len(accepted)
    assert bool(outcome.unused) == (not accepted)


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("shapiro_wilk", ["durbin_watson", "breusch_godfrey", "white"]),
        ("anderson_darling", ["durbin_watson", "breusch_godfrey", "white"]),
        ("durbin_watson", ["shapiro_wilk", "anderson_darling", "white"]),
    ],
)
def test_checks_that_carry_one_verdict_are_accepted_together(name, left):
    names = ("shapiro_wilk", "anderson_darling", "durbin_watson", "breusch_godfrey", "white")
    outcome = applied(checks=[check("a", each, "fail") for each in names], accept=[{"check": name, "reason": "known"}])
    assert [item.check for item in outcome.tripped] == left


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ({"model": "m.y", "check": "reset"}, "No such finding"),
        ({"model": "b", "check": "reset"}, "No model"),
        ({"check": "shapiro"}, "No check"),
    ],
)
def test_an_unused_acceptance_says_why(entry, why):
    (item,) = applied(accept=[entry | {"reason": "known"}]).unused
    assert why in item.message


def test_a_broken_model_leaves_its_acceptances_and_requirements_open():
    entry = {"model": "b", "check": "reset", "reason": "known"}
    outcome = applied([model("b", error="no data", n=None)], [], require=["n > 1"], accept=[entry])
    assert (outcome.tripped, outcome.unused) == ([], [])


def test_a_requirement_trips_when_it_is_false_or_unknown():
    (item,) = applied(checks=[], require=["n >= 20 & r_squared > 0.2"]).tripped
    assert (item.model, item.message) == ("m.x", "The requirement is not met: n is 10, r_squared is 0.5.")
    for text in ("f_statistic > 4", "!(f_statistic > 4)", "log(-n) < 1"):
        assert ["cannot be computed" in i.message for i in applied(checks=[], require=[text]).tripped] == [True] * 3


def test_a_requirement_that_is_no_condition_trips():
    assert len(applied(checks=[], require=["r_squared"]).tripped) == 3


def test_only_its_own_text_accepts_a_requirement():
    assert applied(checks=[], require=["n >= 20"], accept=[{"check": "*", "reason": "all"}]).tripped
    assert not applied(checks=[], require=["n >= 20"], accept=[{"check": "n>=20", "reason": "a pilot"}]).tripped
