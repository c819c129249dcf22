import datetime as dt

import pyarrow.parquet as pq
import pytest

from lmdiag_steps.results.cases import gained_and_lost, read_cases

RESPONSES = [1.1, 1.9, 3.2, 3.9, 5.3, 5.8, 7.1, 30]


def run(project, ids, responses=RESPONSES):
    lines = (f"{who},{x},{y}" for x, (who, y) in enumerate(zip(ids, responses, strict=True)))
    (project.folder / "d.csv").write_text("\n".join(["who,x,y", *lines]))
    project.write("figures: none\ndatasets: {d: {path: d.csv, id: who}}\nmodels: {m: {formula: y ~ x}}").run_here()
    return project.results / "models" / "m" / "base"


@pytest.mark.parametrize(
    ("typed", "last"),
    [
        ("6200{}", 62007),
        ("1.{}", 1.7),
        ("00{}", "007"),
        ("2021-03-1{}", dt.date(2021, 3, 17)),
        ("2021-03-01 08:3{}:00", dt.datetime(2021, 3, 1, 8, 37)),
    ],
)
def test_an_id_keeps_its_type(project, typed, last):
    base = run(project, ["", *(typed.format(i) for i in range(1, 8))])
    for table in ("fit/cases", "influence/cases", "influence/flagged"):
        found = pq.read_table(base / f"{table}.parquet")["id"].to_pylist()
        assert (found[-1], type(found[-1])) == (last, type(last))
    assert pq.read_table(base / "fit/cases.parquet")["id"][0].as_py() is None
    used, outliers = (read_cases(project.results, "m", kind) for kind in ("used", "flagged as outliers"))
    assert f"row 7 ({typed.format(6)})" in gained_and_lost(outliers, used)[0]


def test_a_perfect_fit_has_no_flags_of_influence(project):
    base = run(project, range(8), range(1, 9))
    assert pq.read_table(base / "influence/cases.parquet")["flagged"].null_count == 8
