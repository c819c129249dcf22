import numpy as np
import pytest

from lmdiag_steps.data.dataset import open_dataset, read_dataset, save_dataset
from lmdiag_steps.data.design import build_design
from lmdiag_steps.data.levels import groups_in_use
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.model import ModelSpec


@pytest.fixture
def stored(tmp_path):
    def stored(derive, **keys):
        (tmp_path / "d.csv").write_text("y,x\n1,0.5\n3,-1\n2,2\n5,0\n4,NA\n7,4\nNA,-3\n6,9\n")
        dataset = read_dataset(tmp_path / "d.csv", DatasetSpec(path="d.csv", derive=derive, **keys))
        save_dataset(dataset, tmp_path / "d.parquet")
        return open_dataset(tmp_path / "d.parquet")

    return stored


def outcome(dataset, **keys):
    """The rows and the design, or the rows that the refusal names."""
    try:
        design = build_design(dataset, ModelSpec(**keys))
    except Mistake as mistake:
        return mistake.message.split("undefined in ")[1].split(";")[0].split(".")[0]
    return design.rows.tolist(), design.matrix().tolist()


def test_a_subset_gives_the_fit_of_r(stored):
    design = build_design(stored({"q": "log(x)"}), ModelSpec(formula="y ~ q", subset="x > 0"))
    # coef(lm(y ~ q, transform(d, q = log(x)), subset = x > 0))
    np.testing.assert_allclose(np.linalg.lstsq(design.matrix(), design.y)[0], [2.15921611411, 2.0547220958])


@pytest.mark.parametrize("subset", [None, "x > 0", "x >= 0", "x != 0"])
@pytest.mark.parametrize("use", ["I({})", "scale({})", "pmax({}, 0)", "is.na({})", "ifelse(x > 0, {}, 0)", "x - I({})"])
@pytest.mark.parametrize("text", ["log(x)", "1 / x", "sqrt(x) > 1", "ifelse(x > 0, log(x), NA)"])
def test_a_derived_column_is_judged_as_its_expression_is(text, use, subset, stored):
    dataset = stored({"p": text, "q": "p"})
    derived, inline = (outcome(dataset, formula="y ~ " + use.format(form), subset=subset) for form in ("q", text))
    assert derived == inline or ("NA" in text and "-" in use)  # a subtracted column's own gaps drop rows, as in R


@pytest.mark.parametrize(
    ("derive", "declared", "keys", "message"),
    [
        ({"q": "log(x)"}, {}, {}, r"q is infinite or undefined in 2 rows, the first being row 2; q is derived as log"),
        ({"q": "1 / x"}, {}, {}, "in row 4; q is derived as 1/x. The log of 0 or less, or a division by 0"),
        ({"q": "2 * p", "p": "sqrt(x)"}, {}, {}, r"row 2; q is derived as 2 \* p, and p is derived as sqrt\(x\)"),
        ({"x": "sqrt(x)"}, {}, {"formula": "y ~ x"}, r"row 2; x is derived as sqrt\(x\)"),
        ({"q": "sqrt(x) > 1"}, {"factors": {"q": ["TRUE", "FALSE"]}}, {}, "row 2; q is derived"),
        ({"q": "sqrt(x)"}, {"ordered": {"q": []}}, {}, "row 2; q is derived"),
        *(
            ({"q": "sqrt(x)"}, {}, {"formula": "y ~ x", key: "q"}, "row 2; q")
            for key in ("weights", "cluster", "order_by")
        ),
    ],
)
def test_the_refusal_names_the_column_its_expression_and_the_rows(derive, declared, keys, message, stored):
    with pytest.raises(Mistake, match=message):
        build_design(stored(derive, **declared), ModelSpec(**{"formula": "y ~ q"} | keys))


def test_no_row_falls_silently_between_groups(stored):
    dataset = stored({"q": "sqrt(x) > 1"})
    assert groups_in_use(dataset, ["q"], "x >= 0") == [("FALSE",), ("TRUE",)]
    with pytest.raises(Mistake, match="2 rows, the first being row 2; q is derived"):
        groups_in_use(dataset, ["q"], None)


def test_an_undefined_level_is_missing_to_a_figure(stored):
    design = build_design(stored({"q": "sqrt(x) > 1"}), ModelSpec(formula="y ~ x"))
    assert design.variable("q").codes.tolist() == [0, -1, 1, 0, 1, 1]
