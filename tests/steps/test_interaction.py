import numpy as np
import pandas as pd
import pytest
from PIL import Image

MODELS = {"slopes": "x + g", "cells": "h + g", "surface": "x + z", "capped": "x + top"}


@pytest.fixture(scope="module")
def results(make_project):
    project, rng = make_project(), np.random.default_rng(4)
    (x, z, noise), g, h = rng.normal(size=(3, 200)), rng.choice(["a", "b", "c"], 200), rng.choice(["u", "v"], 200)
    sign = np.where(g == "a", 1, -1)
    responses = {
        "slopes": x * sign,
        "cells": sign * np.where(h == "u", 1, -1),
        "surface": x * z,
        "capped": 3 * x * z.clip(None, -0.7),
    }
    columns = {name: mean + noise for name, mean in responses.items()} | {"x": x, "z": z, "g": g, "h": h}
    columns["top"] = z.clip(None, -0.7)
    pd.DataFrame(columns).to_csv(project.folder / "data.csv", index=False)
    models = "".join(f"  {name}: {{formula: {name} ~ {terms}, wls: false}}\n" for name, terms in MODELS.items())
    project.write(f"datasets: {{data: {{path: data.csv}}}}\nmodels:\n{models}").run_here()
    return project.results


@pytest.mark.parametrize("name", MODELS)
def test_a_missing_interaction_is_named_drawn_and_mended(results, name):
    verdict = pd.read_parquet(results / "models.parquet").set_index("model")["verdict"][name]
    assert verdict.startswith("A missing interaction. The effect of")
    with Image.open(results / f"models/{name}/base/linearity/interaction.png") as picture:
        assert picture.width > 800  # a panel for each group
    best = pd.read_parquet(results / f"models/{name}/advice/remedies.parquet").iloc[0]
    assert best["yaml"].endswith(MODELS[name].replace(" + ", ":"))
    assert best["outcome"] == "Tried: it clears the missing interaction. No warning remains."


def test_none_is_drawn_from_the_rounding_of_rows_that_fit_exactly(project):
    columns = {}
    for seed in (3, 7):
        rng = np.random.default_rng(seed)
        x, z = rng.integers(9, size=200), rng.integers(2, size=200)
        columns |= {f"x{seed}": x, f"z{seed}": z, f"y{seed}": 1 + 0.1 * x + 0.3 * z + 50 * (np.arange(200) == 3)}
    pd.DataFrame(columns).to_csv(project.folder / "data.csv", index=False)
    models = "models: {m: {formula: 'y{i} ~ x{i} + z{i}', for_each: {i: [3, 7]}, wls: false}}"
    project.write(f"datasets: {{data: {{path: data.csv}}}}\n{models}").run_here()
    assert len(list(project.results.rglob("partial_residuals.png"))) == 2
    assert not list(project.results.rglob("interaction.png"))
