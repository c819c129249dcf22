import pyarrow.parquet as pq
import pytest

STUDY = """
figures: none
datasets:
  savings: {path: DATA/savings.csv}
  air: {path: DATA/airquality.csv}
defaults: {dataset: savings, wls: false}
models:
  line: {formula: sr ~ pop15}
  curved: {formula: "sr ~ poly(pop15, 2) + ddpi"}
  other: {formula: sr ~ dpi + pop75 - 1}
  logged: {formula: log(sr) ~ pop15}
  weighted: {formula: sr ~ pop15 + ddpi, weights: dpi}
  without_first: {formula: sr ~ pop15, subset: country != "Australia"}
  without_last: {formula: sr ~ pop15 + dpi, subset: country != "Malaysia"}
  weather:
    dataset: air
    formula: "{outcome} ~ Temp + Wind"
    for_each: {outcome: [Ozone, Solar.R, Absent]}
    focus: [Temp]
    cluster: Month
    inference: cluster
    figures: summary
  unseen: {formula: "{outcome} ~ ddpi", for_each: {outcome: [pop15, pop75]}, focus: [ddpi]}
"""


@pytest.fixture(scope="module")
def results(make_project):
    project = make_project().write(STUDY)
    project.run_here()
    return project.results


def rows(results, table):
    return pq.read_table(results / f"{table}.parquet").to_pylist()


def test_only_models_of_the_same_response_rows_and_weights_are_compared(results):
    found = {row["model"]: row for row in rows(results, "comparisons")}
    assert list(found) == ["curved", "line", "other"]
    assert [found["line"]["aic"], found["curved"]["aic"]] == pytest.approx([285.226022820467, 283.526548404868])
    assert found["curved"]["adj_r_squared"] == pytest.approx(0.246775701389)
    assert found["other"]["adj_r_squared"] < 0  # about zero, as R measures it, it would be the highest
    assert "Models of sr in savings" in (results / "report.html").read_text(encoding="utf-8")


def test_a_model_nested_by_span_gets_the_f_test_of_anova(results):
    (test,) = rows(results, "nested_tests")
    assert (test["smaller"], test["larger"], test["df"], test["df_residual"]) == ("line", "curved", 2, 46)
    assert {test["comparison"]} == {row["comparison"] for row in rows(results, "comparisons")}
    assert [test["f_statistic"], test["p_value"]] == pytest.approx([2.77703, 0.072675], rel=1e-5)


def test_a_family_uses_its_members_errors_and_does_not_count_a_broken_one(results):
    ozone, solar, broken = (row for row in rows(results, "families") if row["family"] == "weather")
    from_coeftest = [3.074600348655, 1.090122692069, 0.047807878223, 0.0479345361953, 6.101266161114]
    assert [solar[name] for name in ("estimate", "std_error", "p_value", "conf_low", "conf_high")] == pytest.approx(
        from_coeftest
    )
    assert solar["partial_r"] == pytest.approx(0.281085719399)
    assert ozone["p_holm"] == ozone["p_benjamini_hochberg"] == pytest.approx(2 * 0.00138987766286)
    assert (broken["status"], broken["estimate"], broken["p_holm"]) == ("error", None, None)


def test_a_family_without_figures_has_no_forest(results):
    assert [path.name for path in results.glob("*.png")] == ["family_weather.png"]
    assert sum(row["family"] == "unseen" for row in rows(results, "families")) == 2


def test_files_go_when_there_is_no_longer_anything_to_compare(project):
    head = "figures: summary\ndatasets: {s: {path: DATA/savings.csv}}\ndefaults: {wls: false}\nmodels:\n"
    project.write(head + '  m: {formula: "sr ~ pop15 + {x}", for_each: {x: [dpi, ddpi]}, focus: [pop15]}').run_here()
    made = [project.results / name for name in ("families.parquet", "family_m.png", "comparisons.parquet")]
    assert all(path.exists() for path in made)
    project.write(head + "  m: {formula: sr ~ pop15}").run_here()
    assert not any(path.exists() for path in made)


def test_a_member_without_the_reference_level_is_told_apart(project):
    project.write("""
figures: none
datasets: {teeth: {path: DATA/toothgrowth.csv}}
models:
  m: {formula: len ~ factor(dose), focus: dose, subset: 'supp == "OJ" | dose > 0.5', by: [supp], wls: false}
""").run_here()
    meanings = {row["member"]: row["meaning"] for row in rows(project.results, "families") if row["term"].endswith("2")}
    assert meanings == {"OJ": "(2 against 0.5) on len", "VC": "(2 against 1) on len"}
    assert "factor(dose)2 (2 against 1)" in (project.results / "report.html").read_text("utf-8")
