from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from lmdiag_steps import Mistake, diagnose, load

AIR = Path(__file__).parents[1] / "configs/data/airquality.csv"
FRAME = pd.DataFrame({"y": range(7001, 7021), "x": range(7101, 7121)})


@pytest.mark.parametrize(
    ("arguments", "settings", "hint"),
    [
        (("y ~ x", FRAME), {}, "the data comes first"),
        ((FRAME.x, FRAME.y), {}, "not a Series"),
        (("data.csv", "y ~ x"), {}, "not a path"),
        ((FRAME, "y ~ x"), {"weights": FRAME.x}, 'weights: .* such as "x"'),
        ((FRAME, "y ~ x"), {"subset": FRAME.x.to_numpy()}, "subset: .* not the values"),
        ((FRAME, "y ~ x"), {"cluster": pa.array(FRAME.x)}, "cluster: .* not the values"),
        ((FRAME, "y ~ x"), {"focus": [FRAME.x]}, "focus: .* not the values"),
        ((FRAME, "y ~ x"), {"labels": {"x": FRAME.x}}, "labels.x: .* not the values"),
        ((FRAME, "y ~ x"), {"weights": FRAME.x[1:]}, "weights: .* a list"),
        ((FRAME, "y ~ x"), {"weights": tuple(FRAME.x)}, "weights: .* a list"),
    ],
)
def test_data_in_the_wrong_place_gets_a_hint_that_quotes_none_of_it(arguments, settings, hint):
    with pytest.raises(Mistake, match=hint) as raised:
        diagnose(*arguments, **settings)
    assert len(str(raised.value)) < 100 and "7" not in str(raised.value)


def test_a_result_prints_what_check_prints(project):
    formula = "Ozone ~ Wind + Temp"
    printed = project.lmdiag("check", AIR, formula, "--figures", "none")
    shown = str(diagnose(pd.read_csv(AIR), formula, figures="none"))
    assert "What to do" in shown and shown in printed.replace("\r\n", "\n")
    assert str(load(project.folder / "results/check-airquality")) == shown


def test_an_ordered_column_that_is_declared_a_factor_has_plain_contrasts():
    frame = pd.DataFrame({"g": pd.Categorical(list("abab") * 3, ["b", "a"], ordered=True), "y": range(12)})
    found = diagnose(frame, "y ~ g", factors={"g": []}, figures="none")
    assert found.table("fit/coefficients")["term"].tolist() == ["(Intercept)", "ga"]
