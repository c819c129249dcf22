import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from lmdiag_steps.report.terminal import print_outcome
from lmdiag_steps.workflow.studies import open_study

STUDY = """\
figures: none
datasets:
  air: {path: DATA/airquality.csv}
models:
  ozone: {formula: Ozone ~ Solar.R + Wind + Temp}
"""
FAMILY = """\
  typo:
    formula: "{y} ~ Wnd"
    for_each: {y: [Ozone, Temp]}
"""


def outcome_of(project, text):
    plan = project.write(text).run_here()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        return open_study([project.study]), json.loads(json.dumps(plan.facts(plan.summary)))


@pytest.fixture(scope="module")
def single(make_project):
    return outcome_of(make_project(), STUDY)


def test_a_single_model_gets_its_three_answers_and_its_own_report(single, capsys):
    assert print_outcome(*single)
    out, err = capsys.readouterr()
    assert all(label in out for label in ("What is wrong", "Does it matter", "What to do"))
    assert out.splitlines()[-1] == f"Report: {Path('results/study/models/ozone/report.html')}"
    assert "\x1b" not in out and not err


def test_a_mistake_that_a_family_shares_is_told_once_with_its_line(project, capsys):
    assert not print_outcome(*outcome_of(project, STUDY + FAMILY))
    out, err = capsys.readouterr()
    assert [line.split()[:2] for line in out.splitlines()[:2]] == [["error", "typo.Ozone"], ["error", "typo.Temp"]]
    assert "There is no column 'Wnd'" in out.splitlines()[0]
    assert len(err.splitlines()) == 1
    assert "study.yaml:7:" in err and "Wind" in err


def test_a_tripped_gate_fails_the_run_and_an_accepted_one_does_not(project, capsys):
    gate = "gate:\n  fail_on: warn\n"
    assert not print_outcome(*outcome_of(project, STUDY + gate))
    out = capsys.readouterr().out
    assert "Tripped by" in out
    assert out.count("The residuals have a heavy upper tail") == 2  # in the verdict, and once for both checks
    assert "shapiro_wilk, anderson_darling" in out
    assert print_outcome(*outcome_of(project, STUDY + gate + "  accept: [{check: '*', reason: known}]"))
    assert "Not tripped" in capsys.readouterr().out


@pytest.mark.parametrize("is_terminal", [False, True])
@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "utf-8"])
def test_text_stays_text_in_any_locale(single, monkeypatch, encoding, is_terminal):
    study, outcome = single
    answers = [["What is wrong", ["[/red] :smile: \x1b]0;title\x07 \x9b2J 東京 R² −1"]]]
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    print_outcome(study, outcome | {"single": outcome["single"] | {"answers": answers}})
    shown = stream.buffer.getvalue().decode(encoding)
    assert r"[/red] :smile: \x1b]0;title\x07 \x9b2J" in shown
    assert ("東京 R² −1" if encoding == "utf-8" else "R^2 -1") in shown


def test_printing_needs_no_numpy_or_templates():
    code = "import sys, lmdiag_steps.report.terminal; sys.exit(bool({'numpy', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("data", "formula", "sentence"),
    [
        ("anscombe", "y3 ~ x3", "x3 goes from 0.500 to 0.345"),
        ("savings", "sr ~ pop15 + ddpi", "49) moves the slope of ddpi"),
    ],
    ids=["a failing outlier", "in a passing model"],
)
def test_the_answers_say_how_far_one_row_moves_a_slope(project, capsys, data, formula, sentence):
    study = f"figures: none\ndatasets: {{d: {{path: DATA/{data}.csv}}}}\nmodels: {{m: {{formula: {formula}}}}}"
    print_outcome(*outcome_of(project, study))
    assert sentence in capsys.readouterr().out


def test_a_result_that_is_lost_is_told_before_one_that_is_gained(project, capsys):
    formula = "nhtemp ~ wusa + jasper + westgreen + chesapeake + tornetrask + urals + mongolia + tasman"
    models = f"models: {{m: {{formula: {formula}, order_by: year}}}}"
    print_outcome(*outcome_of(project, f"figures: none\ndatasets: {{d: {{path: DATA/globwarm.csv}}}}\n{models}"))
    out = capsys.readouterr().out
    assert "It loses significance" in out and "It gains significance" not in out
    assert "With a correlation this strong" in out


def test_a_fault_that_the_standard_errors_allow_for_stays_in_the_headline(project, capsys):
    models = "models: {m: {formula: nhtemp ~ wusa, order_by: year, inference: hac, wls: false}}"
    print_outcome(*outcome_of(project, f"figures: none\ndatasets: {{d: {{path: DATA/globwarm.csv}}}}\n{models}"))
    assert "beyond correlated errors, for which the model has robust errors" in capsys.readouterr().out


def test_checks_that_share_a_message_are_one_finding_wherever_it_is_read(project, capsys):
    gate = "gate: {fail_on: warn, require: [n > 999], accept: [{check: '*', reason: known}]}"
    for text, title in ((STUDY + "gate: {fail_on: warn}", "Trips the gate"), (STUDY + gate, "Accepted")):
        print_outcome(*outcome_of(project, text))
        out = capsys.readouterr().out
        summary, page = ((project.results / name).read_text(encoding="utf-8") for name in ("summary.md", "report.html"))
        listed = summary.partition(f"### {title}")[2].partition("###")[0].count("| ozone |")
        assert summary.count("shapiro_wilk, anderson_darling") == page.count("shapiro_wilk, anderson_darling") == 1
        if title == "Accepted":
            assert f"; {listed} accepted" in out and f"; {listed} accepted" in page
        else:
            assert out.count("\n  ozone  ") == listed
            assert all(f"by {listed} findings" in shown for shown in (out, summary, page))


def test_a_grid_on_a_factor_prints_each_level(project, capsys):
    grid = "sensitivity: {g: {model: m, focus: factor(Month), vary: {covariates: [Wind]}}}"
    study = "figures: none\ndatasets: {d: {path: DATA/airquality.csv}}\nmodels: {m: {formula: Ozone ~ factor(Month)}}\n"
    print_outcome(*outcome_of(project, study + grid))
    out = capsys.readouterr().out
    assert out.count("Grid g") == 1 and all(f"({month} against 5) on Ozone: " in out for month in range(6, 10))
    summary = (project.results / "summary.md").read_text(encoding="utf-8")
    assert summary.partition("### Sensitivity")[2].count("| g | factor(Month)") == 4
