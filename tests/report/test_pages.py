import base64
import html
import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import numpy as np
import pyarrow.parquet as pq
import pytest

from lmdiag_steps.report.cells import model_link, p_value
from lmdiag_steps.report.sections import Section, Table
from lmdiag_steps.report.study_page import ModelLine, study_page
from lmdiag_steps.report.verdict import reweighting_outcome
from lmdiag_steps.verdicts.phrases import number

HOSTILE = "<img src=x onerror=window.hit=1></script>{{7*7}}$x$"
STUDY = """\
figures: none
datasets:
  air: {path: DATA/airquality.csv}
  savings: {path: DATA/savings.csv, id: country}
  anscombe: {path: DATA/anscombe.csv}
  odd: {path: odd.csv, id: name}
models:
  ozone: {dataset: air, formula: Ozone ~ Solar.R + Wind + Temp, figures: summary, explore: true}
  savings: {dataset: savings, formula: sr ~ pop15 + pop75 + dpi + ddpi, inference: hc3, thresholds: {preset: r}}
  anscombe: {dataset: anscombe, formula: "y{i} ~ x{i}", for_each: {i: [1, 2, 3, 4]}, wls: false}
  saturated: {dataset: anscombe, formula: y1 ~ x1, subset: x1 < 6}
  odd labels: {dataset: odd, formula: y ~ x + group, weights: w, cluster: site, inference: cluster, focus: group}
  funnel: {dataset: odd, formula: funnel ~ x}
  typo: {dataset: air, formula: "Ozone ~ `<b>Wnd`"}
sensitivity:
  adjusted: {model: ozone, focus: Wind, vary: {covariates: [Month, Day]}}
gate:
  accept:
    - {model: anscombe.2, check: "*", reason: "<b>known</b>"}
    - {model: gone, check: reset, reason: obsolete}
"""


@pytest.fixture(scope="module")
def results(make_project):
    project, random = make_project(), np.random.default_rng(1)
    x, errors = random.uniform(0, 4, 400), random.normal(size=400)
    y, funnel = x + errors, x + errors * np.exp(x / 2)
    lines = [f"{HOSTILE}{i},{x[i]},{y[i]},{funnel[i]},{HOSTILE}{i % 2},1,{i % 25},SECRET" for i in range(400)]
    (project.folder / "odd.csv").write_text("\n".join(["name,x,y,funnel,group,w,site,private", *lines]))
    project.write(STUDY).run_here()
    return project.results


def page(results, model=None):
    return (results / "models" / model / "report.html" if model else results / "report.html").read_text("utf-8")


def section(markup, name):
    return re.search(rf'<section id="{name}".*?</section>', markup, re.DOTALL)[0]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def test_a_model_page_keeps_its_order_and_stands_alone(results):
    markup = page(results, "ozone")
    order = ["verdict", "coefficients", "rows", "matter", "advice", "linearity", "wls-linearity", "cases", "methods"]
    assert [name for name in re.findall(r'<section id="(.*?)"', markup) if name in order] == order
    pictures = [base64.b64decode(data) for data in re.findall(r'src="data:image/png;base64,(.*?)"', markup)]
    assert sorted(pictures) == sorted(path.read_bytes() for path in (results / "models/ozone").rglob("*.png")) != []
    for target in re.findall(r'(?:src|href)="(?!data:)(.*?)"', markup):
        assert target.startswith("#") and f'id="{target[1:]}"' in markup
    assert "111 of 153 rows" in words(section(markup, "rows"))


def test_no_page_names_a_place_or_a_column_outside_the_study(results):
    for path in results.rglob("*.html"):
        markup = re.sub(r'base64,[^"]*', "", path.read_text("utf-8"))
        assert not [text for text in (str(results.parent), "configs/data", "://", "SECRET") if text in markup]
        assert not re.search(r"\b(nan|None)\b(?! is)", words(markup.partition("<body>")[2].partition("<script>")[0]))


def test_the_verdicts_tell_anscombes_stories(results):
    models = {row["model"]: row for row in pq.read_table(results / "models.parquet").to_pylist()}
    headlines = [models[f"anscombe.{i}"]["verdict"].partition(".")[0] for i in range(1, 5)]
    assert all(word in text for word, text in zip(("detected", "curved", "outlier", "one row"), headlines, strict=True))
    assert models["anscombe.1"]["status"] == "pass"
    assert "not detected" in section(page(results, "anscombe.1"), "verdict")


def test_a_model_with_nothing_to_check_is_no_pass(results):
    assert 'class="verdict not_computable"' in page(results, "saturated")
    assert "could not be assessed" in section(page(results, "saturated"), "methods")


def test_coefficients_use_the_declared_errors(results):
    # R: lmtest::coeftest(fit, sandwich::vcovHC(fit, "HC3")) and coefci()
    shown = words(section(page(results, "savings"), "coefficients"))
    assert "pop15 −0.4612 0.159 −0.782 to −0.140 −2.89 0.0058" in shown
    assert "HC3" in shown


def test_cases_match_the_summary_of_influence_measures_in_r(results):
    cases = section(page(results, "savings"), "cases")
    rows = re.findall("<tr>.*?</tr>", cases, re.DOTALL)[1:]
    assert words(rows[0]) == "Libya row 49 8.89 43.69 2.07 123.58 16.71 −1.09 0.531 0.268 −1.16 2.09 −1.02 ddpi"
    assert re.findall(r'marked">([^<]*)', rows[0]) == ["0.531", "−1.16", "2.09", "−1.02"]
    assert all(country in cases for country in ("Chile", "United States", "Zambia"))


def test_methods_name_only_what_was_done(results):
    plain, clustered = (words(section(page(results, name), "methods")) for name in ("anscombe.1", "odd labels"))
    assert "ordinary least squares to all 11 observations" in plain
    assert not [text for text in ("Durbin", "weights", "lack-of-fit", "cluster") if text in plain]
    assert "with weights w" in clustered and "clustered by site (25 clusters" in clustered


def test_the_steps_show_their_stored_tables(results):
    markup = page(results, "odd labels")
    titles = ("Analysis of variance", "Correlations", "Five-number", "Variance inflation by", "variance proportions")
    assert [title for title in (*titles, "most influential clusters") if title not in markup] == []


def test_it_says_when_reweighting_cures_a_funnel(results):
    assert "Reweighting removes the alarm" in section(page(results, "funnel"), "matter")


def test_the_study_page_has_errors_gate_and_working_links(results):
    markup = page(results)
    assert "typo" in section(markup, "errors") and "<b>Wnd" in words(section(markup, "errors"))
    gate = words(section(markup, "gate"))
    assert all(text in gate for text in ("What trips it", "<b>known</b>", "obsolete"))
    links = {unquote(link) for link in re.findall(r'href="(models/[^"#]*)', markup)}
    assert links == {path.relative_to(results).as_posix() for path in results.glob("models/*/report.html")}


def test_a_grid_shows_its_notes_and_figures(results):
    markup, folder = page(results), results / "sensitivity/adjusted"
    notes = [note["message"] for note in pq.read_table(folder / "notes.parquet").to_pylist() if not note["term"]]
    assert notes and all(note in words(markup) for note in notes)
    shown = re.findall('src="sensitivity/adjusted/(.*?)"', markup)
    assert sorted(shown) == sorted(path.name for path in folder.glob("*.png")) != []


def test_figures_that_were_switched_off_are_not_shown_when_the_cache_is_lost(project):
    study = "datasets: {d: {path: DATA/anscombe.csv}}\nmodels: {m: {formula: y1 ~ x1, wls: false}}\nfigures: "
    project.write(study + "summary").run_here()
    assert "<img" in page(project.results, "m")
    shutil.rmtree(project.folder / ".lmdiag")
    project.write(study + "none").run_here()
    assert "<img" not in page(project.results, "m")


def test_cases_are_found_in_any_block_of_a_long_table(project, monkeypatch):
    monkeypatch.setattr("lmdiag_steps.steps.cases._BLOCK_VALUES", 0)
    x, y = np.random.default_rng(2).normal(size=(2, 9000))
    x[[10, 5000, 8999]], y[[10, 5000, 8999]] = 3, [30, 40, -50]
    np.savetxt(project.folder / "long.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    project.write("figures: none\ndatasets: {d: {path: long.csv}}\nmodels: {m: {formula: y ~ x, wls: false}}")
    project.run_here()
    rows = [words(row).split() for row in re.findall("<tr>.*?</tr>", section(page(project.results, "m"), "cases"))]
    stored = pq.read_table(project.results / "models/m/base/influence/cases.parquet")["dffits"].to_pylist()
    assert [(row[0], row[1], row[6]) for row in rows[1:4]] == [
        (str(i + 1), f"{y[i]:g}", number(stored[i])) for i in (8999, 5000, 10)
    ]


def test_labels_are_escaped(results):
    markup = page(results, "odd labels")
    assert "<img src=x" not in markup
    assert all(HOSTILE in words(section(markup, name)) for name in ("coefficients", "cases"))


def test_a_study_whose_every_model_is_broken(project):
    project.write("datasets: {gone: {path: gone.csv}}\nmodels: {a: {formula: y ~ x}, b: {formula: y ~ z}}").run_here()
    errors = words(section(page(project.results), "errors"))
    assert "a and b" in errors and errors.count("datasets.gone") == 1


def test_sections_show_plain_cells_and_link_their_figures():
    table = Table("<t>", ["Model", "n", "p", "x"], [[model_link("a b"), 1200, p_value(1e-9), None]])
    markup = study_page("s", {}, [], {}, None, [], [Section("<h>", ["<p>"], [table], ["families/a b#.png"])])
    assert "<h> <p> <t> Model n p x a b 1,200 <0.0001 –" in words(markup)
    assert 'src="families/a%20b%23.png"' in markup


def in_browser(markup, script, folder):
    """The value of a script's function body, run in the loaded page."""
    probe = f"onload = () => (document.body.textContent = JSON.stringify((() => {{{script}}})()))"
    (folder / "page.html").write_text(f"{markup}<script>{probe}</script>", "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [shutil.which("chromium"), *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder}/profile"]
    done = subprocess.run([*command, (folder / "page.html").as_uri()], capture_output=True, check=True, timeout=120)
    return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout.decode(), re.DOTALL)[1]))


needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")


@needs_browser
def test_the_grid_sorts_and_filters(results, tmp_path):
    script = """
        const shown = () => [...document.querySelectorAll("#grid tbody tr")]
            .filter((row) => row.offsetHeight).map((row) => row.querySelector("a").textContent);
        const press = (text) => {
            [...document.querySelectorAll("button")].find((button) => button.textContent.endsWith(text)).click();
            return shown();
        };
        const type = (text) => {
            const input = document.querySelector("input");
            input.value = text;
            input.dispatchEvent(new Event("input"));
            return shown();
        };
        return [shown(), press("Rows"), press("Rows"), press("Verdict"), press("Model"), type("ANSC y3"), type(""),
                press("error"), press("error")];"""
    first, most, fewest, worst, named, found, cleared, broken, released = in_browser(page(results), script, tmp_path)
    assert first == sorted(first) == named == cleared == released
    assert most[:4] == ["funnel", "odd labels", "ozone", "savings"]
    assert (fewest[0], fewest[-1], most[-1]) == ("saturated", "typo", "typo")
    assert (worst[0], found, broken) == ("typo", ["anscombe.3"], ["typo"])


@needs_browser
def test_hostile_labels_stay_text_in_a_browser(results, tmp_path):
    script = "return [window.hit ?? null, document.images.length, document.querySelector('#cases td').textContent]"
    hit, images, first_case = in_browser(page(results, "odd labels"), script, tmp_path)
    assert (hit, images) == (None, 0)
    assert first_case.startswith(HOSTILE)


def on_a_phone(markup):
    """A window cannot be made this narrow, but a frame can."""
    return f'<meta charset="utf-8"><iframe style="width:390px;border:0" srcdoc="{html.escape(markup)}"></iframe>'


@needs_browser
@pytest.mark.parametrize(("model", "parts"), [(None, "body"), ("savings", "#coefficients > .scroll")])
def test_findings_and_estimates_fit_a_phone(results, tmp_path, model, parts):
    script = f"""
        const cells = [...frames[0].document.querySelectorAll("{parts} td")];
        return [cells.length, cells.filter((cell) => cell.getBoundingClientRect().right > 390).length];"""
    cells, out_of_sight = in_browser(on_a_phone(page(results, model)), script, tmp_path)
    assert cells >= 30 and not out_of_sight


def test_a_long_name_breaks_at_its_joints_and_stays_text():
    line = ModelLine("income_on_<all>.else", "y ~ x", "error", "error", "")
    assert ">income_<wbr>on_<wbr>&lt;all&gt;.<wbr>else</a>" in study_page("s", {}, [line], {}, None, [], [])


def test_a_huge_move_is_told_beside_other_alarms(make_project):
    project = make_project().write("figures: none\ndatasets: {d: {path: d.csv}}\nmodels: {m: {formula: y ~ x}}")
    rows = "".join(f"{x},{x + x * 7 % 5}\n" for x in range(40))
    (project.folder / "d.csv").write_text(f"x,y\n{rows}200,60\n", encoding="utf-8")
    project.run_here()
    verdict = section(page(project.results, "m"), "verdict")
    assert "loses significance" in verdict
    assert "Without case 41, the row with the largest Cook" in verdict


def test_reweighting_is_no_cure_while_the_plain_test_stands():
    def white(status, effect, p_value):
        about = {"step": "heteroscedasticity", "check": "white", "term": None, "case": None, "threshold": 1.5}
        return [about | {"status": status, "effect": effect, "p_value": p_value}]

    assert "does not cure" in reweighting_outcome(white("warn", 1.9, 7e-4), white("pass", 1.1, 1e-4))
    assert "1.1" not in reweighting_outcome(white("warn", 1.9, 7e-4), white("pass", 1.1, 0.3))
