from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter

from lmdiag_steps.data.dataset import from_frame, has_unused_row_names
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.dataset import DatasetSpec

HERE = Path(__file__).parent
FRAME = pd.DataFrame(
    {
        "x": [0.0, np.nan, 2.5],
        "count": pd.array([1, None, 3], "Int64"),
        "dose": pd.Categorical(["10", None, "5"], ["5", "10", "20"], ordered=True),
        "site": ["b ", None, "None"],
        "flag": [True, False, True],
        "day": pd.to_datetime(["1970-01-02 12:00", None, "1970-01-01 00:00"]),
    },
    index=["p", "q", "r"],
)
TABLE = {
    "x": [0, None, 2.5],
    "count": [1, None, 3],
    "dose": ["10", None, "5"],
    "site": ["b", None, "None"],
    "flag": ["TRUE", "FALSE", "TRUE"],
    "day": [1.5, None, 0],
}


@pytest.mark.parametrize("form", ["parquet", "feather", "pandas", "arrow"])
def test_typed_tables(form, read, cells, tmp_path):
    if form in ("pandas", "arrow"):
        dataset = from_frame(FRAME if form == "pandas" else pa.table(FRAME), DatasetSpec(path="data"))
    else:
        getattr(FRAME, f"to_{form}")(tmp_path / f"d.{form}")
        dataset = read(name=f"d.{form}")
    assert cells(dataset) == TABLE
    assert (dataset.column("dose").levels[:2], dataset.column("dose").ordered) == (("5", "10"), True)
    assert dataset.column("flag").logical
    assert dataset.column("day").is_date


def test_awkward_frames(cells):
    frame = pd.DataFrame({"mixed": [1.5, "<0.1", 2.5], "lists": [[1], [2], []], 3: [2**62, 2**62 + 1, 1]})
    dataset = from_frame(frame.rename_axis("case"), DatasetSpec(path="data", id="3"))
    assert "row 2: column 'mixed' has '<0.1'" in dataset.column("mixed").doubt
    assert "not one number or text" in dataset.column("lists").doubt
    assert cells(dataset, "3", "case") == {"3": [str(2**62), str(2**62 + 1), "1"], "case": [0, 1, 2]}
    with pytest.raises(Mistake, match="not a list"):
        from_frame([1], DatasetSpec(path="data"))


@pytest.mark.parametrize("name", ["trial.xls", "trial.ods"])
def test_other_workbooks(name, read, cells):
    """Each has a title, an empty row, the table and a note."""
    assert cells(read((HERE / name).read_bytes(), name)) == {
        "name": ["Änn", "Bo", "Cy"],
        "x": [1.5, None, 3],
        "flag": ["TRUE", "FALSE", "TRUE"],
        "day": [1, 2.5, None],
    }


def test_workbook(read, cells, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Cover").write_column("A1", ["Trial data", "Exported", "2024-01-05"])
        rows = [
            ["Trial 7"],
            ["entered", "by", None, "hand"],
            ["name", "x", "flag", "day", "level", "typed"],
            ["Ann", 0.1 + 0.7, True, date(1970, 1, 2), 1.5, "2"],
            [],
            ["Bo", "NA", False, datetime(1970, 1, 3, 12), "<0.1", 3],
            ["Cy", 3, True, None, 2.5, 4.5],
            ["Some"],
            [None, "notes below"],
        ]
        sheet = book.add_worksheet("Data")
        for line, row in enumerate(rows, 1):
            sheet.write_row(line, 2, row)
        book.add_worksheet("Other").write_column("A1", ["z", 1, 2])
    dataset = read(name="d.xlsx")
    assert cells(dataset, "name", "x", "flag", "day", "typed") == {
        "name": ["Ann", "Bo", "Cy"],
        "x": [0.1 + 0.7, None, 3],
        "flag": ["TRUE", "FALSE", "TRUE"],
        "day": [1, 2.5, None],
        "typed": [2, 3, 4.5],
    }
    assert "d.xlsx, row 7: column 'level' has '<0.1'" in dataset.column("level").doubt
    assert cells(read(name="d.xlsx", sheet="Other")) == cells(read(name="d.xlsx", sheet=3)) == {"z": [1, 2]}
    assert cells(read(name="d.xlsx", header=4, last_line=5, decimal=","), "level") == {"level": [1.5]}
    with pytest.raises(Mistake, match="Did you mean 'Data'"):
        read(name="d.xlsx", sheet="data")


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_value_labels(suffix, read, cells, tmp_path):
    frame = pd.DataFrame({"sex": [2, 1, 2], "age": [30, 99, 89], "pain": [1, 3, 5], "day": [date(1970, 1, 3)] * 3})
    labels = {"sex": {1: "male", 2: "female"}, "age": {89: "89 or older", 99: "NA"}, "pain": {1: "none", 5: "worst"}}
    name = f"d.{suffix}"
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / name, column_labels={"age": "Age (years)"}, variable_value_labels=labels)
    dataset = read(name=name)
    assert dataset.column("sex").levels == ("male", "female")
    assert cells(dataset, "pain", "day") == {"pain": [1, 3, 5], "day": [2, 2, 2]}
    assert "row 2: column 'age' has '99'" in dataset.column("age").doubt
    assert (dataset.label("age"), dataset.label("sex")) == ("Age (years)", "sex")
    dataset = read(name=name, na=[99], factors={"sex": ["female", "male"]})
    assert cells(dataset, "age", "sex") == {"age": [30, None, 89], "sex": ["female", "male", "female"]}
    assert read(name=name, factors={"sex": [2, 1]}).column("sex").codes.tolist() == [0, 1, 0]


def test_spss_missing_values_are_missing(read, cells, tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": [1.0, 9.0]}), tmp_path / "d.sav", missing_ranges={"x": [9.0]})
    assert cells(read(name="d.sav")) == {"x": [1, None]}


def test_sas_transport_keeps_zeros(read, cells, tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"x": [0, np.nan, 2.5], "g": ["a", "", "b"]}), tmp_path / "d.XPT")
    assert cells(read(name="d.XPT")) == {"x": [0, None, 2.5], "g": ["a", None, "b"]}


def test_r_workspace(read, cells):
    dataset = read((HERE / "workspace.RData").read_bytes(), "d.RData", object="visits", id="row.names")
    assert cells(dataset, *(name for name in dataset.names if name != "nested")) == {
        "weight": [70.5, None, 81.25],
        "count": [1, 2, None],
        "smoker": ["TRUE", None, "FALSE"],
        "site": ["Zürich", None, "aarau"],
        "dose": ["low", "high", None],
        "stage": ["II", "I", "II"],
        "day": [10, None, 19783],
        "moment": [1.5, 1.5, 1.5],
        "sex": ["female", "male", "female"],
        "row.names": ["ann", "bo", "cy"],
    }
    assert (dataset.column("stage").levels, dataset.column("stage").ordered) == (("II", "I"), True)
    assert dataset.label("sex") == "Sex at birth"
    assert dataset.column("nested").doubt
    with pytest.raises(Mistake, match="several data frames: visits, doses"):
        read(name="d.RData")


def test_rds(read, cells):
    dataset = read((HERE / "doses.rds").read_bytes(), "d.rds")
    assert cells(dataset) == {"mg": [1, 2, 3, 4, 5], "response": [2, 4, 5, 4, 6]}


@pytest.mark.parametrize("content", [b"", b"not what the suffix says"])
@pytest.mark.parametrize("suffix", ["parquet", "feather", "xlsx", "xls", "dta", "sav", "sas7bdat", "xpt", "rds"])
def test_a_damaged_file_is_a_mistake_without_a_full_path(suffix, content, read, tmp_path):
    with pytest.raises(Mistake, match=f"d.{suffix} cannot be read") as caught:
        read(content, f"d.{suffix}")
    assert str(tmp_path) not in caught.value.message


def test_a_wrong_name_or_key(read):
    with pytest.raises(Mistake, match="has no `sheet`"):
        read("x\n1\n", "trial.csv", sheet="a")
    with pytest.raises(Mistake, match=r"Did you mean 'trial\.csv'"):
        read(name="trail.csv")


@pytest.mark.parametrize(
    ("kind", "form", "a_second"), [("sav", "TIME8", 1), ("xport", "TIME8", 1), ("dta", "%tcHH:MM:SS", 1000)]
)
def test_a_duration_keeps_its_days_as_in_haven(kind, form, a_second, tmp_path, read, cells):
    name = f"d.{kind.replace('xport', 'xpt')}"
    frame = pd.DataFrame({"t": a_second * np.array([0, np.nan, 90_000.5])})
    getattr(pyreadstat, f"write_{kind}")(frame, str(tmp_path / name), variable_format={"t": form})
    assert cells(read(name=name)) == {"t": [0, None, 90_000.5]}


def test_a_portable_file_takes_no_encoding(tmp_path, read, cells):
    pyreadstat.write_por(pd.DataFrame({"X": [1.5, 2]}), str(tmp_path / "d.por"))
    assert cells(read(name="d.por")) == {"X": [1.5, 2]}
    with pytest.raises(Mistake, match="has no `encoding`"):
        read(name="d.por", encoding="cp1250")


def test_times_in_a_sheet_are_seconds(tmp_path, read, cells):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["start", "took"])
        sheet.write_column(1, 0, [0.5, "NA", 0], book.add_format({"num_format": "h:mm"}))
        sheet.write_column(1, 1, [0.25, 1.5, 2], book.add_format({"num_format": "[h]:mm"}))
    # readxl's times, less its origin of 1899-12-31
    assert cells(read(name="d.xlsx")) == {"start": [43_200, None, 0], "took": [21_600, 129_600, 172_800]}


@pytest.mark.parametrize(
    ("content", "keys", "expected"),
    [
        ('"","x"\n"Mazda RX4",1\n"Datsun 710",2\n', {}, True),
        ('"x" "y"\n"ann" 1 2\n"bo" 2 3\n', {}, True),
        (HERE / "workspace.RData", {"name": "d.RData", "object": "visits"}, True),
        ('"","x"\n"1",1\n"7",2\n"7.1",2\n"1e+05",3\n', {}, False),
        (",x\nann,1\nbo,2\n", {"id": "row.names"}, False),
        (",x\nann,1\nbo,2\n", {"id": "x"}, False),
        ("name,x\nann,1\nbo,2\n", {}, False),
    ],
)
def test_row_names_are_noticed_if_they_are_more_than_numbers_and_there_is_no_id(read, content, keys, expected):
    dataset = read(content if isinstance(content, str) else content.read_bytes(), **keys)
    assert has_unused_row_names(dataset) is expected
