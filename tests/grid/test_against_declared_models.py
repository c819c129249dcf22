"""Every specification must equal the model that a user would declare for it, status included."""

import numpy as np
import pandas as pd
import pytest
import yaml

M = {"formula": "y ~ x + a"}
WEIGHTED = {"formula": "y ~ x + g", "weights": "w", "subset": "a > 0.6"}
CLUSTERED = M | {"cluster": "site", "order_by": "id", "inference": "cluster"}
VARIANCE = M | {"wls": {"formula": "~ z"}, "weights": "w"}
COMPLETE = {"subset": "!is.na(gappy)"}


def plus(model, *additions):
    return [model | {"formula": model["formula"] + added} for added in additions]


# By grid: its model, its block, and the model that each of its specifications stands for.
GRIDS = {
    "covariates": (
        M,
        {"vary": {"covariates": ["twin", ["g", "o"], "x:g"]}},
        plus(
            M, *(f"{twin}{pair}{slopes}" for slopes in ("", "+x:g") for pair in ("", "+g+o") for twin in ("", "+twin"))
        ),
    ),
    "available": (
        M,
        {"rows": "available", "vary": {"covariates": ["gappy", "z"]}},
        plus(M, "", "+gappy", "+z", "+gappy+z"),
    ),
    "common": (M, {"vary": {"covariates": ["gappy", "z"]}}, plus(M | COMPLETE, "", "+gappy", "+z", "+gappy+z")),
    "response": (M, {"vary": {"response": ["y", "log(y)"]}}, [M, {"formula": "log(y) ~ x + a"}]),
    "terms": (
        {"formula": "y ~ x + a * g"},
        {"vary": {"terms": {"a": ["poly(a, 2)", "ns(a, df = 3)", "a + I(a^2)"]}}},
        [{"formula": f"y ~ x + {form} * g"} for form in ("poly(a, 2)", "ns(a, df = 3)", "(a + I(a^2))")],
    ),
    "subset": (
        WEIGHTED,
        {"focus": ["x", "g"], "vary": {"subset": {"all": None, "no_a": "g != 'a'"}, "covariates": ["z", "o"]}},
        [
            model
            for subset in ("a > 0.6", "a > 0.6 & g != 'a'")
            for model in plus(WEIGHTED | {"subset": subset, "focus": ["x", "g"]}, "", "+z", "+o", "+z+o")
        ],
    ),
    "estimator": (
        CLUSTERED,
        {"vary": {"estimator": ["classical", "hc3", "cluster", "hac", "wls"]}},
        [CLUSTERED | {"inference": kind} for kind in ("classical", "hc3", "cluster", "hac")]
        + [CLUSTERED | {"wls": True}],
    ),
    "inherited": (CLUSTERED, {"vary": {"covariates": ["z"]}}, plus(CLUSTERED, "", "+z")),
    "wls": (
        M,
        {"vary": {"estimator": ["wls"], "covariates": ["z", "g"]}},
        plus(M | {"wls": True, "inference": "hc3"}, "", "+z", "+g", "+z+g"),
    ),
    "variance_model": (VARIANCE, {"vary": {"estimator": ["wls"]}}, [VARIANCE | {"inference": "hc3"}]),
    # Without an intercept, the first factor has a column for every level, and a later one has contrasts.
    "no_intercept": (
        {"formula": "y ~ 0 + x + offset(z)"},
        {"vary": {"covariates": ["g", "o"]}},
        plus({"formula": "y ~ 0 + x + offset(z)"}, "", "+g", "+o", "+g+o"),
    ),
    "listed": (
        M,
        {
            "specifications": [
                {"formula": "y ~ x", "estimator": "hc3"},
                {"covariates": ["gappy"], "response": "sqrt(y)", "terms": {"a": "log(a)"}, "subset": "z > -1"},
            ]
        },
        [
            {"formula": "y ~ x", "inference": "hc3"} | COMPLETE,
            {"formula": "sqrt(y) ~ x + log(a) + gappy", "subset": "z > -1"},
        ],
    ),
}
FLAGS = {"outliers": "outliers", "high_leverage": "leverage", "influential": "influence"}


def simulated(n=150):
    rng = np.random.default_rng(3)
    x, z = rng.normal(size=(2, n))
    a, g = rng.uniform(0.5, 4, n), rng.choice(list("abc"), n)
    y = 20 + x + 0.8 * (a - 2) ** 2 + 0.5 * z + (g == "b") + rng.normal(size=n) * np.exp(0.4 * x)
    gappy = np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n))
    more = {"o": rng.choice(["low", "mid", "high"], n), "w": rng.uniform(1, 3, n), "site": rng.integers(30, size=n)}
    return pd.DataFrame({"id": np.arange(n), "y": y, "x": x, "z": z, "a": a, "g": g, "gappy": gappy, **more})


def run(project, models, grids):
    dataset = {"path": "data.csv", "ordered": {"o": ["low", "mid", "high"]}, "derive": {"twin": "2 * a"}}
    study = {"figures": "none", "datasets": {"d": dataset}, "defaults": {"wls": False, "focus": "x"}}
    project.write(yaml.safe_dump(study | {"models": models, "sensitivity": grids})).run_here()
    assert project.mistakes == []


def name_of(model, models):
    """Equal models are declared once."""
    name = next((name for name, other in models.items() if other == model), f"m{len(models)}")
    models[name] = model
    return name


@pytest.fixture(scope="module")
def study(make_project):
    project, models, grids, expected = make_project(), {}, {}, {}
    simulated().to_csv(project.folder / "data.csv", index=False)
    # The rows to exclude are known only after the models that flag them have run.
    flagging = [name_of(model, models) for model in plus(M | {"subset": "!is.na(gappy) & z > -1.5"}, "", "+gappy")]
    run(project, models, {})
    without = []
    for name in flagging:
        for step in FLAGS.values():
            cases = pd.read_parquet(project.results / f"models/{name}/base/{step}/cases.parquet")
            flagged = cases.loc[cases["flagged"].fillna(False).astype(bool), "row"] - 1
            assert len(flagged)
            subset = f"{models[name]['subset']} & !(id %in% c({', '.join(map(str, flagged))}))"
            without.append(models[name] | {"subset": subset})
    vary = {"exclude": list(FLAGS), "covariates": ["gappy"], "subset": {"most": "z > -1.5"}}
    for key, (model, block, equals) in (GRIDS | {"exclude": (M, {"vary": vary}, without)}).items():
        grids[key] = {"model": name_of(model, models)} | block
        expected[key] = [name_of(equal, models) for equal in equals]
    run(project, models, grids)
    return project.results, models, expected


@pytest.mark.parametrize("grid", [*GRIDS, "exclude"])
def test_specifications_equal_declared_models(study, grid):
    results, models, expected = study
    table = pd.read_parquet(results / f"sensitivity/{grid}/specifications.parquet")
    checks, fits = (pd.read_parquet(results / f"{name}.parquet") for name in ("checks", "models"))
    assert table["specification"].unique().tolist() == list(range(1, len(expected[grid]) + 1))
    for (_, rows), name in zip(table.groupby("specification"), expected[grid], strict=True):
        fit, row = "wls" if models[name].get("wls") else "base", rows.iloc[0]
        folder, errors = results / "models" / name / fit, models[name].get("inference", "classical")
        declared = pd.read_parquet(folder / "fit/coefficients.parquet").set_index("term")
        wanted = [term for term in declared.index if term == "x" or (term[0] == "g" and grid == "subset")]
        assert rows["term"].tolist() == wanted
        pairs = {"estimate": "estimate", "std_error": f"std_error_{errors}"}
        if errors == "classical":
            pairs = {column: column for column in (*pairs, "p_value", "conf_low", "conf_high")}
        np.testing.assert_allclose(rows[list(pairs)], declared.loc[wanted, list(pairs.values())], rtol=1e-9)

        summary = fits[(fits["model"] == name) & (fits["fit"] == fit)].iloc[0]
        assert (row["n"], row["status"]) == (summary["n"], summary["status"])
        p_values = checks[(checks["model"] == name) & (checks["fit"] == fit)].set_index("check")["p_value"]
        cooks = pd.read_parquet(folder / "influence/cases.parquet")["cooks_d"].max()
        vif = pd.read_parquet(folder / "vif/terms.parquet")["gvif_adjusted"].max() ** 2
        np.testing.assert_allclose(
            row[["breusch_pagan_p", "reset_p", "max_cooks_d", "max_vif"]].astype(float),
            [p_values["breusch_pagan"], p_values["reset"], cooks, vif],
            rtol=1e-7,
        )


def test_the_comparison_meets_sound_and_unsound_specifications(study):
    statuses = pd.concat(map(pd.read_parquet, study[0].glob("sensitivity/*/specifications.parquet")))["status"]
    assert "pass" in set(statuses) and {"warn", "fail"} & set(statuses)
