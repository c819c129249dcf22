"""What a grid writes for awkward specifications, and what its summary may and may not pool."""

import re

import numpy as np
import pandas as pd
import pytest

from lmdiag_steps.grid.notes import headlines
from lmdiag_steps.plots.specification_curve import choice_bars

STUDY = """
figures: none
datasets:
  air: {path: DATA/airquality.csv}
  deaths: {path: DATA/infmort.csv}
defaults: {wls: false}
models:
  ozone: {dataset: air, formula: Ozone ~ Temp + Wind, focus: Temp, figures: summary}
  plain: {dataset: air, formula: Ozone ~ Temp + Wind, focus: Temp}
  deaths: {dataset: deaths, formula: log(mortality) ~ region + log(income), focus: region}
sensitivity:
  scales:
    model: ozone
    vary: {covariates: [Solar.R, Day], response: [Ozone, log(Ozone)], exclude: [none, outliers]}
  basis: {model: plain, vary: {terms: {Temp: [Temp, log(Temp), "poly(Temp, 2)", Temp + I(Temp^2)]}}}
  factor: {model: deaths, vary: {estimator: [classical, hc3], subset: {all: null, rest: region != "Africa"}}}
  repeats: {model: plain, vary: {covariates: [Day], terms: {Day: [Day, log(Day), sqrt(Day)]}}}
  samples: {model: plain, rows: available, vary: {covariates: [Solar.R]}}
  one_way: {model: plain, vary: {terms: {Wind: [Day, Wind], Temp: [Temp, Temp * Wind]}, subset: {a: null, b: Day > 3}}}
  other_way:
    model: plain
    vary: {subset: {b: Day > 3, a: null}, terms: {Temp: [Temp, Temp * Wind], Wind: [Day, Wind]}}
  one_month: {model: plain, vary: {covariates: [factor(Month), Day], subset: {may: Month == 5}}}
  crossed: {model: deaths, vary: {covariates: ["log(income):region"], estimator: [classical, hc3]}}
  hopeless: {model: ozone, vary: {subset: {never: Day > 31}}}
  awkward:
    model: plain
    rows: available
    specifications:
      - {name: fine}
      - {subset: Day > 31}
      - {subset: Month == 5, covariates: factor(Month)}
      - {response: log(Ozone - 1)}
      - {formula: Ozone ~ I(2 * Temp) + Temp}
      - {formula: Ozone ~ Wind}
      - {covariates: Day, response: Day}
      - {response: I(2 * Temp), estimator: wls}
      - {subset: Month == 5 & Day < 4, exclude: high_leverage}
"""


@pytest.fixture(scope="module")
def folder(make_project):
    project = make_project().write(STUDY)
    project.run_here()
    assert project.mistakes == []
    return project.results / "sensitivity"


@pytest.fixture(scope="module")
def read(folder):
    return lambda grid, table="specifications": pd.read_parquet(folder / grid / f"{table}.parquet")


def said(read, grid, topic):
    return " ".join(read(grid, "notes").query("topic == @topic")["message"])


def test_scales_share_no_median_and_no_figure(read, folder):
    table, summary = read("scales"), read("scales", "summary").query("among == 'all'").set_index("scale")
    assert summary["median"].to_dict() == pytest.approx(table.groupby("response")["estimate"].median().to_dict())
    assert sorted(path.name for path in folder.glob("scales/*.png")) == ["curve_1.png", "curve_2.png", "shifts.png"]
    assert not list(folder.glob("basis/*.png"))


def test_dropped_rows_stay_out_of_the_significance_share(read):
    assert (read("scales")["p_value"] < 0.05).all()
    summary = read("scales", "summary").query("among == 'all'")
    assert summary[["specifications", "same_sign", "tested", "significant"]].to_numpy().tolist() == [[8, 8, 4, 4]] * 2
    assert "dropped in 8 specifications" in said(read, "scales", "exclusions")


def test_a_shift_is_the_mean_change_between_specifications_that_differ_in_one_choice(read):
    table = read("scales").query("response == 'Ozone'")
    shifts = read("scales", "choices").query("scale == 'Ozone'").set_index("choice")
    axes = ["covariates:Solar.R", "covariates:Day", "exclude"]
    for axis in axes:
        ranges = table.groupby([other for other in axes if other != axis])["estimate"].agg(np.ptp)
        assert shifts.loc[axis, ["shift", "largest_shift"]].tolist() == pytest.approx([ranges.mean(), ranges.max()])
    assert shifts.loc["exclude", "lowest"] == table.groupby("exclude")["estimate"].mean().idxmin()
    assert shifts["shift"].is_monotonic_decreasing and len(shifts) == 3


def test_a_change_of_sample_is_said(read):
    assert "Only 111 of the model's 116 rows" in said(read, "scales", "rows")
    assert "from 111 to 116 rows" in said(read, "samples", "rows")
    assert not said(read, "factor", "rows")


def test_the_focus_is_followed_into_its_new_forms(read):
    assert read("basis")["term"].tolist() == [
        "Temp",
        "log(Temp)",
        "poly(Temp, 2)1",
        "poly(Temp, 2)2",
        "Temp",
        "I(Temp^2)",
    ]
    summary = read("basis", "summary").query("among == 'all'")
    assert summary["specifications"].tolist() == [1] * 4
    assert summary.query("term == 'Temp'")["scale"].tolist() == ["Ozone", "Ozone, beside I(Temp^2)"]
    assert "significant at 0.05 in the only test" in said(read, "basis", "basis")


def test_a_factor_has_a_joint_test_and_a_scale_for_each_reference_level(read):
    table = read("factor")
    assert table.groupby("specification").size().tolist() == [3, 3, 2, 2]
    assert [scale.split()[-1] for scale in table["scale"].unique()] == ["Africa", "Americas"]
    # car::linearHypothesis, plain and with sandwich::vcovHC
    assert table["joint_p_value"][[0, 3]].tolist() == pytest.approx([1.449264292583e-05, 9.495656501595e-04], rel=1e-9)


def test_repeats_count_once(read):
    assert len(read("repeats")) == 6
    assert read("repeats", "summary")["specifications"][0] == 4
    assert "2 repeats" in said(read, "repeats", "repeats")


def test_the_order_of_keys_changes_nothing_and_forms_do_not_rewrite_each_other(read, folder):
    assert read("one_way")["formula"][1] == "Ozone ~ Temp * Wind + Day"
    for path in (folder / "one_way").iterdir():
        assert path.read_bytes() == (folder / "other_way" / path.name).read_bytes()


@pytest.mark.parametrize(
    ("number", "reason"),
    [
        (2, "No row meets"),
        (3, "has only the level"),
        (4, "infinite or undefined"),
        (5, "earlier columns already determine it"),
        (6, "no term Temp"),
        (7, "both the response and a predictor"),
        (8, "no variance to model"),
        (9, "No row can be used"),
    ],
)
def test_a_specification_that_cannot_be_fitted_is_a_row_with_its_reason(read, number, reason):
    (row,) = read("awkward").query("specification == @number").itertuples()
    assert (row.term, row.status) == ("Temp", "not_computable")
    assert np.isnan(row.estimate) and reason in row.message


def test_a_covariate_that_cannot_be_used_spoils_only_the_specifications_that_hold_it(read):
    table = read("one_month")
    assert table["estimate"].isna().tolist() == table["covariates:factor(Month)"].tolist() == [False, True] * 2
    assert "missing in 2 of 4" in said(read, "one_month", "not_computable")


def test_a_grid_with_no_estimate_says_so(read):
    (note,) = read("hopeless", "notes").itertuples()
    assert note.alarming and "No row meets" in note.message
    assert read("hopeless", "summary").empty


def test_an_estimate_without_a_standard_error_is_not_pooled(project):
    project.write(
        "figures: none\ndatasets: {air: {path: DATA/airquality.csv}}\n"
        "models: {m: {formula: Ozone ~ Temp, wls: false}}\n"
        "sensitivity: {g: {model: m, focus: Temp, vary: {subset: {all: null, two: Month == 5 & Day < 3}}}}"
    ).run_here()
    assert pd.read_parquet(project.results / "sensitivity/g/specifications.parquet")["estimate"].count() == 2
    assert set(pd.read_parquet(project.results / "sensitivity/g/summary.parquet")["specifications"]) <= {0, 1}


def test_the_notes_read_well_for_any_count(read, folder):
    text = " ".join(message for grid in folder.iterdir() for message in read(grid.name, "notes")["message"])
    assert "Every specification" in text
    assert not re.search(r"`|\b(all|of) 1\b|\b1 (specification|test)s|Of (\d+)\D*, \3 ", text)


def test_the_page_names_each_estimate_once_in_a_table(read, folder):
    page = (folder.parent / "report.html").read_text(encoding="utf-8")
    section = page.partition("<h2>Sensitivity: scales</h2>")[2].partition("</section>")[0]
    for scale, estimates in read("scales").groupby("scale")["estimate"]:
        (row,) = (line for line in section.splitlines() if f"on {scale}<" in line or f"on {scale}:" in line)
        assert f">{estimates.median():#.3g}<" in row and ">8 of 8<" in row and ">4 of 4<" in row


def test_a_conclusion_that_depends_on_the_choices_is_an_alarm_on_the_page(project):
    project.write(
        "figures: none\ndatasets: {d: {path: DATA/savings.csv}}\nmodels: {m: {formula: sr ~ pop75, wls: false}}\n"
        "sensitivity: {g: {model: m, focus: pop75, vary: {covariates: [pop15]}}}"
    ).run_here()
    page = (project.results / "report.html").read_text(encoding="utf-8")
    assert re.search(r'class="status warn">pop75 on sr.*depends on the choices.* in only 1 of 2 tests', page)


@pytest.mark.parametrize(
    ("terms", "focus", "expected"),
    [
        ("x + g", "g", "gb (b against a) on y"),
        ("0 + g + x", "g", "ga on y"),
        ("x * g", "g", "gb (b against a) on y where x is 0"),
        ("x * g", "x", "x on y where g is a"),
        ("x * g", "x:g", "x:gb (b against a) on y"),
        ("g + x:g", "g:x", "ga:x on y"),
        ("x * g + x * log(z)", "x", "x on y where g is a and log(z) is 0"),
        ("x * o", "x", "x on y, averaged over the levels of o"),
        ("x + o", "o", "o.L (a trend over low < mid < high) on y"),
        ("x + I(x^2)", "x", "x on y, with I(x^2) in the model"),
        ("x * poly(z, 2)", "x", "x on y, with x:poly(z, 2) in the model"),
    ],
)
def test_an_estimate_is_named_by_what_it_measures(project, terms, focus, expected):
    folder = made_up_grid(project, f"y ~ {terms}", focus, "{estimator: [classical, hc3]}")
    assert pd.read_parquet(folder / "notes.parquet")["message"][0].startswith(f"{expected}: ")


def made_up_grid(project, formula, focus, vary):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (90, 3)), columns=["x", "y", "z"])
    frame.assign(g=list("abc") * 30, o=np.repeat(["low", "mid", "high"], 30)).to_csv(project.folder / "d.csv")
    project.write(
        "figures: none\ndatasets: {d: {path: d.csv, ordered: {o: [low, mid, high]}}}\n"
        f"models: {{m: {{formula: '{formula}', wls: false}}}}\n"
        f"sensitivity: {{g: {{model: m, focus: '{focus}', vary: {vary}}}}}"
    ).run_here()
    assert project.mistakes == []
    return project.results / "sensitivity/g"


def test_a_slope_within_a_level_is_not_pooled_with_a_difference_of_slopes(project):
    summary = pd.read_parquet(made_up_grid(project, "y ~ g + g:x", "g:x", "{covariates: [x]}") / "summary.parquet")
    found = summary.query("term == 'gb:x' and among == 'all'").set_index("meaning")["specifications"]
    assert found.to_dict() == {"on y": 1, "(b against a) on y": 1}


def test_two_scales_never_share_a_name(project):
    folder = made_up_grid(project, "y ~ x * g + x * z", "x", "{covariates: ['x:g:z']}")
    assert pd.read_parquet(folder / "summary.parquet")["meaning"].nunique() == 2


def test_the_headlines_have_every_level_of_a_factor_and_every_alarm(read):
    notes = read("crossed", "notes").assign(alarming=False).to_dict("records")
    expected = [f"region{level} ({level} against Africa) on log(mortality)" for level in ("Americas", "Asia", "Europe")]
    assert [line.partition(": ")[0] for line in headlines(notes)] == [*expected, "The report has more estimates."]
    notes[4]["alarming"] = True
    assert headlines(notes)[3].startswith(f"{expected[1]} where log(income) is 0: ")
    assert "No row meets" in headlines(read("hopeless", "notes").to_dict("records"))[0]


def test_a_basis_within_an_interaction_has_one_note(project):
    folder = made_up_grid(project, "y ~ x * g", "x:g", "{terms: {x: [x, 'poly(x, 2)']}}")
    (message,) = pd.read_parquet(folder / "notes.parquet").query("topic == 'basis'")["message"]
    assert message.startswith("poly(x, 2):g on y is a curve")


def test_the_bars_make_room_for_titles_that_differ_only_in_the_middle():
    titles = (f"regionAmericas (Americas against Africa) on {y} where log(income) is 0" for y in "yz")
    first, second = (choice_bars("", "", [(title, ["a", "b"], [1, 2])]) for title in titles)
    assert first != second


def test_an_estimate_whose_group_is_flagged_away_is_not_pooled(make_project):
    grid = "{model: m, vary: {exclude: [none, high_leverage]}}"
    project = make_project().write(
        "figures: none\ndatasets: {d: {path: d.csv}}\n"
        "models: {m: {formula: y ~ x + g, focus: g}, two: {formula: y ~ x + rare, focus: rare}}\n"
        f"sensitivity: {{three: {grid}, two: {grid.replace('m,', 'two,')}}}"
    )
    # With 10 rows, c's leverage is near the cut-off of 8/78, so only those far from its mean of x are flagged.
    g, x = np.repeat(list("abc"), [34, 34, 10]), np.resize([-1.0, 1], 78) * (np.arange(78) < 76)
    y = np.random.default_rng(0).normal(size=78)
    pd.DataFrame({"g": g, "x": x, "y": y, "rare": np.where(g == "c", "few", "many")}).to_csv(
        project.folder / "d.csv", index=False
    )
    project.run_here()
    summary, notes, two = (
        pd.read_parquet(project.results / f"sensitivity/{table}.parquet")
        for table in ("three/summary", "three/notes", "two/specifications")
    )
    assert summary.query("among == 'all'").set_index("term")["specifications"].to_dict() == {"gb": 2, "gc": 1}
    assert "drops 8 of the 10 rows where g is c" in headlines(notes.to_dict("records"))[-1]
    assert two["message"][1].startswith("Excluding high_leverage drops 10 rows. Then rare has only the level")
    assert "subset" not in two["message"][1]


def test_an_arbitrary_estimate_is_not_pooled_and_a_level_that_vanishes_is_told(make_project):
    project = make_project().write(
        "figures: none\ndatasets: {d: {path: d.csv}}\nmodels: {m: {formula: y ~ arm + g}}\nsensitivity:\n"
        "  tied: {model: m, focus: arm, vary: {covariates: [factor(unit)]}}\n"
        "  gone: {model: m, focus: g, vary: {exclude: [none, high_leverage]}}"
    )
    rows = np.arange(80)
    frame = pd.DataFrame({"unit": rows % 8, "arm": rows % 2, "g": np.repeat(list("abc"), [38, 38, 4])})
    frame.assign(y=np.random.default_rng(0).normal(size=80)).to_csv(project.folder / "d.csv", index=False)
    project.run_here()
    tied, gone = (
        headlines(pd.read_parquet(project.results / f"sensitivity/{name}/notes.parquet").to_dict("records"))
        for name in ("tied", "gone")
    )
    assert tied[0].endswith("from the declared model alone.")
    assert "arm overlaps exactly with factor(unit)" in tied[1]
    assert "a whole level, and with it gc" in gone[-1]


def test_significance_that_is_lost_without_flagged_rows_is_told(make_project):
    project = make_project().write(
        "figures: none\ndatasets: {d: {path: d.csv}}\nmodels: {m: {formula: y ~ x, focus: x}}\n"
        "sensitivity: {g: {model: m, vary: {exclude: [none, high_leverage]}}}"
    )
    frame = pd.DataFrame({"x": [*np.linspace(-1, 1, 40), 9], "y": [*np.resize([1, -1, -1, 1], 40), 9]})
    frame.to_csv(project.folder / "d.csv", index=False)
    project.run_here()
    note = pd.read_parquet(project.results / "sensitivity/g/notes.parquet").iloc[0]
    assert note["alarming"]
    assert note["message"].endswith("Without flagged rows, it loses significance in the only specification.")


def test_a_reweighting_that_the_models_page_disowns_is_not_pooled(make_project):
    project = make_project().write(
        "figures: none\ndatasets: {d: {path: d.csv}}\nmodels: {m: {formula: y ~ x, focus: x}}\n"
        "sensitivity: {g: {model: m, vary: {estimator: [classical, wls]}}}"
    )
    x, errors = np.random.default_rng(155).normal(size=(2, 20))
    pd.DataFrame({"x": x, "y": x + errors}).to_csv(project.folder / "d.csv", index=False)
    project.run_here()
    own, grid = (
        pd.read_parquet(project.results / f"{f}/notes.parquet") for f in ("models/m/robustness", "sensitivity/g")
    )
    assert own["message"].str.contains("no guide to x").any()
    assert grid["message"][0].endswith("from the declared model alone.")
