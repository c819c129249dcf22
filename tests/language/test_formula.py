import pytest

from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.formula import add_terms, parse_formula, replace_response, replace_variable


def added(count):
    return " + ".join(f"x{i}" for i in range(count))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("y ~ x + x^2", "Write I(x^2)"),
        ("y ~ x**2", "Write I(x^2)"),
        ("y ~ log(x)^2", "Write I(log(x)^2)"),
        ("y ~ (x - 1)^2", "Write I((x - 1)^2)"),
        ("y ~ (x + z)^0.5", "needs a whole number"),
        ("y ~ x/100", "Write I(x/100)"),
        ("y ~ 1/x", "Write I(1/x)"),
        ("y ~ 2*x", "Write I(2 * x)"),
        ("y ~ x + 2", "not a term"),
        ("y ~ x > 2", "I(x > 2)"),
        ("y ~ x + (1 | clinic)", "random effects"),
        ("y ~ 'body mass'", "`body mass`"),
        ("y ~ x + y", "both the response and a predictor"),
        ("log(y) ~ x:log(y)", "both the response and a predictor"),
        ("y ~ x * offset(z)", "added on its own"),
        ("y ~ x - offset(z)", "added on its own"),
        ("y ~ log(offset(z))", "added on its own"),
        ("y ~ log(.)", "only as a term"),
        ("y = x + z", "needs a ~"),
        ("y ~ x ~ z", "only one"),
        ("y ~ x, z", "Join terms with +"),
        ("y ~", "Something is missing"),
        ("{outcome} ~ x", "for_each"),
        (f"y ~ ({added(40)})^20", "more than 5,000 terms"),
        (f"y ~ ({added(4000)})^2", "more than 5,000 terms"),
        ("y ~ " + added(30).replace("+", "*"), "more than 5,000 terms"),
        (f"y ~ {added(5001)}", "more than 5,000 terms"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_its_fix(text, hint):
    with pytest.raises(Mistake) as raised:
        parse_formula(text)
    assert hint in raised.value.message


def test_long_sums_need_no_recursion():
    formula = parse_formula(replace_variable(f"y ~ {added(2000)}", "x7", "log(x7)"))
    assert len(formula.expansion.terms) == 2000
    assert formula.expansion.terms[7] == ("log(x7)",)


def test_a_power_above_the_number_of_terms_is_the_full_product():
    assert len(parse_formula("y ~ (a + b + c)^1e9").expansion.terms) == 7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(y)~.", "log(y) ~ a + `b c`"),
        ("y ~ .^2", "y ~ (a + `b c`)^2"),
        ("y ~ . - a", "y ~ a + `b c` - a"),
        ("y ~ a * .", "y ~ a * (a + `b c`)"),
    ],
)
def test_the_dot_is_written_out(text, expected):
    assert parse_formula(text).with_columns(["a", "y", "b c"]).text == expected


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("y ~ age * sex + age:z", "poly(age,2)", "y ~ poly(age, 2) * sex + poly(age, 2):z"),
        ("y ~ age * sex", "age + I(age^2)", "y ~ (age + I(age^2)) * sex"),
        ("y ~ sex + `age`", "age + I(age^2)", "y ~ sex + age + I(age^2)"),
        ("I(y/age) ~ age + wage + log(age)", "sqrt(age)", "I(y/age) ~ sqrt(age) + wage + log(age)"),
    ],
)
def test_a_variable_is_replaced_in_every_term(text, new, expected):
    assert replace_variable(text, "age", new) == expected


def test_replacing_an_absent_variable_is_a_mistake():
    with pytest.raises(Mistake, match="Did you mean 'age'"):
        replace_variable("y ~ age", "Age", "log(age)")


def test_terms_are_added_and_the_response_is_replaced():
    assert add_terms("y~x-1", ["a*b", "`c d`"]) == "y ~ x - 1 + a * b + `c d`"
    assert add_terms("y ~ 1", ["x"]) == "y ~ x"
    assert add_terms("y ~ 1", []) == "y ~ 1"
    assert add_terms("y ~ a:b", ["a*b - a:b"]) == "y ~ a:b + (a * b - a:b)"
    assert replace_response("y ~ x", "log( y )") == "log(y) ~ x"
