"""A baseline: all that `lmdiag diff` compares, small enough to commit.

It holds statuses, estimates and counts. Messages stay out, since they quote ids and values of the data.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict

from lmdiag_steps.data.arrow import to_floats
from lmdiag_steps.errors import Mistake
from lmdiag_steps.grid.summary import alike, first_of_its_kind, lacks_error
from lmdiag_steps.results.cases import KINDS, read_cases
from lmdiag_steps.results.files import replacing
from lmdiag_steps.results.manifest import read_manifest, require_known_format
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.results.verify import damaged_files
from lmdiag_steps.stats.blocks import Floats

FORMAT = 2
"""Of a baseline. Format 1 had one record for a grid's term, whatever its scales."""
UNKNOWN_SCALE = "not recorded"

_KIND = "lmdiag baseline"
# Their statistics are measures of the most extreme row, and so row-level.
_ABOUT_ONE_CASE = ("outliers", "leverage", "influence")

# Fewer digits keep a committed file quiet. An estimate may be millions of standard errors, so it keeps more.
Number = Annotated[float, AfterValidator(lambda value: float(f"{value:.8g}"))] | None
Estimate = Annotated[float, AfterValidator(lambda value: float(f"{value:.12g}"))] | None


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings")


class Coefficient(_Record):
    estimate: Estimate = None
    std_error: Number = None
    """The one that the model's `inference` names."""


class Finding(_Record):
    status: str
    statistic: Number = None
    p_value: Number = None


class Fit(_Record):
    sigma: Number = None
    r_squared: Estimate = None
    coefficients: dict[str, Coefficient] = {}
    checks: dict[str, Finding] = {}


class CaseCount(_Record):
    count: int
    digest: str


class Model(_Record):
    formula: str | None = None
    status: str
    cases: dict[str, CaseCount] = {}
    fits: dict[str, Fit] = {}


class Spread(_Record):
    """A grid's estimates of one term on one scale."""

    counts: dict[str, int]
    estimates: dict[str, Estimate] = {}
    median_std_error: Number = None
    repeats: int = 0
    """Rows that are in the counts, but that the medians and the mean take only once."""


class Grid(_Record):
    status: Literal["ran", "error"]
    terms: dict[str, dict[str, Spread]] = {}
    """By term, then by scale."""


class Baseline(_Record):
    kind: Literal["lmdiag baseline"]
    format: int
    data: dict[str, str | None]
    models: dict[str, Model]
    sensitivity: dict[str, Grid]


def open_baseline(path: Path) -> Baseline:
    """From a results folder, or from a file that `write_baseline` wrote."""
    if path.is_dir():
        return _of_results(path)
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        content = json.loads(path.read_bytes())
        require_known_format(content["format"], path, FORMAT)
        return Baseline.model_validate(_from_format_1(content) if content["format"] == 1 else content)
    raise Mistake(
        f"{path} is not a baseline, or is damaged. Write one with `lmdiag baseline`, or name a results folder."
    )


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    for grid in content["sensitivity"].values():
        grid["terms"] = {term: {UNKNOWN_SCALE: spread} for term, spread in grid.get("terms", {}).items()}
    return content | {"format": FORMAT}


def write_baseline(results: Path, out: Path) -> Baseline:
    if out.exists():
        with out.open("rb") as file:
            if (start := file.read(200)) and _KIND.encode() not in start:
                raise Mistake(f"{out} is there already, and is not a baseline. Choose another name.")
    if damaged := damaged_files(results, read_manifest(results)):
        raise Mistake(f"{results} is not whole: {damaged[0]}. Run the study again.")
    baseline = _of_results(results)
    content = json.loads(baseline.model_dump_json(exclude_defaults=True))
    with replacing(out) as part:
        part.write_bytes(f"{_one_record_a_line(content)}\n".encode())
    return baseline


def _one_record_a_line(value: Any, margin: str = "") -> str:
    if not isinstance(value, dict) or not any(isinstance(inner, dict) for inner in value.values()):
        return json.dumps(value, ensure_ascii=False)
    lines = (f"{margin} {_one_record_a_line(k)}: {_one_record_a_line(v, margin + ' ')}" for k, v in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"


def _of_results(results: Path) -> Baseline:
    manifest = read_manifest(results)
    try:
        models = _models(results, manifest.study["models"])
        grids = {}
        for name in manifest.study["sensitivity"]:
            table = f"sensitivity/{name}/specifications.parquet"
            grids[name] = _grid(results / table) if table in manifest.artifacts else Grid(status="error")
    except (KeyError, ValueError):
        raise Mistake(f"The tables of {results} do not belong together. Run the study again.") from None
    return Baseline(kind="lmdiag baseline", format=FORMAT, data=manifest.data, models=models, sensitivity=grids)


def _models(results: Path, settings: dict[str, Any]) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for row in read_table(results / "models.parquet").to_pylist():
        model = models.setdefault(row["model"], Model(formula=row["formula"], status=row["status"]))
        if row["error"] is None:
            model.fits[row["fit"]] = Fit(sigma=row["sigma"], r_squared=row["r_squared"])
    for row in read_table(results / "coefficients.parquet").to_pylist():
        std_error = row.get(f"std_error_{settings[row['model']]['inference']}", row["std_error"])
        coefficient = Coefficient(estimate=row["estimate"], std_error=std_error)
        _add(models[row["model"]].fits[row["fit"]].coefficients, row["term"], coefficient)
    for row in read_table(results / "checks.parquet").to_pylist():
        numbers = {} if row["step"] in _ABOUT_ONE_CASE else {key: row[key] for key in ("statistic", "p_value")}
        name = row["check"] if row["term"] is None else f"{row['check']}: {row['term']}"
        # A reweighted fit that could not be made has only the check that says so.
        fit = models[row["model"]].fits.setdefault(row["fit"], Fit())
        _add(fit.checks, name, Finding(status=row["status"], **numbers))
    for name, model in models.items():
        for kind in KINDS if model.fits else ():
            cases = read_cases(results, name, kind)
            model.cases[kind] = CaseCount(count=len(cases.chosen), digest=cases.digest)
    return models


def _add(records: dict[str, Any], name: str, record: Any) -> None:
    """R's rules can give two coefficients one name."""
    while name in records:
        name += "'"
    records[name] = record


def _grid(path: Path) -> Grid:
    table = read_table(path)
    numbers = np.array([to_floats(table[name]) for name in ("estimate", "std_error", "conf_low", "conf_high")])
    is_first, missing = first_of_its_kind(table), np.isnan(numbers[0])
    bare = lacks_error(table) & ~missing
    grid = Grid(status="ran")
    for among, words in ((~bare, ""), (bare, ", without a standard error")):
        for (term, scale), rows in alike(table, among).items():
            spread = _spread(numbers[:, rows], is_first[rows])
            grid.terms.setdefault(term, {})[(scale or "not fitted") + words] = spread
    return grid


def _spread(numbers: Floats, is_first: np.ndarray) -> Spread:
    estimates, errors, lows, highs = numbers
    counts = {
        "specifications": len(estimates),
        "with an estimate": int((~np.isnan(estimates)).sum()),
        "clearly positive": int((lows > 0).sum()),
        "clearly negative": int((highs < 0).sum()),
    }
    estimates, errors = (values[is_first & ~np.isnan(values)] for values in (estimates, errors))
    measures: dict[str, Any] = {"lowest": np.min, "median": np.median, "mean": np.mean, "highest": np.max}
    return Spread(
        counts=counts,
        estimates={name: float(measure(estimates)) for name, measure in measures.items() if len(estimates)},
        median_std_error=float(np.median(errors)) if len(errors) else None,
        repeats=counts["with an estimate"] - len(estimates),
    )
