"""Values printed in Faraway's Linear Models with R and other teaching texts, or computed with R 4.2."""

import numpy as np
import pytest

import lmdiag_steps

STUDY = """
figures: none
datasets:
  air: {path: DATA/airquality.csv}
  anscombe: {path: DATA/anscombe.csv}
  globwarm: {path: DATA/globwarm.csv}
  savings: {path: DATA/savings.csv, id: country}
  teeth: {path: DATA/toothgrowth.csv}
defaults: {dataset: savings, formula: sr ~ pop15 + pop75 + dpi + ddpi, wls: false}
models:
  savings: {normality: {residuals: raw}, wls: true, focus: pop15}
  r_flags: {thresholds: {preset: r}}
  without_libya: {subset: country != "Libya"}
  weighted: {weights: pop75}
  through_zero: {formula: sr ~ 0 + pop15 + ddpi}
  ozone: {dataset: air, formula: Ozone ~ Solar.R + Wind + Temp}
  anscombe: {dataset: anscombe, formula: "y{i} ~ x{i}", for_each: {i: [1, 4]}}
  teeth: {dataset: teeth, formula: len ~ supp * factor(dose), subset: len > 7.2}
  globwarm: {dataset: globwarm, formula: nhtemp ~ . - year, order_by: year}
"""


@pytest.fixture(scope="module")
def results(make_project):
    project = make_project().write(STUDY)
    project.run_here()
    assert not project.mistakes
    return lmdiag_steps.load(project.results)


def check(results, model, name):
    return results.checks.query("model == @model and fit == 'base' and check == @name").iloc[0]


def test_savings_with_and_without_libya(results):
    full, without = (results.table("fit/coefficients", model) for model in ("savings", "without_libya"))
    assert full["term"].tolist() == ["(Intercept)", "pop15", "pop75", "dpi", "ddpi"]
    np.testing.assert_allclose(
        full["estimate"], [28.5660865407, -0.4611931471, -1.6914976767, -0.0003369019, 0.4096949279], atol=1e-10
    )
    np.testing.assert_allclose(
        full["p_value"], [0.0003338249, 0.0026030189, 0.1255297940, 0.7191731554, 0.0424711387], atol=1e-10
    )
    np.testing.assert_allclose(
        without["std_error"], [8.2240263129, 0.1579094892, 1.1451820596, 0.0009293298, 0.2687784209], atol=1e-10
    )
    libya = results.cases("savings").set_index("id").loc["Libya"]
    assert libya["dfbeta:pop15"] == pytest.approx(-0.4611931471 + 0.3914401268)


def test_savings_diagnostics(results):
    standardized = results.table("residuals/cases", "savings")["standardized"]
    np.testing.assert_allclose(standardized[:4], [0.23520105, 0.17282943, 0.61085760, -0.19245030], atol=1e-8)
    shapiro = check(results, "savings", "shapiro_wilk")
    assert (round(shapiro.statistic, 5), round(shapiro.p_value, 4)) == (0.98698, 0.8524)
    np.testing.assert_allclose(
        results.table("vif/terms", "savings")["gvif"], [5.937661377, 6.629105305, 2.884369209, 1.074308566]
    )
    flagged = results.cases("r_flags").query("`flagged:influence` or `flagged:leverage`")
    assert flagged["id"].tolist() == ["Chile", "United States", "Zambia", "Libya"]


def test_reweighted_fit(results):
    table = results.table("fit/coefficients", "savings", fit="wls")
    np.testing.assert_allclose(table["estimate"][:3], [28.87402121874, -0.48550280528, -1.92181709311])
    np.testing.assert_allclose(table["std_error"][:3], [6.43581175635, 0.12879681654, 0.92312121434])


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("weighted", [4.957300096, 0.3800951498, 0.3249924964, 6.897946409, 276.3241377, 287.7962757]),
        ("through_zero", [5.334950447, 0.7586304428, 0.7485733779, 75.43258909, 313.2807132, 319.0167823]),
    ],
)
def test_summaries(results, model, expected):
    summary = results.table("fit/summary", model).iloc[0]
    np.testing.assert_allclose(summary[["sigma", "r_squared", "adj_r_squared", "f_statistic", "aic", "bic"]], expected)


def test_weighted_partial_residuals_quartiles_and_correlations(results):
    libya = results.table("linearity/cases", "weighted").iloc[48]
    assert [libya["partial:pop15"], libya["partial:ddpi"]] == pytest.approx([-7.07517664212, 2.276416370531])
    quartiles = results.table("residuals/summary", "weighted").iloc[0]
    np.testing.assert_allclose(quartiles, [-10.75399289, -2.770267101, 0.061466488, 3.807687519, 10.60959789])
    assert results.table("fit/correlations", "weighted")["correlation:pop15"][2] == pytest.approx(0.7533106377595)


def test_type_two_anova_of_an_unbalanced_design(results):
    anova = results.table("fit/anova", "teeth")
    assert anova["df"].tolist() == [1, 2, 2]
    np.testing.assert_allclose(anova["sum_of_squares"], [115.34602083, 1737.04325417, 90.31081250])


def test_airquality_and_globwarm(results):
    shapiro, durbin_watson = check(results, "ozone", "shapiro_wilk"), check(results, "globwarm", "durbin_watson")
    assert (round(shapiro.statistic, 4), f"{shapiro.p_value:.3e}") == (0.9151, "2.819e-06")
    assert (round(durbin_watson.statistic, 5), f"{durbin_watson.p_value:.3e}") == (0.81661, "1.402e-15")
    assert results.table("fit/cases", "ozone")["dropped_because"].value_counts().sum() == 42


def test_anscombe(results):
    last = results.cases("anscombe.1").iloc[2]
    assert [round(last[name], 3) for name in ("hat", "sigma_without", "cooks_d", "standardized")] == [
        0.236,
        1.056,
        0.489,
        -1.778,
    ]
    alone = results.cases("anscombe.4").iloc[7]
    assert alone["hat"] == 1
    assert np.isnan(alone["cooks_d"])
    assert alone["flagged:leverage"]
    assert alone["flagged:influence"]
