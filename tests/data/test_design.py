from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from lmdiag_steps.data import model_frame
from lmdiag_steps.data.columns import Factor, Numbers
from lmdiag_steps.data.design import build_design
from lmdiag_steps.errors import Mistake, each
from lmdiag_steps.study.model import ModelSpec
from tests.data.tables import factor, simulated, table


def design(formula, data=None, among=None, **keys):
    return build_design(data or simulated(), ModelSpec(formula=formula, **keys), among=among)


def mistakes(*arguments, **keys):
    with pytest.raises(Mistake) as raised:
        design(*arguments, **keys)
    return [str(mistake) for mistake in each(raised.value)]


def test_every_dropped_row_has_its_first_reason():
    data = table(
        y=[None, None, 3, 4, 5, 6, 7, 8, 9, 10, 11],
        x=[1, 2, None, 4, 5, 6, 7, 8, 9, 10, 11],
        keep=[None, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1],
        w=[1, 1, 1, 0, None, 1, 1, 1, 1, 2, 3],
        g=["a", "a", "a", "a", "a", None, "a", "a", "b", "d", "c"],
        t=[1, 1, 1, 1, 1, 1, None, 1, 1, 2, 1],
        v=[1, 1, 1, 1, 1, 1, 1, None, 1, 5, 6],
    )
    keys = {"subset": "keep == 1", "weights": "1 / (1 / w)", "cluster": "g", "order_by": "t"}
    built = design("y ~ log(x)", data, np.arange(11) != 8, wls={"formula": "~ 0 + log(v)"}, **keys)
    reasons = built.dropped_because
    assert [reasons.levels[code] for code in reasons.codes[:9]] == [
        *("not in subset", "missing y", "missing x", "zero weight", "missing w"),
        *("missing g", "missing t", "missing v", "excluded"),
    ]
    assert (built.rows.tolist(), reasons.codes[9:].tolist(), built.n_rows) == ([9, 10], [-1, -1], 11)
    assert (built.y.tolist(), built.weights.tolist()) == ([10, 11], [2, 3])
    assert (built.clusters.tolist(), built.order.tolist()) == ([1, 0], [1, 0])
    matrix, names = built.variance_matrix()
    assert names == ("(Intercept)", "log(v)")
    np.testing.assert_allclose(matrix, [[1, np.log(5)], [1, np.log(6)]])


def test_the_default_variance_design_has_an_intercept():
    assert design("y ~ 0 + a").variance_matrix()[1] == ("(Intercept)", "aq", "ar")


def test_a_surface_stands_for_each_of_its_variables():
    built = design("y ~ poly(x, log(gaps), degree = 2) + x:z")
    assert built.predictors == ("x", "log(gaps)", "z")
    assert built.dropped_because.levels == ("missing gaps",)
    assert [term.name for term in built.find_terms(["gaps"])] == ["poly(x, log(gaps), degree = 2)"]


def test_bases_see_all_rows_and_levels_only_the_used_ones():
    formula = "y ~ scale(x) + poly(z, 2) + ns(T, 3) + a"
    part = design(formula, subset="a != 'p'")
    assert part.names[-2:] == ("ns(T, 3)3", "ar")
    np.testing.assert_array_equal(part.matrix()[:, :-1], design(formula).matrix()[part.rows, :-2])
    assert list(part.variable("a").levels) == ["q", "r"]


@pytest.mark.parametrize(
    "term",
    [
        "log(x)",
        "I(1/x)",
        "sqrt(x - 1)",
        "poly(log(x), 1)",
        "scale(log(x))",
        "cut(log(x), 2)",
        "I(0/x > 1)",
        "poly(y, log(x), raw = TRUE)",
    ],
)
def test_an_undefined_value_matters_only_in_a_used_row(term):
    data = table(y=[1, 2, None, 4, 5, 6], x=[1, 0, 0, 0, 2, 3])
    [message] = mistakes(f"y ~ {term}", data)
    assert "infinite or undefined in 2 rows, the first being row 2" in message
    assert design(f"y ~ {term}", data, subset="x > 0").rows.tolist() == [0, 4, 5]
    assert design(f"y ~ {term}", data, weights="x").rows.tolist() == [0, 4, 5]


@pytest.mark.parametrize(
    ("formula", "keys", "expected"),
    [
        ("y ~ x", {"weights": "z"}, "weights: z is negative in"),
        ("y ~ x", {"weights": "1 / ties"}, "weights: 1/ties is infinite"),
        ("y ~ x", {"order_by": "log(-x) > 0"}, "order_by: log(-x) > 0 is infinite or undefined"),
        ("y ~ x", {"weights": "a"}, "weights: a holds text"),
        ("y ~ x", {"weights": "0"}, "formula: No row can be used: 24 zero weight."),
        ("y ~ log(z)", {"subset": "x > 99"}, "subset: No row meets the condition x > 99."),
        ("y ~ x", {"subset": "ties"}, "subset: The subset must be a condition, such as ties == 1."),
        ("y ~ x", {"subset": "-c(12, 14)"}, "subset: The subset must be a condition on columns"),
        ("y ~ gaps", {"subset": "is.na(gaps)"}, "formula: No row can be used: 22 not in subset; 2 missing gaps."),
        ("y ~ a", {"subset": "a == 'p'"}, 'formula: a has only the level "p"'),
        ("b ~ x", {}, "formula: The response b holds text"),
        ("poly(y, 2) ~ x", {}, "formula: poly(y, 2) gives several columns"),
        ("~ x", {}, "formula: The formula needs a response"),
        ("y ~ 0", {}, "formula: The formula has nothing to estimate. Write y ~ 1:"),
        ("log(y) ~ offset(x) - 1", {}, "formula: The formula has nothing to estimate. Write log(y) ~ offset(x):"),
        ("y ~ log('x')", {}, 'formula: log("x") uses no column'),
        ("y ~ . - gapz", {}, "formula: There is no column 'gapz'"),
        ("y ~ factor(T):factor(Solar.R):factor(größe)", {}, "formula: The design would have 13,825 columns"),
        ("y ~ x", {"cluster": "body mass kg"}, "cluster: There is no column 'body mass kg'. Did you mean 'body mass"),
        ("y ~ x", {"wls": {"formula": "y ~ x"}}, "wls.formula: The variance formula has nothing before"),
        ("y ~ x", {"wls": {"formula": "~ log(ties)"}}, "wls.formula: log(ties) is infinite"),
    ],
)
def test_a_mistake_names_its_key_and_cause(formula, keys, expected):
    [message] = mistakes(formula, **keys)
    assert message.startswith(expected)


def test_mistakes_come_all_at_once_and_each_once():
    found = mistakes("yy ~ xx + log(xx) + log(ties) + b", subset="b == 'no'", weights="z", order_by="dai")
    assert [message.split(" ")[0] for message in found] == [
        *("formula:", "formula:", "order_by:", "weights:", "formula:", "formula:")
    ]


def test_a_design_beyond_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**9))
    codes = np.arange(100_000, dtype=np.int32) % 4000
    data = table(y=Numbers(codes * 1.0), g=Factor(codes, [f"g{i}" for i in range(4000)]))
    assert "needs 3.2 GB of memory, and this machine has 1.0 GB" in mistakes("y ~ g", data)[0]


def test_the_dot_leaves_out_the_id_and_a_subtracted_column_raises_no_doubt():
    data = table(who=["a", "b"], y=[1, 2], x=[3, 5], notes=factor(["1", "?"], doubt="stray"))
    data.id = "who"
    built = design("y ~ . - notes", data)
    assert (built.names, built.sources) == (("(Intercept)", "x"), ("y", "x"))
    assert mistakes("y ~ .", data) == ["formula: stray"]


def test_coefficients_never_share_a_name():
    data = table(y=[1, 2, 3], x=["0", "1", "1"], x1=[4, 6, 5])
    assert design("y ~ x + x1", data).names == ("(Intercept)", "x1", "x1.1")


def test_terms_variables_and_labels():
    data = table(**simulated().columns)
    data.labels = {"x": "Dose (mg)"}
    built = design("log(y) ~ log(x) * a + poly(z, 2) + `body mass (kg)` + offset(T)", data)
    assert [term.kind for term in built.terms] == ["numeric", "factor", "basis", "numeric", "interaction"]
    assert (built.terms[-1].parts, built.terms[-1].sources) == (("log(x)", "a"), ("x", "a"))
    assert built.predictors == ("log(x)", "a", "z", "`body mass (kg)`")
    assert built.sources == ("y", "x", "a", "z", "body mass (kg)", "T")
    np.testing.assert_array_equal(built.variable("log(x)").values, np.log(built.variable("x").values))
    np.testing.assert_array_equal(built.y, np.log(data.column("y").values))
    labels = [built.label(name, {}) for name in ("x", "log(x)", "`body mass (kg)`", "poly(z, 2)1", "a1-2")]
    assert labels == ["Dose (mg)", "log(Dose (mg))", "body mass (kg)", "poly(z, 2)1", "a1-2"]
    assert built.label("log(x)", {"x": "Amount"}) == "log(Amount)"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a", "a"),
        ("aq", "a"),
        ("x", "log(x)"),
        ("a : log( `x` )", "log(x):a"),
        ("log(x):ar", "log(x):a"),
        ("poly(z,2)", "poly(z, 2)"),
        ("poly(z, 2)2", "poly(z, 2)"),
        ("z", "poly(z, 2)"),
        ("body mass (kg)", "`body mass (kg)`"),
    ],
)
def test_a_term_is_found_by_any_of_its_names(name, expected):
    built = design("y ~ log(x) * a + poly(z, 2) + `body mass (kg)`")
    assert [term.name for term in built.find_terms([name, name])] == [expected]


def test_an_unknown_term_gets_a_suggestion():
    with pytest.raises(Mistake, match=r"Did you mean 'Solar\.R'"):
        design("y ~ Solar.R").find_terms(["solar"])


def test_new_values_are_broadcast_and_matched_by_label():
    built = design("y ~ x + a + I(o > '2')", subset="a != 'p'")
    values = {"x": Numbers(np.array([7.0])), "a": factor(["r", "q", "p"], ["r", "q", "p"]), "o": factor(["3"])}
    np.testing.assert_array_equal(built.matrix_at(values)[0], [[1, 7, 1, 1], [1, 7, 0, 1], [np.nan] * 4])


@pytest.mark.parametrize(
    "in_order",
    [
        ["2", "9.5", "10"],
        ["visit 2", "visit 9", "visit 10"],
        ["2019-12", "2020-2", "2020-10"],
        ["2019Q4", "2020Q1", "2020Q2"],
        ["8:30", "9:15", "10:00"],
        ["a", "B", "c"],
    ],
)
def test_text_is_ordered_by_what_it_says(in_order):
    data = table(y=[1, 2, 3, 4], t=[in_order[i] for i in (2, 0, 1, 0)])
    assert design("y ~ 1", data, order_by="t").order.tolist() == [1, 3, 2, 0]


@pytest.mark.parametrize("times", [["01/02/2020", "02/01/2020"], ["Jan", "Feb"], ["Q4 2019", "Q1 2020"]])
def test_text_without_a_clear_order_must_be_declared(times):
    assert "order in time is not clear" in mistakes("y ~ 1", table(y=[1, 2], t=times), order_by="t")[0]
    declared = table(y=[1, 2], t=factor(times, times, ordered=True))
    assert design("y ~ 1", declared, order_by="t").order.tolist() == [0, 1]


def test_large_data_is_evaluated_again_with_the_same_result(monkeypatch):
    formula = "log(y) ~ a * poly(x, 2) + scale(gaps) + cut(z, 3) + o"
    kept = design(formula).matrix()
    monkeypatch.setattr(model_frame, "_KEPT_VALUES", 0)
    monkeypatch.setattr("lmdiag_steps.stats.blocks._BLOCK_VALUES", 1)
    np.testing.assert_array_equal(design(formula).matrix(), kept)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_bases_do_not_depend_on_units_or_row_order(unit):
    draw, formula = np.random.default_rng(1), "y ~ scale(x) + poly(x, 4) + ns(x, 3) + bs(x, 5)"
    x, order = draw.lognormal(size=50), draw.permutation(50)
    moved = design(formula, table(y=x, x=x[order] * unit)).matrix()
    np.testing.assert_allclose(moved, design(formula, table(y=x, x=x)).matrix()[order], atol=1e-12)
