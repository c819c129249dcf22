import random
import subprocess
import sys

import pytest

from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.formula import parse_formula
from lmdiag_steps.language.nodes import Name, Number, Text, format_number
from lmdiag_steps.language.syntax import deparse, names_in, parse_expression, quote_name, quote_text


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("a > 1 and b < 2", "Write & for 'and'"),
        ("a > 1 or b < 2", "Write | for 'or'"),
        ("not flag", "Write ! for 'not'"),
        ("x not in c(1, 2)", "Write ! for 'not'"),
        ("x in c(1, 2)", "Write x %in% c(1, 2)"),
        ("x %in% [1, 2]", "Write a list as c(1, 2)"),
        ("x %in% (1, 2)", "write a list as c(1, 2)"),
        ("~flag", "Write ! for 'not'"),
        ("np.log(x)", "Write log()"),
        ("LOG(x)", "Write log()"),
        ("C(site)", "Write factor(x)"),
        ("x.isna()", "Write is.na(x)"),
        ("splines::ns(x, 3)", "without its package"),
        ("data$x", "without its dataset"),
        ("sex = 'f'", "Write == to compare"),
        ("ifelse(sex = 'f', 1, 0)", "To compare, write =="),
        ("x <> 1", "Write !="),
        ("x<-1", "put a space between"),
        ("1 < x < 5", "Join two comparisons with &"),
        ("sex == “f”", "straight quotes"),
        ("x − 1", "keyboard's minus"),
        ("sex == 'f", "never closed"),
        ("log(x", "never closed"),
        ("log(x))", "opening bracket"),
        ("x +", "Something is missing after 'x +'"),
        ("x * * z", "A value is missing"),
        ("body mass > 1", "needs backticks"),
        ("2nd_visit", "starts with a digit"),
        ("CO(GT)", "needs backticks"),
        ("x > 1,5", "decimals with a point"),
        ("log()", "lacks its argument 'x'"),
        ("sqrt(x, 2)", "too many arguments"),
        ("bs(x, d = 3)", "has no argument 'd'"),
        ("poly(x, deg = 2, degree = 3)", "twice"),
        ("sin(x)", "sin() is not available"),
        ("x.mean()", "scale(x)"),
        ("", "Something is missing at the start"),
    ],
)
def test_a_mistake_names_its_fix(text, hint):
    with pytest.raises(Mistake) as raised:
        parse_expression(text)
    assert hint in raised.value.message


def test_names_come_once_and_in_order():
    node = parse_expression("poly(log(Solar.R), 2, raw = T) + `a b` * Solar.R + (g == 'h') + TRUE")
    assert names_in(node) == ("Solar.R", "a b", "g")


@pytest.mark.parametrize("text", ["(" * 60 + "x" + ")" * 60, "-" * 5000 + "x", "x^" * 5000 + "x", "log(" * 5000])
def test_deep_nesting_is_refused(text):
    with pytest.raises(Mistake, match="nested more than"):
        parse_expression(text)


def test_long_text_is_refused():
    with pytest.raises(Mistake, match="the limit is"):
        parse_expression("x + " * limits.EXPRESSION_LENGTH + "x")


def test_any_name_text_or_number_survives_quoting():
    draw = random.Random(1)
    for _ in range(2000):
        text = "".join(draw.choices("aZ09._ `\"'\\\n\t~()é°²名u", k=draw.randint(1, 6)))
        assert parse_expression(quote_name(text)) == Name(text)
        assert parse_expression(quote_text(text)) == Text(text)
        number = round(draw.random(), draw.randint(0, 17)) * 10.0 ** draw.randint(-20, 20)
        assert parse_expression(format_number(number)) == Number(number)
    assert parse_expression(quote_name("NA")) == Name("NA")


def test_whatever_is_typed_is_a_mistake_or_survives_a_round_trip():
    draw, parsed = random.Random(2), 0
    values = ["x", "y", "`a b`", "1", "0", "2", "1e-7", ".", "'t'", "NA", "-x", "!y", "(x + y)", "log(x)", "offset(z)"]
    operators = ["+", "-", "*", "/", "^", ":", "%in%", "%%", "==", "<", "&", "|", "**"]
    junk = [*"()~,=`'\"\\{[$#%é ", "log(", "poly(", "x =", "1e999", "2L", "", "\x00"]
    for _ in range(6000):
        words = [draw.choice(operators if i % 2 else values) for i in range(draw.choice([1, 3, 5, 7]))]
        for _ in range(draw.choice([0, 0, 1, 3])):
            words.insert(draw.randint(0, len(words)), draw.choice(junk))
        text = draw.choice(["", " "]).join(words)
        try:
            node = parse_expression(text)
            assert parse_expression(deparse(node)) == node
            formula = parse_formula("w ~ " + text)
            assert parse_formula(formula.text) == formula
            parsed += 1
        except Mistake:
            continue
    assert parsed > 300


def test_parsing_does_not_import_numpy():
    code = "import sys, lmdiag_steps.language.formula; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
