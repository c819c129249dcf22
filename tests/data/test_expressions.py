import random

import numpy as np
import pytest

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.contrasts import polynomial_contrasts
from lmdiag_steps.data.design import build_design
from lmdiag_steps.data.expressions import evaluate_scalar
from lmdiag_steps.data.functions import FUNCTIONS
from lmdiag_steps.data.values import date_texts
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language import signatures
from lmdiag_steps.study.model import ModelSpec
from tests.data.tables import evaluate, factor, simulated, table


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("b == 'Yes'", "has no level \"Yes\". Did you mean 'yes'?"),
        ("b %in% c('no', 'yess')", "Did you mean 'yes'?"),
        ("relevel(b, 'yess')", "Did you mean 'yes'?"),
        ("factor(b, levels = c('no', 'yess'))", "Did you mean 'yes'?"),
        ("b == yes", 'Put the level in quotes: "yes"'),
        ("a > 'p'", "declare it under ordered"),
        ("a + 1", "numbers are needed"),
        ("a == 'p' | 'q'", "use %in%"),
        ("a == c('p', 'q')", "use %in%"),
        ("x == NA", "is.na(x)"),
        ("x > 'ten'", "holds numbers"),
        ("flag == True", "Write TRUE"),
        ("body - mass", "Write `body mass (kg)`"),
        ("day > '31/01/2020'", '"2020-01-31"'),
        ("day > 2020-01-31", "Put a date in quotes"),
        ("day >= 2020", "not years"),
        ("x:z", "Multiply with *"),
        ("x %in% 1:1e9", "at most"),
        ("c(a)", "write factor(x)"),
        ("poly(x, 2)", "only be a term"),
        ("poly(x, z)", "only be a term"),
        ("poly(x, pi)", "pi is no column"),
        ("poly(x, a)", "a holds text"),
        ("poly(x, degree = z)", "must be written out"),
        ("poly(x, dose, degree = 3)", "less than the 3 distinct values of dose"),
        ("poly(x, y, z, T, degree = 25)", "more than 5,000 design columns"),
        ("poly(dose, 3)", "less than the 3 distinct values"),
        ("poly(x, 2.5)", "whole number"),
        ("ns(x, knots = 99)", "must lie between"),
        ("ns(-ties, 4)", "Lower df"),
        ("bs(x, df = 2)", "from 3 to"),
        ("scale(0 * x)", "is constant"),
        ("cut(x, c(1, 1, 2))", "must all differ"),
        ("cut(x, 3, labels = c('a', 'b'))", "3 levels but 2 labels"),
        ("relevel(dose, 1)", "factor(dose)"),
        ("relevel(factor(dose), 10)", "Put a level in quotes"),
        ("relevel(o, '2')", "is ordered"),
    ],
)
def test_a_mistake_names_its_fix(text, hint):
    with pytest.raises(Mistake) as raised:
        evaluate(text, simulated())
    assert hint in raised.value.message


def test_every_function_that_parses_can_be_evaluated():
    assert set(FUNCTIONS) == set(signatures.FUNCTIONS)


def test_doubtful_numbers_can_be_matched_but_not_calculated_with():
    data = table(x=Numbers(np.array([1.0, 99]), doubt="99 means refused"))
    assert evaluate("x != 99 & !is.na(x)", data).codes.tolist() == [1, 0]
    assert evaluate("factor(x)", data).levels == ("1", "99")
    for text in ("x + 1", "x > 5", "log(x)", "cut(x, 2)", "ifelse(TRUE, x, 0)", "!x"):
        with pytest.raises(Mistake, match="99 means refused"):
            evaluate(text, data)


def test_doubtful_levels_cannot_be_used():
    with pytest.raises(Mistake, match="stray cell"):
        evaluate("x == '1'", table(x=factor(["1", "<0.1"], doubt="stray cell")))


def test_a_number_names_a_level_however_it_is_written():
    data = table(dose=factor(["0.50", "100000", "2.0"]))
    assert evaluate("dose %in% c(.5, 1e5)", data).codes.tolist() == [1, 1, 0]


def test_numbers_can_be_matched_with_logical_levels():
    assert evaluate("factor(x, levels = c(TRUE, FALSE))", table(x=[0, 0])).codes.tolist() == [1, 1]


def test_ifelse_keeps_the_labels_and_order_of_a_factor():
    result = evaluate("ifelse(g == 'mid', 'high', g)", table(g=factor(["low", "mid", None], ["low", "mid", "high"])))
    assert (list(result.levels), result.codes.tolist()) == (["low", "mid", "high"], [0, 2, -1])


def test_scalars():
    values = {"n": 50, "k": 5, "r_squared": np.nan}
    assert evaluate_scalar("4 / (n - k)", values) == 4 / 45
    assert evaluate_scalar("n >= 50 && k < 5", values) == 0
    assert evaluate_scalar("r_squared > 0.2 | n > 1", values) == 1
    assert np.isnan(evaluate_scalar("r_squared > 0.2", values))
    assert evaluate_scalar("1 / 0", values) == np.inf
    with pytest.raises(Mistake, match="Did you mean 'r_squared'"):
        evaluate_scalar("rsquared > 0", values)


@pytest.mark.parametrize("n_levels", [2, 3, 10, 95])
def test_polynomial_contrasts_are_orthonormal_and_start_with_a_line(n_levels):
    contrasts = polynomial_contrasts(n_levels)
    np.testing.assert_allclose(contrasts.T @ contrasts, np.eye(n_levels - 1), atol=1e-12)
    line = np.arange(n_levels) - (n_levels - 1) / 2
    np.testing.assert_allclose(contrasts[:, 0], line / np.linalg.norm(line), atol=1e-13)


def random_expression(draw, depth):
    atoms = "x z gaps a h o flag day dose 0 1 2 3 -1 0.5 1e300 Inf NA TRUE F 'p' '2' '2020-02-01' c(1,5) c('p','q') 1:3"
    if depth == 0 or draw.random() < 0.3:
        return draw.choice(atoms.split())
    if draw.random() < 0.35:
        operator = draw.choice(["+", "-", "*", "/", "^", ":", "%%", "%/%", "%in%", "==", "!=", "<", ">=", "&", "|"])
        return f"({random_expression(draw, depth - 1)} {operator} {random_expression(draw, depth - 1)})"
    arguments = (random_expression(draw, depth - 1) for _ in range(draw.choice([1, 1, 2, 2, 3, 4])))
    return f"{draw.choice(signatures.FUNCTIONS)}({', '.join(arguments)})"


def test_any_expression_gives_a_finite_design_or_a_mistake():
    draw, built = random.Random(3), 0
    for _ in range(4000):
        text = random_expression(draw, draw.choice([1, 2, 3]))
        try:
            design = build_design(simulated(), ModelSpec(formula=f"y ~ {text}"))
        except Mistake:
            continue
        built += 1
        assert np.isfinite(design.matrix()).all(), text
    assert built > 500


@pytest.mark.parametrize(
    ("days", "texts"),
    [  # format(round(.POSIXct(86400 * days, "UTC")))
        ([18292, -1, np.nan], ["2020-01-31", "1969-12-31", "NA"]),
        ([18292, -0.25], ["2020-01-31 00:00:00", "1969-12-31 18:00:00"]),
        ([18292 - 1e-9], ["2020-01-31"]),
    ],
)
def test_dates_as_text(days, texts):
    assert date_texts(np.array(days, float)) == texts
