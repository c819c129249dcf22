import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def rows(printed):
    return [re.split(r"\s{2,}", line.strip()) for line in printed.splitlines()]


@pytest.fixture
def baseline(original, tmp_path, lmdiag):
    lmdiag("baseline", original.results, path := tmp_path / "baseline.json")
    return path


def test_results_are_the_same_as_themselves_and_their_baseline(original, copy, baseline, lmdiag):
    for old, new in ((original.results, copy.results), (baseline, copy.results), (copy.results, baseline)):
        assert "are the same" in lmdiag("diff", old, new)


def test_a_dropped_row_shows_in_standard_errors_and_by_name(original, copy, baseline, lmdiag):
    data = copy.folder / "savings.csv"
    data.write_text("".join(line for line in data.read_text().splitlines(True) if "Libya" not in line))
    copy.run_here()
    printed = lmdiag("diff", original.results, copy.results, code=1)
    # R gives 0.4096949 (0.1961971) with Libya, and 0.6102790 without.
    assert ["full", "ddpi", "0.4097", "0.6103", "+1.02"] in rows(printed)
    assert ["full", "used", "50", "49", "no longer: Libya"] in rows(printed)
    assert re.search(r"full +flagged for leverage .*newly: .*Jamaica.*no longer: .*Libya", printed)
    assert re.search(r"grid +pop15 +sr +median estimate", printed)
    assert "The data file of savings has changed." in printed
    markdown = lmdiag("diff", baseline, copy.results, "--markdown", code=1)
    assert "| full | ddpi | 0.4097 | 0.6103 | +1.02 |" in markdown
    assert "| full | used | 50 | 49 |" in markdown


def test_changes_to_the_study_are_each_named(baseline, copy, lmdiag):
    copy.replace("study.yaml", "focus: pop15}", "focus: pop15, wls: false, thresholds: {vif: 1.01}}")
    copy.replace(
        "study.yaml", "  small: {formula: sr ~ pop15,", "  new: {formula: sr ~ 1}\n  small: {formula: sr ~ no,"
    )
    copy.run_here()
    printed = lmdiag("diff", baseline, copy.results, code=1)
    assert ["new", "added"] in rows(printed)
    assert ["full (wls)", "removed"] in rows(printed)
    assert ["sensitivity/grid", "status was ran, is error"] in rows(printed)
    assert re.search(r"small +status was \w+, is error", printed)
    assert re.search(r"full +vif: ddpi +pass +(warn|fail|info)", printed)
    assert ["new", "removed"] in rows(lmdiag("diff", copy.results, baseline, code=1))


def change_column(path, column, change):
    table = pq.read_table(path)
    values = pa.array([change(row) if row[column] is not None else None for row in table.to_pylist()])
    pq.write_table(table.set_column(table.column_names.index(column), column, values), path)


@pytest.mark.parametrize(("move", "flags", "code"), [(1e-7, [], 0), (1e-4, [], 1), (0.05, ["--tolerance", "0.1"], 0)])
def test_the_tolerance_is_in_standard_errors(baseline, copy, lmdiag, move, flags, code):
    change_column(copy.results / "coefficients.parquet", "estimate", lambda r: r["estimate"] + move * r["std_error"])
    lmdiag("diff", baseline, copy.results, *flags, code=code)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("coefficients", "std_error"),
        ("checks", "statistic"),
        ("checks", "p_value"),
        ("models", "sigma"),
        ("sensitivity/grid/specifications", "estimate"),
    ],
)
def test_rounding_is_no_difference_and_more_is_one(baseline, copy, lmdiag, table, column):
    for factor, code in ((1 + 1e-9, 0), (1.001, 1)):
        change_column(copy.results / f"{table}.parquet", column, lambda row, factor=factor: row[column] * factor)
        lmdiag("diff", baseline, copy.results, code=code)


def test_an_exact_fit_is_compared_without_its_rounding_error(make_project, lmdiag):
    folders = []
    for response in ("x1 / 7", "x1 * 3 / 21 + 1e-15 * y1", "x1 / 7.001"):
        project = make_project()
        model = f"models: {{m: {{formula: I({response}) ~ x1 + y2}}}}"
        project.write(f"figures: none\ndatasets: {{a: {{path: DATA/anscombe.csv}}}}\n{model}").run_here()
        folders.append(project.results)
    lmdiag("diff", folders[0], folders[1])
    assert ["m", "x1", "0.1429", "0.1428"] in rows(lmdiag("diff", folders[0], folders[2], code=1))


def test_a_baseline_is_small_and_holds_nothing_of_any_row(original, baseline):
    text = baseline.read_text(encoding="utf-8")
    cases = pq.read_table(original.results / "models/full/base/residuals/cases.parquet").to_pydict()
    assert "Libya" in cases["id"]
    assert not [name for name in cases["id"] if name in text]
    assert f"{max(map(abs, cases['studentized'])):.8f}"[:6] not in text
    assert len(text) < 15_000
    assert json.loads(text)["models"]["full"]["cases"]["used"]["count"] == 50


def test_a_baseline_replaces_only_a_baseline_and_needs_whole_results(copy, baseline, lmdiag):
    lmdiag("baseline", copy.results, baseline)
    study = copy.study.read_bytes()
    assert "is not a baseline" in lmdiag("baseline", copy.results, copy.study, code=2)
    assert copy.study.read_bytes() == study
    (copy.results / "checks.parquet").write_bytes(b"cut short")
    assert "checks.parquet has changed" in lmdiag("baseline", copy.results, baseline, code=2)
    assert "is damaged" in lmdiag("diff", baseline, copy.results, code=2)


def test_what_cannot_be_compared_exits_2(copy, baseline, lmdiag):
    lmdiag("diff", baseline, copy.folder / "absent", code=2)
    lmdiag("diff", baseline, copy.results, "--tolerance", "nan", code=2)
    assert "not a baseline" in lmdiag("diff", copy.study, copy.results, code=2)
    copy.replace("baseline.json", '"format": 2', '"format": 3')
    assert "Upgrade" in lmdiag("diff", baseline, copy.results, code=2)


@pytest.mark.parametrize(("status", "code"), [("pass", 0), ("warn", 1)])
def test_a_check_from_a_later_release_is_a_difference_only_as_an_alarm(baseline, tmp_path, lmdiag, status, code):
    content = json.loads(baseline.read_text(encoding="utf-8"))
    next(iter(content["models"].values()))["fits"]["base"]["checks"]["novel"] = {"status": status}
    (later := tmp_path / "later.json").write_text(json.dumps(content), encoding="utf-8")
    assert ("novel" in lmdiag("diff", baseline, later, code=code)) == bool(code)
