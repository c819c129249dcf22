import numpy as np
import pandas as pd
import pytest
from PIL import Image

MODELS = {"slopes": "x + g", "cells": "h + g", "surface": "x + z"}


@pytest.fixture(scope="module")
def results(make_project):
    project, rng = make_project(), np.random.default_rng(4)
    (x, z, noise), g, h = rng.normal(size=(3, 200)), rng.choice(["a", "b", "c"], 200), rng.choice(["u", "v"], 200)
    sign = np.where(g == "a", 1, -1)
    responses = {"slopes": x * sign, "cells": sign * np.where(h == "u", 1, -1), "surface": x * z}
    columns = {name: mean + noise for name, mean in responses.items()} | {"x": x, "z": z, "g": g, "h": h}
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
