import re

import pytest
import yaml

from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.errors import Mistake, each


def table(values, delimiter=","):
    return f"x{delimiter}y\n" + "".join(f'"{value}"{delimiter}{i}\n' for i, value in enumerate(values))


@pytest.mark.parametrize(
    ("written", "delimiter", "keys", "values"),
    [
        (["1,234.5", "12"], ",", {}, [1234.5, 12]),
        (["1,234", "1,234,567"], ",", {}, [1234, 1234567]),
        (["1.234,5", "1 000"], ";", {}, [1234.5, 1000]),
        (["1,234", "2,500"], ";", {}, [1.234, 2.5]),
        (["1.234", "2.500"], ",", {}, [1.234, 2.5]),
        (["1.234", "2.500"], "\t", {}, [1.234, 2.5]),
        (["0,234", "2,500"], ",", {}, [0.234, 2.5]),
        (["1,234", "7"], ",", {"decimal": "."}, [1234, 7]),
        (["1.234", "7"], ";", {"decimal": ","}, [1234, 7]),
        (["+1e3", ".5", "007"], ",", {}, [1000, 0.5, 7]),
        (["-200,0", "1,5"], ";", {"na": "-200"}, [None, 1.5]),
        (["99.0", "?", "1"], ",", {"na": {"x": [99, "?"]}}, [None, None, 1]),
        (["", "NA"], ",", {}, [None, None]),
    ],
)
def test_numbers(written, delimiter, keys, values, read, cells):
    dataset = read(table(written, delimiter), **keys)
    assert isinstance(dataset.column("x"), Numbers)
    assert cells(dataset)["x"] == values


@pytest.mark.parametrize(
    ("written", "found"),
    [
        (["1.5", "2.5", "<0.1", "4"], "line 4: column 'x' has '<0.1'"),
        (["1.5", "2.5", "4", "<0.1"], "line 5: column 'x' has '<0.1'"),
        (["1.5", "2.5", "4", "not done"], "line 5: column 'x' has 'not done'"),
        (["0", "1", "?", "1"], "line 4: column 'x' has '?'"),
        (["<1"] * 9 + ["1.5", "2.5", "3.5"], "line 2: column 'x' has '<1'"),
        (["1.5", "2,5", "3.5"], "line 3: column 'x' has '2,5'"),
        (["7", "1,234"], "line 3: column 'x' has '1,234'"),
        (["1", "-Inf"], "line 3: column 'x' has '-Inf'"),
        (["male", "male", "Male"], "line 4: column 'x' has 'Male'"),
        (["a b", "a  b", "a b"], "line 3: column 'x' has 'a  b'"),
        (["12%", "13.5%", "7%"], "line 2: column 'x' has '12%'"),
        (["$1,200", "$15", "$7.50"], "line 2: column 'x' has '$1,200'"),
        (["01/02/2024", "03/04/2024"], "line 2: column 'x' has '01/02/2024'"),
        (["2024-01-05", "2024-02-30", "2024-03-01"], "line 3: column 'x' has '2024-02-30'"),
    ],
)
def test_a_doubt_stays_in_its_column_and_names_a_key_that_settles_it(written, found, read):
    dataset = read(table(written))
    doubt = dataset.column("x").doubt
    assert f"d.csv, {found}" in doubt
    assert dataset.column("y").doubt is None
    fixes = re.findall(r"`(\w+: [^`]+)`", doubt)
    assert fixes
    for fix in fixes:
        assert read(**yaml.safe_load(fix)).column("x").doubt is None


@pytest.mark.parametrize(
    ("written", "keys", "levels"),
    [
        (["beta", "Gamma", "Alpha", "éa", "zeta"], {}, ("Alpha", "beta", "Gamma", "zeta", "éa")),
        (["0", "1", "2", "3+", "1"], {}, ("0", "1", "2", "3+")),
        (["0.5 mg", "1 mg"] * 3, {}, ("0.5 mg", "1 mg")),
        (["18.00.00", "19.00.00"], {}, ("18.00.00", "19.00.00")),
        (["F", "F"], {}, ("F",)),
        (["yes", "no "], {}, ("no", "yes")),
        (["10", "9", "9.0"], {"factors": {"x": []}}, ("9", "10")),
        (["1.0", "2"], {"factors": {"x": [2, 1, 3]}}, ("2", "1", "3")),
        (["EU", "NA"], {"factors": {"x": ["NA", "EU"]}}, ("NA", "EU")),
        (["true", "false"], {"factors": {"x": [True, False]}}, ("TRUE", "FALSE")),
        (["007", "10"], {"id": "x"}, ("007", "10")),
        (["12345678901234567891", "2"], {"id": "x"}, ("2", "12345678901234567891")),
        (["9007199254740993", "9007199254740992"], {}, ("9007199254740992", "9007199254740993")),
    ],
)
def test_levels(written, keys, levels, read):
    column = read(table(written), **keys).column("x")
    assert (column.levels, column.doubt, column.logical) == (levels, None, False)
    assert (column.codes >= 0).all()


def test_truths(read):
    column = read(table(["TRUE", "", "false", "T"])).column("x")
    assert (column.logical, column.codes.tolist()) == (True, [1, -1, 0, 1])


@pytest.mark.parametrize(
    "written",
    [
        ["1970-01-02", "1970-01-13 12:00"],
        ["1970-01-02T01:00:00+01:00", "1970-01-13T12:00:00Z"],
        ["2.1.1970 00:00", "13.1.1970 12:00"],
        ["1/2/1970 12:00 AM", "1/13/1970 12:00 PM"],
    ],
)
def test_dates_are_days(written, read):
    column = read(table(written)).column("x")
    assert (column.is_date, column.values.tolist()) == (True, [1, 12.5])


def test_derived_columns_build_on_each_other_and_can_be_declared(read, cells):
    dataset = read(
        table([1, 99, 3]),
        na={"x": 99},
        derive={"x": "2 * x", "big": "x > 2", "step": "y + 1"},
        ordered={"step": [3, 2, 1]},
        id="step",
    )
    assert cells(dataset, "x", "big") == {"x": [2, None, 6], "big": ["FALSE", None, "TRUE"]}
    assert (dataset.column("step").ordered, dataset.column("step").codes.tolist()) == (True, [2, 1, 0])
    assert (dataset.label("y"), dataset.id) == ("y", "step")


def test_a_derived_column_may_stand_above_one_that_it_needs(read, cells):
    dataset = read(table([1, 2, 3]), derive={"a": "b + c", "b": "10 * c", "c": "x + 1", "x": "-x"})
    assert cells(dataset, "a", "x") == {"a": [22, 33, 44], "x": [-1, -2, -3]}
    with pytest.raises(Mistake, match="no column 'b'"):
        read(table([1, 2, 3]), derive={"a": "b + 1", "b": "a + 1"})


def test_all_mistakes_come_at_once(read):
    with pytest.raises(Mistake) as caught:
        read(
            "gender,age\nmale,1\nfemale,2\n",
            id="ID",
            na={"Age": [9]},
            factors={"gender": ["male", "femal"], "age": [1, 2, 1]},
            derive={"old": "aeg > 1"},
        )
    found = {mistake.key: mistake.message for mistake in each(caught.value)}
    assert set(found) == {("id",), ("na", "Age"), ("factors", "gender"), ("factors", "age"), ("derive", "old")}
    assert "Did you mean 'age'?" in found["na", "Age"]
    assert "d.csv, line 3: column 'gender' has 'female'" in found["factors", "gender"]
