"""A baseline: all that `lmdiag diff` compares, small enough to commit.

It holds statuses, estimates and counts. Messages stay out, since they quote ids and values of the data.
"""

import json
import statistics
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from lmdiag_steps.errors import Mistake
from lmdiag_steps.results.cases import KINDS, read_cases
from lmdiag_steps.results.files import replacing
from lmdiag_steps.results.manifest import FORMAT, read_manifest, require_known_format
from lmdiag_steps.results.tables import Row, read_table
from lmdiag_steps.results.verify import damaged_files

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
    """One term's estimates over a grid."""

    counts: dict[str, int]
    estimates: dict[str, Estimate] = {}
    median_std_error: Number = None


class Grid(_Record):
    status: Literal["ran", "error"]
    terms: dict[str, Spread] = {}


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
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        content = json.loads(path.read_bytes())
        require_known_format(content["format"], path)
        return Baseline.model_validate(content)
    raise Mistake(
        f"{path} is not a baseline, or is damaged. Write one with `lmdiag baseline`, or name a results folder."
    )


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
    by_term: dict[str, list[Row]] = defaultdict(list)
    for row in read_table(path, ["term", "estimate", "std_error", "conf_low", "conf_high"]).to_pylist():
        by_term[row["term"] or ""].append(row)
    return Grid(status="ran", terms={term: _spread(rows) for term, rows in by_term.items()})


def _spread(rows: list[Row]) -> Spread:
    estimates, errors = ([row[key] for row in rows if row[key] is not None] for key in ("estimate", "std_error"))
    counts = {
        "specifications": len(rows),
        "with an estimate": len(estimates),
        "clearly positive": sum((row["conf_low"] or 0) > 0 for row in rows),
        "clearly negative": sum((row["conf_high"] or 0) < 0 for row in rows),
    }
    measures: dict[str, Any] = {"lowest": min, "median": statistics.median, "mean": statistics.fmean, "highest": max}
    return Spread(
        counts=counts,
        estimates={name: measure(estimates) for name, measure in measures.items() if estimates},
        median_std_error=statistics.median(errors) if errors else None,
    )
