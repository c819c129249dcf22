"""Against R's model.matrix() and eval(); model_matrices/make.R wrote the expected values."""

import numpy as np
import pytest

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.design import build_design
from lmdiag_steps.data.values import take
from lmdiag_steps.study.model import ModelSpec
from tests.data.tables import R_FOLDER, evaluate, simulated


def cases(name):
    lines = [line.split("\t") for line in (R_FOLDER / name).read_text(encoding="utf-8").splitlines()]
    return pytest.mark.parametrize(("text", "expected"), [(x[0], x[1:]) for x in lines], ids=[x[0] for x in lines])


@cases("formulas.tsv")
def test_design_is_that_of_r(text, expected):
    design = build_design(simulated(), ModelSpec(formula=text))
    matrix, n = design.matrix(), int(expected[0])
    assert (len(design.rows), list(design.names)) == (n, expected[1::3])
    assigned = [0] * design.has_intercept + [i for i, term in enumerate(design.terms, 1) for _ in term.columns]
    assert assigned == list(map(int, expected[2::3]))
    sums = np.sin(np.arange(1, n + 1)) @ matrix
    np.testing.assert_allclose(sums, np.array(expected[3::3], float), rtol=1e-10, atol=1e-12)


@cases("formulas.tsv")
def test_every_route_gives_the_same_columns(text, expected):
    data = simulated()
    design = build_design(data, ModelSpec(formula=text))
    matrix = design.matrix()
    assert matrix.flags.f_contiguous
    np.testing.assert_array_equal(np.column_stack([design.column(j) for j in range(len(design.names))]), matrix)
    np.testing.assert_array_equal(build_design(data, ModelSpec(formula=design.formula)).matrix(), matrix)
    # Two rows alone have another mean, other knots and fewer levels.
    new, offset = design.matrix_at({name: take(design.variable(name), slice(2, 4)) for name in design.sources})
    np.testing.assert_allclose(new, matrix[2:4], rtol=1e-14)
    np.testing.assert_array_equal(offset, None if design.offset is None else design.offset[2:4])


@cases("expressions.tsv")
def test_expression_is_that_of_r(text, expected):
    column = take(evaluate(text, simulated()), slice(8))
    if isinstance(column, Numbers):
        np.testing.assert_allclose(column.values, [float(x.replace("NA", "nan")) for x in expected], rtol=1e-12)
    else:
        assert [[*column.levels, "NA"][code] for code in column.codes] == expected
