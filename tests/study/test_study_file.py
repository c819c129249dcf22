from pathlib import Path

import pytest

import lmdiag_steps
from lmdiag_steps import limits
from lmdiag_steps.errors import Mistake
from lmdiag_steps.study.schema import json_schema
from lmdiag_steps.workflow.studies import open_study
from lmdiag_steps.workflow.validate import mistakes_in

HEAD = "datasets:\n  teeth: {path: DATA/toothgrowth.csv}\nmodels:\n"


def opened(project, text):
    return open_study([project.write(text).study])


@pytest.mark.parametrize(
    ("models", "line", "words"),
    [
        ("  m:\n    fromula: len ~ dose", 5, "Did you mean 'formula'?"),
        ("  m:\n    formula: len ~ dose\n    wls: {formla: ~ dose}", 6, "Did you mean 'formula'?"),
        ("  m:\n    formula: len ~ dose\n    thresholds: {alpah: 0.1}", 6, "Did you mean 'alpha'?"),
        ("  m:\n    formula: len ~ dose\n    dataset: teth", 6, "Did you mean 'teeth'?"),
        ("  m: {formula: len ~ dose}\n  m: {formula: len ~ supp}", 5, "already stands on line 4"),
        ("  m: {formula: len ~ dose}\n  M: {formula: len ~ supp}", 4, "would share a folder"),
        ("  ../up: {formula: len ~ dose}", 4, "cannot be a folder's name"),
        ("  a/b: {formula: len ~ dose}", 4, "cannot be a folder's name"),
        ("  m: {focus: dose}", 4, "needs a `formula`"),
        ("  m: len ~ dose", 4, "expected a block of keys"),
        ("  m: {formula: len ~ poly(dose, 2)}", 4, "Put the whole value in quotes"),
        ("  m:\n    formula: len ~ dose\n    subset: ! is.na(dose)", 6, "Put the value in quotes"),
        ("  m:\n\tformula: len ~ dose", 5, "Indent with spaces"),
        ("  m:\n    formula: len ~ dose\n    figures: some", 6, "not one of all, summary, none"),
        ("  m:\n    formula: len ~ dose\n    inference: cluster", 6, "needs `cluster:`"),
        ("  m:\n    formula: len ~ dose\n    thresholds: {alpha: 5}", 6, "less than 1"),
        ("  m:\n    formula: len ~ dose\n    thresholds: {leverage: 2 * p / n}", 6, "'p' is not known here"),
        ("  m:\n    formula: '{y} ~ {x}'\n    for_each: {y: [len]}", 5, "{x} is not a key"),
        ("  m:\n    formula: len ~ dose\n    for_each: {y: [len]}", 6, "{y} stands nowhere"),
        ("  m: {formula: len ~ dose}\ngate: {require: [rsquared > 0.1]}", 5, "Did you mean 'r_squared'?"),
        ("  a: {formula: len ~ 1}\n  b: {formula: len ~ dose}\ndefaults:\n  dataset: teth", 7, "defaults.dataset: no"),
        ("  m: {formula: len ~ dose}\n---\nname: second", 6, "one YAML document"),
    ],
)
def test_a_mistake_names_its_line_and_fix(project, models, line, words):
    with pytest.raises(Mistake) as caught:
        opened(project, HEAD + models)
    (message,) = str(caught.value).splitlines()
    assert f"study.yaml:{line}: " in message
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# " + "x" * limits.STUDY_BYTES, "bytes"),
        ("a: " + "[" * 200 + "]" * 200, "levels deep"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60)),
            "aliases expanded",
        ),
        (
            HEAD + "  m: {formula: '{a} ~ {b}', for_each: {a: V, b: V}}".replace("V", str(list(range(999)))),
            "998,001 models",
        ),
    ],
    ids=["size", "depth", "aliases", "models"],
)
def test_limits(project, text, words):
    with pytest.raises(Mistake, match=words):
        opened(project, text)


def test_levels_stay_as_typed(project):
    text = (
        "datasets: {d: {path: d.csv, factors: {a: [yes, no, 01, 1.10, None]}}}\nmodels: {m: {formula: y ~ a, wls: no}}"
    )
    study = opened(project, text)
    assert study.datasets["d"].factors == {"a": ["yes", "no", "01", "1.10", "None"]}
    assert study.models["m"].wls is False


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(project, encoding):
    project.study.write_bytes(
        "datasets:\r\n  d: {path: data\\é.csv}\r\nmodels:\r\n  m: {formula: y ~ x}\r\n".encode(encoding)
    )
    assert open_study([project.study]).data_files == {"d": project.folder / "data" / "é.csv"}


def test_a_tilde_that_is_no_home_folder(project):
    study = opened(project, "output: ~new\\one\ndatasets: {d: {path: ~old.csv}}\nmodels: {m: {formula: y ~ x}}")
    assert (study.output, study.data_files["d"]) == (Path("~new/one"), project.folder / "~old.csv")


def test_validating_tries_thresholds_and_requirements(project):
    model = "  m: {formula: len ~ dose, thresholds: {leverage: 'c(1, 2)', cooks_d: 4 / (n - k)}}\n"
    study = opened(project, HEAD + model + "gate: {require: [n > 1, 'n > \"a\"']}")
    assert [m.key for m in mistakes_in(study)] == [("models", "m", "thresholds", "leverage"), ("gate", "require", 1)]


def test_settings_override_key_by_key(project):
    study = opened(
        project,
        HEAD + "  a: &a {formula: len ~ dose, thresholds: {vif: 9}}\n  b: {<<: *a, figures: all}\n"
        "thresholds: {alpha: 0.01, vif: 3}\ndefaults: {thresholds: {preset: r}, wls: false}\nfigures: none",
    )
    a, b = study.models.values()
    assert (a.thresholds.alpha, a.thresholds.vif, a.thresholds.preset, a.wls) == (0.01, 9, "r", False)
    assert (a.figures, b.figures, b.formula, b.dataset) == ("none", "all", "len ~ dose", "teeth")


def test_family_members_have_safe_names_and_their_own_rows(project):
    project.write(
        HEAD
        + "  f: {formula: '{y} ~ 1', for_each: {y: [log(len), len]}, by: [supp, dose], subset: len > 5 | len < 0}\n"
        "defaults: {wls: false, figures: none}"
    )
    study = project.run_here().study
    assert len(study.models) == 12
    assert study.models["f.log_len.VC.0.5"].subset == '(len > 5 | len < 0) & supp == "VC" & dose == 0.5'
    sizes = lmdiag_steps.load(project.results).models.set_index("model")["n"]
    assert (sizes["f.len.VC.0.5"], sizes["f.len.OJ.2"]) == (9, 10)


GROUPED = """y,x,g,dose,ok,stage,day,at
1,1,a,0.1,TRUE,II,2024-01-05,2024-01-05 00:00
3,2,a,0.1,TRUE,II,2024-01-05,2024-01-05 00:00
2,3,a,0.1,TRUE,II,2024-01-05,2024-01-05 00:00
5,1,b,-100000,FALSE,I,2024-01-06,2024-01-05 12:31
4,2,b,-100000,FALSE,I,2024-01-06,2024-01-05 12:31
9,3,b,-100000,FALSE,I,2024-01-06,2024-01-05 12:31
7,4,b,-100000,FALSE,I,2024-01-06,2024-01-05 12:31
7,5,,,,,,
"""


def sizes_of(project, block):
    (project.folder / "d.csv").write_text(GROUPED)
    project.write(
        "figures: none\ndefaults: {wls: false}\ndatasets: {d: {path: d.csv, ordered: {stage: [I, II, III]}}}\n"
        f"models: {{f: {{{block}}}}}"
    ).run_here()
    assert project.mistakes == []
    return lmdiag_steps.load(project.results).models.set_index("model")["n"].to_dict()


def test_groups_are_those_that_occur_whatever_the_columns_hold(project):
    assert sizes_of(project, "formula: y ~ x, by: [dose, ok, stage, day, at]") == {
        "f.0.1.TRUE.II.2024-01-05.2024-01-05_00_00_00": 3,
        "f.-100000.FALSE.I.2024-01-06.2024-01-05_12_31_00": 4,
    }


def test_a_level_outside_the_subset_makes_no_member(project):
    assert sizes_of(project, "formula: y ~ x, by: '{c}', for_each: {c: [g]}, subset: y > 3") == {"f.g.b": 4}


def test_a_dot_leaves_out_the_columns_that_split_the_rows(project):
    assert sizes_of(project, "formula: y ~ . - dose - ok - stage - day - at, by: g") == {"f.a": 3, "f.b": 4}
    assert set(lmdiag_steps.load(project.results).coefficients["term"]) == {"(Intercept)", "x"}


@pytest.mark.parametrize("name", ["Tie\u0308", "रक्तचाप"])
def test_names_with_combining_marks(project, name):
    assert list(opened(project, HEAD + f"  {name}: {{formula: len ~ dose}}").models) == [name]


def test_levels_that_would_share_a_name_keep_theirs_in_any_order(project):
    names = [
        opened(project, HEAD + f"  f: {{formula: len ~ dose, by: {{g: {levels}}}}}").origins
        for levels in ("[a/b, a b, '<1', ..]", "[.., '<1', a b, a/b]")
    ]
    assert names[0] == names[1]
    assert len(names[0]) == 4
    assert {"f.lt_1", "f._"} < set(names[0])


def test_the_committed_schema_is_current():
    """Renew it with `lmdiag schema > configs/study.schema.json`."""
    assert (Path(__file__).parents[2] / "configs/study.schema.json").read_text(encoding="utf-8") == json_schema()
