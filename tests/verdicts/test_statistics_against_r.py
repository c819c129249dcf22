"""Literals are from R with car, lmtest, nortest and MASS. Weighted fits gave lmtest the whitened model."""

import numpy as np
import pytest
from scipy import stats

from lmdiag_steps.stats.box_cox import box_cox_profile
from lmdiag_steps.stats.collinearity import condition_indices, inflation
from lmdiag_steps.stats.independence import durbin_watson
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.normality import shapiro_wilk
from lmdiag_steps.stats.outliers import two_sided_p
from lmdiag_steps.stats.reduced_fit import set_aside
from tests.verdicts.subjects import example, judged, subject_of

OZONE = ("airquality", "Ozone ~ Solar.R + Wind + Temp")
SAVINGS = ("savings", "sr ~ pop15 + pop75 + dpi + ddpi")
CASES = {
    "ozone": (
        OZONE,
        None,
        {
            "white": (5.48687189725, 0.0643488672127),
            "breusch_pagan": (5.05536658016, 0.167787535808),
            "ncv_score": (5.37540518339, 0.0204225968991),
            "reset": (16.8578132469, 4.47564208529e-07),
            "curvature:Wind": (5.3503681767, 5.10432422771e-07),
            "shapiro_wilk": (0.915097691622, 2.81887221936e-06),
            "anderson_darling": (2.16723795371, 1.54741253728e-05),
            "durbin_watson": (1.93547597628, 0.334714953607),
            "breusch_godfrey": (0.110869177576, 0.739156751181),
            "bonferroni_outlier": (5.14398307974, 0.000137751329607),
        },
    ),
    "weighted": (
        SAVINGS,
        "dpi",
        {
            "white": (0.0497898374521, 0.975412404221),
            "breusch_pagan": (4.88835825278, 0.298945639435),
            "ncv_score": (0.00106388609354, 0.973979800241),
            "reset": (0.259495824664, 0.772639804094),
            "shapiro_wilk": (0.978481500354, 0.489850858682),
            "anderson_darling": (0.38548778673, 0.379207580483),
            "durbin_watson": (1.99117331368, 0.500349114177),
            "breusch_godfrey": (0.00036542413099, 0.984748511793),
            "bonferroni_outlier": (2.80425338377, 0.373902382798),
            "condition_index": (39.578900128, np.nan),
        },
    ),
    "no intercept": (
        ("savings", "sr ~ 0 + pop15 + ddpi"),
        None,
        {
            "white": (23.3639719395, 8.44457808109e-06),
            "breusch_pagan": (16.5814492823, 0.000250832633221),
            "ncv_score": (8.32694425941, 0.00390613084792),
            "reset": (26.2759875385, 2.44978225119e-08),
            "durbin_watson": (1.74601870394, 0.181284687172),
            "condition_index": (2.74141358808, np.nan),
        },
    ),
    "repeats": (("toothgrowth", "len ~ dose + supp"), None, {"lack_of_fit": (7.84726240596, 0.000194641695144)}),
    "weighted repeats": (
        ("toothgrowth", "len ~ dose + supp"),
        "1 / len",
        {"lack_of_fit": (7.6545009957, 0.000236395008187)},
    ),
}


@pytest.mark.parametrize(("model", "weights", "expected"), CASES.values(), ids=CASES)
def test_statistics_and_p_values(model, weights, expected):
    checks = judged(*model, weights=weights)
    for name, (statistic, p_value) in expected.items():
        assert checks[name].statistic == pytest.approx(statistic, rel=1e-9), name
        assert checks[name].p_value == pytest.approx(p_value, rel=1e-6, nan_ok=True), name


def test_a_tiny_exact_durbin_watson_p_value_keeps_its_digits():
    outcome = durbin_watson(subject_of("pressure", "pressure ~ temperature").fit, None)
    assert outcome.p_value == pytest.approx(6.24851544272e-10, rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("n", "w", "p_value"),
    [
        (3, 0.97723360303, 0.710725369287),
        (4, 0.821842461525, 0.147510946185),
        (5, 0.751536984247, 0.0307527357969),
        (6, 0.862218250204, 0.196907223012),
        (11, 0.935152688715, 0.465291774021),
        (12, 0.946186996428, 0.582079125116),
    ],
)
def test_shapiro_wilk_in_each_of_its_small_ranges(n, w, p_value):
    outcome = shapiro_wilk(np.sort(example("savings").column("sr").values[:n]))
    assert (outcome.statistic, outcome.p_value) == pytest.approx((w, p_value), rel=1e-7)


def test_box_cox_matches_mass():
    profile = box_cox_profile(subject_of(*OZONE).fit)
    assert (profile.best, *profile.interval) == pytest.approx((0.2189, 0.0837, 0.3652), abs=1e-4)
    heights = np.interp([-2, 0, 1], profile.powers, profile.log_likelihoods)
    assert heights == pytest.approx([-675.959557351, -184.289277806, -219.067375019])


@pytest.mark.parametrize(("power", "noise"), [(0.0, 0.001), (0.37, 0.001), (-0.55, 0.05)])
def test_box_cox_finds_a_sharp_peak_between_its_nodes(power, noise):
    rng = np.random.default_rng(1)
    x = rng.uniform(0.3, 8, 400)
    y = np.exp(x + noise * rng.normal(size=400)) if power == 0 else (x + noise * rng.normal(size=400)) ** (1 / power)
    profile = box_cox_profile(fit_linear(np.column_stack([np.ones(400), x]), y))
    assert profile.best == pytest.approx(power, abs=noise / 2)
    assert profile.interval[0] < profile.best < profile.interval[1]


def test_collinearity():
    subject = subject_of("infmort", "mortality ~ income + region + oil")
    gvif, df, adjusted = inflation(subject.fit, subject.terms)
    assert gvif == pytest.approx([1.888138005505, 1.925433616316, 1.028829807773])
    assert adjusted == pytest.approx([1.374095340762, 1.115376332906, 1.014312480340])
    assert df.tolist() == [1, 3, 1]
    indices, proportions = condition_indices(subject_of(*SAVINGS).fit)
    assert indices == pytest.approx([1, 2.63229632615, 3.86599147566, 7.88440026205, 34.8682807371])
    assert proportions[-1] == pytest.approx([0.996642677, 0.980000607, 0.677054326, 0.01834079174, 0.02189920915])


@pytest.mark.parametrize("df", [999, 1000, 50_000])
def test_quick_t_p_values(df):
    t = np.array([0, 0.01, -1, 2.5, 6, -9.99, 30, np.inf, np.nan])
    np.testing.assert_allclose(two_sided_p(t, df), 2 * stats.t.sf(abs(t), df), rtol=1e-9)


@pytest.mark.parametrize("rows", [[3], [0, 1, 7], list(range(2, 12))])
def test_setting_rows_aside_equals_refitting(rows):
    rng = np.random.default_rng(2)
    x = np.column_stack([np.ones(30), rng.normal(size=30), np.arange(30) < 2])
    y, weights, others = rng.normal(size=30), rng.lognormal(size=30), np.delete(np.arange(30), rows)
    refit = fit_linear(x[others], y[others], weights[others])
    reduced = set_aside(fit_linear(x, y, weights), np.array(rows))
    assert reduced.df_residual == refit.df_residual
    np.testing.assert_allclose(reduced.standardized[others], refit.standardized, atol=1e-10)
    np.testing.assert_allclose(reduced.residualize(y**2)[others], refit.residualize(y[others] ** 2), atol=1e-10)
