"""What the verdicts say about known data and planted faults."""

import numpy as np
import pytest

from lmdiag_steps.errors import Mistake
from lmdiag_steps.verdicts import flags
from lmdiag_steps.verdicts.overall import findings, worst_status
from lmdiag_steps.verdicts.phrases import number
from tests.verdicts.subjects import judged, subject_of

GLOBWARM = ("globwarm", "nhtemp ~ wusa + jasper + westgreen + chesapeake + tornetrask + urals + mongolia + tasman")
SAVINGS = ("savings", "sr ~ pop15 + pop75 + dpi + ddpi")


def told(checks):
    return [finding.check for finding in findings(checks.values())]


def simulated(n=200, seed=1):
    rng = np.random.default_rng(seed)
    return rng.normal(size=n), rng.normal(size=n), rng.normal(size=n)


@pytest.mark.parametrize(
    ("which", "story", "case"),
    [(1, [], None), (2, ["curvature"], None), (3, ["bonferroni_outlier"], "3"), (4, ["single_case"], "8")],
)
def test_anscombe(which, story, case):
    checks = judged("anscombe", f"y{which} ~ x{which}")
    assert told(checks) == story
    assert worst_status(checks.values()) == ("fail" if story else "pass")
    assert not story or findings(checks.values())[0].case == case


def test_a_pass_on_few_rows_reads_not_detected():
    assert "not detected" in judged("anscombe", "y1 ~ x1")["breusch_pagan"].message


def test_ozone_needs_a_power_and_a_cube_root_is_better_than_a_log():
    plain, root, log = (
        judged("airquality", f"{y} ~ Solar.R + Wind + Temp") for y in ("Ozone", "I(Ozone^(1/3))", "log(Ozone)")
    )
    assert told(plain)[0] in ("reset", "curvature")
    assert plain["box_cox"].status == "warn"
    assert not any(root[name].is_alarm for name in ("breusch_pagan", "shapiro_wilk", "bonferroni_outlier"))
    assert log["breusch_pagan"].is_alarm


def test_serial_correlation_is_judged_only_in_a_declared_order():
    assert judged(*GLOBWARM)["durbin_watson"].status == "info"
    assert told(judged(*GLOBWARM, order_by="year"))[0] == "durbin_watson"
    assert judged(*GLOBWARM, order_by="year", inference="hc3")["durbin_watson"].status == "fail"
    assert judged(*GLOBWARM, order_by="year", inference="hac")["durbin_watson"].status == "info"


def test_hac_errors_do_not_excuse_a_short_series_that_wanders():
    x, steps, _ = simulated(40)
    data = {"x": x, "y": x + steps.cumsum(), "t": np.arange(40)}
    serial = judged(data, "y ~ x", order_by="t", inference="hac")["durbin_watson"]
    assert serial.status == "warn"
    assert "are strongly correlated" in serial.message


def test_a_pass_explains_a_p_value_below_five_percent():
    passes = [
        check
        for seed in range(30)
        for check in judged(dict(zip("xyz", simulated(100, seed), strict=True)), "y ~ x + z").values()
    ]
    small = [
        check for check in passes if check.check == "curvature" and check.status == "pass" and check.p_value < 0.05
    ]
    assert small
    assert all("does not hold up" in check.message or "too" in check.message for check in small)


def test_lags_stay_within_a_cluster():
    x, shock, noise = simulated(400)
    unit, time = np.arange(400) % 20, np.arange(400) // 20
    data = {"x": x, "unit": unit, "time": time, "shared": x + shock[time] + noise}
    errors = noise.reshape(20, 20).copy()
    for row in range(1, 20):
        errors[row] += 0.6 * errors[row - 1]
    data["serial"] = x + errors.ravel()
    assert judged(data, "shared ~ x", order_by="time")["durbin_watson"].is_alarm
    assert not judged(data, "shared ~ x + factor(time)", order_by="time", cluster="unit")["durbin_watson"].is_alarm
    assert judged(data, "serial ~ x + factor(unit)", order_by="time", cluster="unit")["durbin_watson"].is_alarm


def test_correlated_clusters_need_cluster_errors():
    x, shock, noise = simulated()
    unit = np.arange(200) // 8
    data = {"x": x, "unit": unit, "y": x + shock[unit] + noise}
    assert told(judged(data, "y ~ x", cluster="unit")) == ["cluster_correlation"]
    assert not told(judged(data, "y ~ x", cluster="unit", inference="cluster"))


def test_pairs_trip_the_plain_tests_but_not_the_verdicts():
    _, shock, noise = simulated()
    pair = np.arange(200) // 2
    data = {"pair": pair, "treated": np.arange(200) % 2, "y": shock[pair] + noise}
    checks = judged(data, "y ~ treated + factor(pair)", order_by="pair")
    assert checks["breusch_pagan"].p_value < 1e-6
    assert checks["breusch_godfrey"].p_value < 1e-6
    assert worst_status(checks.values()) == "pass"


@pytest.mark.parametrize("spread", [lambda z: np.exp(0.4 * z), lambda z: 0.3 + abs(z)], ids=["funnel", "bow tie"])
def test_an_uneven_spread_names_its_term_and_robust_errors_handle_it(spread):
    x, z, noise = simulated(600)
    data = {"x": x, "z": z, "y": x + z + spread(z) * noise}
    (finding,) = findings(judged(data, "y ~ x + z").values())
    assert (finding.suspect, finding.term) == ("z", None)
    assert "spread grows" in finding.message
    assert not told(judged(data, "y ~ x + z", inference="hc3"))
    assert not told(judged(data, "y ~ x + z", thresholds={"spread": 20}))


def test_one_typing_error_is_one_finding_and_does_not_hide_another():
    x, _, noise = simulated(60)
    y = 50 + x + noise
    y[x.argmax()] *= 1000
    checks = judged({"x": x, "y": y}, "y ~ x")
    assert checks["shapiro_wilk"].p_value < 1e-10
    assert told(checks) == ["bonferroni_outlier"]
    assert checks["single_case"].status == "fail"
    y[0] *= 10
    checks = judged({"x": x, "y": y}, "y ~ x")
    assert told(checks) == ["bonferroni_outlier"]
    assert "2 cases" in checks["bonferroni_outlier"].message


def test_outliers_that_mask_each_other_are_found():
    x, _, noise = simulated(40)
    checks = judged({"x": x, "y": x + noise + 20 * (np.arange(40) < 3)}, "y ~ x")
    assert told(checks) == ["bonferroni_outlier"]
    assert "3 cases" in checks["bonferroni_outlier"].message


def test_a_curve_is_one_finding():
    x, z, noise = simulated()
    checks = judged({"x": x, "z": z, "y": 3 * z + x**2 + noise}, "y ~ x + z")
    assert checks["shapiro_wilk"].p_value < 1e-3
    assert [(finding.check, finding.suspect) for finding in findings(checks.values())] == [("curvature", "x")]


def test_a_far_row_that_agrees_is_no_alarm_until_the_slope_rests_on_it():
    x, _, noise = simulated(40)
    for far, status in ((40, "pass"), (400, "warn")):
        x[0] = far
        assert worst_status(judged({"x": x, "y": x + noise}, "y ~ x").values()) == status


def test_a_level_with_one_row_is_information():
    x, _, noise = simulated(50)
    data = {"x": x, "y": x + noise, "site": ["a"] + ["b", "c"] * 24 + ["c"], "dummy": np.arange(50) == 0}
    for formula in ("y ~ x + site", "y ~ x * site", "y ~ x + dummy"):
        assert judged(data, formula)["single_case"].status == "info"


def test_collinearity_is_excused_by_focus_and_by_a_terms_own_square():
    assert judged(*SAVINGS)["vif:pop15"].status == "warn"
    assert judged(*SAVINGS, focus="ddpi")["vif:pop15"].status == "info"
    assert judged(*SAVINGS, focus="pop15")["vif:pop15"].status == "warn"
    squared = judged("savings", "sr ~ pop15 + I(pop15^2) + ddpi")["vif:pop15"]
    assert (squared.status, squared.effect > 50) == ("info", True)
    assert judged("savings", "sr ~ pop15 + I(pop15^2) + pop75")["vif:pop15"].status == "warn"


def test_flag_limits_follow_the_preset_and_the_users_expressions():
    assert flags.leverage_limit(subject_of(*SAVINGS)) == 2 * 5 / 50
    assert flags.influence_limits(subject_of(*SAVINGS, thresholds={"preset": "r"})).dffits == pytest.approx(1)
    subject = subject_of(*SAVINGS, thresholds={"leverage": "5 * k / n", "cooks_d": 1})
    assert np.flatnonzero(flags.leverage_flags(subject)).tolist() == [48]  # Libya
    assert flags.influence_limits(subject).cooks_d == 1
    with pytest.raises(Mistake, match="0 or more"):
        flags.leverage_limit(subject_of(*SAVINGS, thresholds={"leverage": "k - n"}))


@pytest.mark.parametrize("shape", ["ns(temperature, df = 3)", "ns(temperature, df = 4)", "ns(temperature, df = 5)"])
def test_the_steep_end_of_nearly_exact_data_is_a_curve_and_no_outlier(shape):
    story = told(judged("pressure", f"pressure ~ {shape}"))
    assert story[:2] == ["reset", "box_cox"]
    assert "bonferroni_outlier" not in story


@pytest.mark.parametrize(("rows", "errors"), [([98, 99], [200, -500]), ([98, 99], [500, 200]), ([60, 99], [200, 500])])
def test_errors_that_do_not_carry_on_a_strong_curve_are_still_outliers(rows, errors):
    x, noise, _ = simulated(100)
    y = 5 * np.sort(x) + np.sort(x) ** 2 + noise / 5
    y[rows] += errors
    assert told(judged({"x": np.sort(x), "y": y}, "y ~ x"))[0] == "bonferroni_outlier"


def test_copies_of_records_are_no_pure_error():
    data = dict(zip("xzy", (np.append(values, values[:8]) for values in simulated()), strict=True))
    data["y"][-1] += 0.01
    check = judged(data, "y ~ x + z")["lack_of_fit"]
    assert check.p_value < 1e-6
    assert check.status == "info"


def test_a_log_shape_is_seen_although_one_value_dwarfs_the_rest():
    x, noise, _ = simulated(30)
    size = np.append(np.exp(3 * x[1:]), 1e4)
    assert told(judged({"x": size, "y": np.log(size) + noise}, "y ~ x"))[0] == "curvature"


@pytest.mark.parametrize("seed", [9, 13, 111])
def test_box_cox_seconds_a_weak_trend_in_the_spread(seed):
    """Times whose reciprocals add up, in draws where the residuals' sizes alone show too little."""
    poison, treatment = np.divmod(np.arange(48) // 4, 4)
    rates = 2.7 + np.array([0, 0.47, 2])[poison] + np.array([0, -1.4, -0.57, -1.2])[treatment]
    times = 1 / (rates + 0.4 * np.random.default_rng(seed).normal(size=48)).clip(0.5)
    assert told(judged({"a": poison, "b": treatment, "y": times}, "y ~ factor(a) + factor(b)")) == ["breusch_pagan"]


@pytest.mark.parametrize("cut", [0, 2, 4.5], ids=["even", "uneven", "rare"])
def test_a_response_with_two_values_is_one_finding_which_hc3_errors_allow_for(cut):
    x, noise, _ = simulated()
    data = {"x": x, "y": 1.0 * (x + 2 * noise > cut)}
    checks = judged(data, "y ~ x")
    # A rare yes is no outlier, but it can still bend the line or move the slope.
    assert set(told(checks)) - {"curvature", "single_case"} == {"binary_response"}
    fitted = np.polyval(np.polyfit(x, data["y"], 1), x)
    assert checks["binary_response"].statistic == ((fitted < 0) | (fitted > 1)).sum()
    assert set(told(judged(data, "y ~ x", inference="hc3"))) <= {"curvature", "single_case"}


def test_two_rows_that_hide_each_others_pull_are_named_together():
    x, noise, _ = simulated(40)
    x[:2], noise[:2] = 4.5, -5
    found = judged({"x": x, "y": x + noise}, "y ~ x")["single_case"]
    before, after = (number(float(np.polyfit(x[rows:], (x + noise)[rows:], 1)[0])) for rows in (0, 2))
    assert found.status == "info"
    assert f"(1 and 2) moves the slope of x from {before} to {after}" in found.message


def test_a_funnel_that_raises_no_alarm_excuses_no_outlier():
    excused = 0
    for seed in range(60):
        x, noise, _ = simulated(40, seed)
        noise = noise * np.exp(0.3 * x) + 8 * (x == np.sort(x)[-4])
        checks = judged({"x": x, "y": x + noise}, "y ~ x")
        if checks["bonferroni_outlier"].status == "info":
            excused += 1
            assert told(checks)
    assert excused


@pytest.mark.parametrize("by", ["x", "y"])
def test_a_file_sorted_along_a_curve_or_by_its_response_has_no_serial_correlation(by):
    x, noise, other = simulated()
    data = {"x": x, "y": x**2 + noise / 4 if by == "x" else other}
    order = np.concatenate([half[data[by][half].argsort()] for half in np.split(np.arange(200), 2)])
    found = judged({name: values[order] for name, values in data.items()}, "y ~ x")["durbin_watson"]
    assert found.statistic < 1
    assert found.suspect is None


def test_a_faint_funnel_does_not_excuse_a_far_typo_that_a_square_reaches():
    x, noise, _ = simulated()
    weight = 65 + 10 * x
    data = {"reported": weight + 2 * np.exp(x / 5) * noise, "weight": np.append(weight[:-1], 166)}
    assert told(judged(data, "reported ~ weight + I(weight^2)"))[0] in ("single_case", "bonferroni_outlier")


def test_a_power_beyond_the_search_is_not_told_as_an_estimate():
    x, noise, _ = simulated()
    assert "is 2 or more" in judged({"x": x, "y": (40 + 10 * x + noise) ** 0.2}, "y ~ x")["box_cox"].message


def test_a_panel_sorted_by_time_explains_its_plain_durbin_watson():
    unit, time = np.divmod(np.arange(200), 10)
    data = {"unit": unit, "time": time, "line": np.arange(200), "y": simulated()[0].reshape(20, 10).cumsum(1).ravel()}
    for order, is_mixed in (("time", True), ("line", False)):
        check = judged(data, "y ~ time", cluster="unit", order_by=order)["durbin_watson"]
        assert (check.is_alarm, "mix the clusters" in check.message) == (True, is_mixed)


@pytest.mark.parametrize(
    ("formula", "focus", "status"),
    [
        ("y ~ x + arm + factor(unit)", ["arm"], "fail"),
        ("y ~ x + factor(unit) + arm", ["arm"], "fail"),
        ("y ~ x + arm + factor(unit)", ["x"], "info"),
        ("y ~ x + arm + factor(unit)", [], "info"),
        ("y ~ x + z + I(1e9 * x + z)", ["x"], "fail"),
        ("y ~ arm * late", ["arm"], "pass"),
        ("y ~ arm * I(!late)", ["arm"], "fail"),
        ("y ~ x + I(0 * z + 1)", ["I(0 * z + 1)"], "fail"),
        ("y ~ factor(unit) + factor(year) + I(1 * arm):factor(year)", ["factor(year):I(1 * arm)"], "info"),
        ("y ~ x + arm", ["arm"], "pass"),
    ],
)
def test_a_focus_that_a_dropped_column_is_made_of_fails(formula, focus, status):
    (x, z, y), unit = simulated(), np.arange(200) // 10
    data = {"x": x, "z": z * 1e9, "y": y, "unit": unit, "arm": unit < 8, "late": unit > 12, "year": np.arange(200) % 5}
    checks = judged(data, formula, focus=focus)
    assert checks["identified"].status == status
    assert (told(checks)[:1] == ["identified"]) == (status == "fail")


def test_the_correlation_in_a_few_unequal_clusters_is_that_of_rs_anova():
    found = judged("airquality", "Temp ~ Wind", cluster="Month", subset="!is.na(Ozone)")["cluster_correlation"]
    assert found.statistic == pytest.approx(0.496515139)


def test_cluster_errors_excuse_nothing_with_very_few_clusters():
    for count, status in ((4, "warn"), (20, "info")):
        (x, effects, errors), unit = simulated(), np.arange(200) % count
        data = {"x": x, "unit": unit, "y": x + 3 * effects[unit] + errors}
        assert judged(data, "y ~ x", cluster="unit", inference="cluster")["cluster_correlation"].status == status


def test_a_plain_pattern_in_file_order_is_told_but_not_judged():
    x, _, errors = simulated()
    walk, noise = (judged({"x": x, "y": y}, "y ~ x")["durbin_watson"] for y in (errors.cumsum(), errors))
    assert (walk.status, "declare order_by" in walk.message) == ("info", True)
    assert noise.suspect is None
    assert judged({"x": x, "y": np.sort(errors)}, "y ~ x")["durbin_watson"].suspect is None


def test_a_wave_along_the_order_does_not_excuse_itself_as_dependence():
    time, errors = np.linspace(0, 1, 200), simulated()[2]
    data = {"time": time, "y": 3 * np.sin(17 * time) + 9 * (time - 0.5) ** 2 + errors}
    for settings in ({}, {"order_by": "time", "inference": "hac"}):
        lead = findings(judged(data, "y ~ time", **settings).values())[0]
        assert (lead.check, lead.status, "rises and falls" in lead.message) == ("curvature", "fail", True)
        assert lead.effect == pytest.approx(1 - errors.var() / data["y"].var(), abs=0.08)


def test_a_curve_and_an_outlier_do_not_hide_each_other():
    x = np.linspace(-1, 1, 17)
    y = x + 0.3 * x**2 + 0.03 * simulated(17)[0] + 0.42 * (np.arange(17) == 3)
    checks = judged({"x": x, "y": 5 * x + y}, "y ~ x")
    assert sorted(told(checks)) == ["bonferroni_outlier", "curvature"]
    assert checks["bonferroni_outlier"].statistic < checks["bonferroni_outlier"].threshold


def test_an_order_within_many_clusters_hides_no_curve():
    (unit, time), rng = np.divmod(np.arange(600), 12), np.random.default_rng(0)
    walks = rng.normal(size=(50, 12)).cumsum(axis=1).ravel()
    data = {"unit": unit, "time": time, "y": walks + 0.045 * (time - 5.5) ** 2}
    assert judged(data, "y ~ time", cluster="unit", order_by="time", inference="cluster")["curvature:time"].is_alarm


def test_tails_that_only_an_adjustment_makes_short_are_no_finding():
    x = np.repeat(np.arange(1.0, 41), 20)
    errors = np.random.default_rng(0).uniform(-1, 1, 800)
    assert "short" in judged({"x": x, "y": errors}, "y ~ x")["shapiro_wilk"].message
    funnel = judged({"x": x, "y": errors * np.exp(x / 10)}, "y ~ x")["shapiro_wilk"]
    assert (funnel.status, funnel.message) == ("pass", "No heavy tail is left after allowing for the uneven spread.")


def test_a_far_row_that_a_curve_explains_is_not_said_to_agree():
    x = np.append(np.linspace(1, 30, 60), 100)
    check = judged({"x": x, "y": 10 * np.log(x) + simulated(61)[0]}, "y ~ x")["single_case"]
    assert (check.status, "a wider spread could cause" in check.message) == ("info", True)


def test_a_plain_curve_that_dependence_could_fake_is_not_denied():
    data = {"time": np.arange(200), "y": simulated(seed=9)[0].cumsum()}
    check = judged(data, "y ~ time", order_by="time")["curvature:time"]
    assert (check.status, check.p_value < 1e-4, "could fake it" in check.message) == ("pass", True, True)


@pytest.mark.parametrize(
    ("values", "words"), [([1], "between the two values of g"), ([1, 2], "from the low values of g to the high ones")]
)
def test_a_column_of_ties_has_no_fifths(values, words):
    x, noise, _ = simulated(600)
    g = np.append(np.resize(values, 60), np.zeros(540))
    alarms = findings(judged({"x": x, "g": g, "y": x + noise * (1 + 2 * (g > 0))}, "y ~ x + g").values())
    assert words in next(alarm.message for alarm in alarms if alarm.check == "breusch_pagan")


def test_a_spread_that_the_tails_allow_for_is_never_denied():
    faint = 0
    for seed in range(60):
        x, noise, _ = simulated(100, seed)
        checks = judged({"x": x, "y": x + np.exp(noise + 0.2 * x)}, "y ~ x")
        if "spread" in checks["shapiro_wilk"].message:
            faint += "faint" in checks["shapiro_wilk"].message
            assert any("sign of" not in checks[name].message for name in ("breusch_pagan", "white"))
    assert faint


def test_an_interaction_confounded_with_blocks_names_the_blocks():
    a, b = np.tile([0, 0, 1, 1], 6), np.tile([0, 1], 12)
    data = {"a": a, "b": b, "block": 2 * (np.arange(24) // 4) + (a ^ b), "y": simulated(24)[0]}
    found = judged(data, "y ~ factor(block) + a * b", focus=["a"])["identified"]
    assert found.message.startswith("a overlaps exactly with a:b, factor(block) and b together")


def test_too_few_clusters_allow_for_no_unequal_variance():
    x, noise, _ = simulated()
    data = {"x": x, "y": x + noise * np.exp(x / 2), "few": np.arange(200) % 5, "many": np.arange(200) % 40}
    few, many = (judged(data, "y ~ x", cluster=name, inference="cluster")["breusch_pagan"] for name in ("few", "many"))
    assert (few.status, many.status) == ("warn", "info")


def test_the_shape_left_by_a_square_is_not_called_the_responses():
    found = findings(judged("pressure", "pressure ~ temperature + I(temperature^2)").values())[0]
    assert found.message.startswith("What the model leaves over")


def test_one_units_dummy_may_follow_its_row_unless_it_is_the_focus():
    x, noise, _ = simulated()
    x[0], noise[0] = 0, 12
    data = {"x": x, "unit": np.arange(200) // 4, "y": x + noise}
    adjusted, studied = (judged(data, "y ~ x + factor(unit)", focus=[focus])["single_case"] for focus in ("x", "unit"))
    assert (adjusted.is_alarm, studied.is_alarm) == (False, True)


def test_an_outlier_is_no_partner_to_a_row_that_does_all_the_moving():
    for seed in range(20):
        x, noise, _ = simulated(60, seed)
        x[0], noise[0], x[1], noise[1] = 25, -8, 0, 12
        assert "(1 and 2)" not in judged({"x": x, "y": x + noise + x**2 / 80}, "y ~ x")["single_case"].message


def test_a_count_of_outliers_says_when_it_allows_for_a_funnel():
    x, noise, _ = simulated(400)
    x[:3], noise[:3] = [-1, -1.2, 1.5], [30, 25, 7]
    message = judged({"x": x, "y": x + noise * np.exp(x / 2)}, "y ~ x")["bonferroni_outlier"].message
    assert "cases in all" in message
    assert "local spread" in message
