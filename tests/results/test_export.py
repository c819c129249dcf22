import csv
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

IDS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "<r>a & b</r>", "007x", "https://example.org", 'Côte "d", I', "{=A1}"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def awkward(make_project):
    project = make_project()
    with (project.folder / "d.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("who", "x", "y"), *((who, i, i * 7 % 5) for i, who in enumerate(IDS))])
    models = "{a: {formula: y ~ x, wls: false}, b: {formula: y ~ sqrt(x), wls: false}}"
    project.write(f"figures: none\ndatasets: {{d: {{path: d.csv, id: who}}}}\nmodels: {models}").run_here()
    return project.results


def test_csv_and_xlsx_hold_the_numbers_and_no_rows_of_the_data(original, tmp_path, lmdiag):
    lmdiag("export", original.results, tmp_path / "tables")
    lmdiag("export", original.results, tmp_path / "tables.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "tables.xlsx")
    assert book.sheet_names == ["models", "coefficients", "checks", "specifications"]
    assert {path.stem for path in (tmp_path / "tables").iterdir()} == set(book.sheet_names)
    estimates = pq.read_table(original.results / "coefficients.parquet")["estimate"].to_pylist()
    assert [float(row["estimate"]) for row in read_csv(tmp_path / "tables/coefficients.csv")] == estimates
    header, *rows = book.get_sheet_by_name("coefficients").to_python()
    assert [row[header.index("estimate")] for row in rows] == pytest.approx(estimates, rel=1e-15)
    assert {row["sensitivity"] for row in read_csv(tmp_path / "tables/specifications.csv")} == {"grid"}


def test_every_table_can_be_exported(original, tmp_path, lmdiag):
    names = {f"{path.parent.name}/{path.stem}" for path in original.results.glob("models/*/*/**/*.parquet")}
    assert "robustness/fragility" in names
    lmdiag("export", original.results, tmp_path / "all.xlsx", *(f"--table={name}" for name in sorted(names)))
    assert len(CalamineWorkbook.from_path(tmp_path / "all.xlsx").sheet_names) == len(names) + 4


def test_text_stays_text_in_a_workbook(awkward, tmp_path, lmdiag):
    lmdiag("export", awkward, tmp_path / "t.xlsx", "--table", "influence/cases")
    header, *rows = CalamineWorkbook.from_path(tmp_path / "t.xlsx").get_sheet_by_name("influence_cases").to_python()
    assert header[:4] == ["model", "fit", "row", "id"]
    assert {"dfbetas:x", "dfbetas:sqrt(x)"} <= set(header)
    assert [row[3] for row in rows] == IDS * 2
    sheet = zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet4.xml")
    assert not re.search(b"<f[ >]", sheet)
    assert b"hyperlink" not in sheet


def test_no_csv_cell_starts_like_a_formula(awkward, tmp_path, lmdiag):
    lmdiag("export", awkward, tmp_path, "--table", "fit/cases")
    rows = read_csv(tmp_path / "fit_cases.csv")
    assert [row["id"] for row in rows] == ([f"'{who}" for who in IDS[:4]] + IDS[4:]) * 2
    assert min(float(row["residual"]) for row in rows) < 0


def test_no_file_is_replaced_unasked(original, tmp_path, lmdiag):
    for name in ("checks.csv", "mine.xlsx"):
        (tmp_path / name).write_text("mine")
    assert "checks.csv is there already" in lmdiag("export", original.results, tmp_path, code=2)
    assert "--force" in lmdiag("export", original.results, tmp_path / "mine.xlsx", code=2)
    assert "Name a folder" in lmdiag("export", original.results, tmp_path / "checks.csv", "--force", code=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]
    lmdiag("export", original.results, tmp_path, "--force")
    assert read_csv(tmp_path / "checks.csv")[0]["model"] == "full"


@pytest.mark.parametrize("table", [{"a": pa.nulls(1_048_576, pa.int8())}, {"a": ["x" * 32_768]}], ids=["rows", "cell"])
def test_what_a_sheet_cannot_hold_is_refused_and_not_cut(copy, lmdiag, table):
    pq.write_table(pa.table(table), copy.results / "checks.parquet")
    assert "CSV" in lmdiag("export", copy.results, copy.folder / "out" / "t.xlsx", code=2)
    assert not list((copy.folder / "out").iterdir())


def test_an_unknown_table_gets_a_suggestion(original, tmp_path, lmdiag):
    printed = lmdiag("export", original.results, tmp_path, "--table", "influence/case", code=2)
    assert "Did you mean 'influence/cases'?" in printed
