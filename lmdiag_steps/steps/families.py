"""Each family's `focus` estimates side by side, with p-values adjusted for their number."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import special

from lmdiag_steps.data.arrow import to_floats
from lmdiag_steps.report import cells
from lmdiag_steps.report.sections import Cell, Row, Section, Table
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.multiplicity import benjamini_hochberg, holm
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output, as_table, texts
from lmdiag_steps.study.names import distinct_slugs
from lmdiag_steps.verdicts.phrases import counted, listed

_MOST_LISTED = 300
_FOLDED_FROM = 25
_WORDS = ("family", "model", "member", "response", "term", "meaning", "inference", "status")


def write_families(
    inputs: StudyInputs, out: Output, fitted: Mapping[str, Row], coefficients: pa.Table
) -> list[Section]:
    """`fitted` has the summary of each model that ran, with its `response`."""
    members = defaultdict(list)
    for name, origin in inputs.origins.items():
        if origin.choices and name in inputs.models and inputs.models[name].focus:
            members[origin.block].append(name)
    keys = zip(*(coefficients[column].to_pylist() for column in ("model", "fit", "term")), strict=True)
    places = {(model, term): place for place, (model, fit, term) in enumerate(keys) if fit == "base"}
    stored = {name: to_floats(coefficients[name]) for name in coefficients.column_names if name.startswith("std_error")}
    stored["estimate"] = to_floats(coefficients["estimate"])
    tables, sections = [], []
    for family, file in distinct_slugs(sorted(members)).items():
        rows = [row for name in members[family] for row in _member(inputs, out.folder, name, fitted.get(name))]
        for row in rows:
            place = places.get((row["model"], row["term"]))
            found = {name: np.nan if place is None else values[place] for name, values in stored.items()}
            error = found.get(f"std_error_{row['inference']}", found["std_error"])
            row.update(estimate=found["estimate"], std_error=error, classical=found["std_error"])
        tables.append(_tested(rows))
        listed, alpha = _told_apart(tables[-1].to_pylist()), inputs.models[members[family][0]].thresholds.alpha
        figures = []
        if inputs.models[members[family][0]].figures != "none" and any(row["estimate"] is not None for row in listed):
            from lmdiag_steps.plots.family import family_forest

            out.figure(f"family_{file}", family_forest(family, listed, alpha))
            figures.append(f"family_{file}.png")
        sections.append(_section(family, listed, fitted, alpha, figures))
    out.table("families", pa.concat_tables(tables))
    return sections


def _member(inputs: StudyInputs, results: Path, name: str, summary: Row | None) -> list[dict[str, Any]]:
    """A row for each `focus` coefficient; or one without a term, if the model is broken or they are all aliased."""
    spec, origin = inputs.models[name], inputs.origins[name]
    row: dict[str, Any] = dict.fromkeys((*_WORDS, "n", "df", "df_residual", "is_perfect"))
    row |= {"family": origin.block, "model": name, "member": ", ".join(origin.choices.values())}
    row |= {"inference": spec.inference, "status": "error"}
    if summary is None:
        return [row]
    row |= {column: summary[column] for column in ("response", "n", "df_residual", "status")}
    # Earlier steps have resolved `focus` and counted the clusters, which would take the data to do again.
    influence = results / "models" / name / "base" / "influence"
    columns = pq.read_metadata(influence / "cases.parquet").schema.names
    focus = read_table(results / "models" / name / "robustness" / "focus.parquet").to_pylist()
    df = row["df_residual"]
    if spec.inference == "cluster":
        df = pq.read_metadata(influence / "clusters.parquet").num_rows - 1
    row |= {"df": df, "is_perfect": summary["aic"] is None}
    return [row | one for one in focus if f"dfbeta:{one['term']}" in columns] or [row]


def _tested(rows: Sequence[Row]) -> pa.Table:
    def numbers(name: str) -> Floats:
        return np.array([row[name] or np.nan for row in rows], float)

    estimate, error = np.array([[row["estimate"], row["std_error"]] for row in rows]).T
    testable = np.where([row["is_perfect"] for row in rows], np.nan, 1)
    p = 2 * special.stdtr(numbers("df"), -np.abs(estimate / numbers("std_error") * testable))
    margin = special.stdtrit(numbers("df"), 0.975) * error
    limits = {"conf_low": estimate - margin, "conf_high": estimate + margin}
    scale = numbers("classical") * np.sqrt(numbers("df_residual")) * testable
    unit_free = {"partial_r": estimate} | {name.replace("conf", "partial_r"): v for name, v in limits.items()}
    words = {name: texts(row[name] for row in rows) for name in _WORDS}
    return as_table(
        words
        | {"n": np.ma.masked_equal([row["n"] or 0 for row in rows], 0), "estimate": estimate, "std_error": error}
        | limits
        | {"p_value": p, "p_holm": holm(p), "p_benjamini_hochberg": benjamini_hochberg(p)}
        | {name: values / np.hypot(values, scale) for name, values in unit_free.items()}
    )


def _told_apart(rows: Sequence[Row]) -> list[Row]:
    """A `gloss` gives the meaning where members differ in it, as when one lacks the reference level."""
    meanings = defaultdict(set)
    for row in rows:
        meanings[row["response"], row["term"]].add(row["meaning"])
    return [{**row, "gloss": row["meaning"] if len(meanings[row["response"], row["term"]]) > 1 else ""} for row in rows]


def _section(
    family: str, rows: Sequence[Row], fitted: Mapping[str, Row], alpha: float, figures: Sequence[str]
) -> Section:
    tests = [row for row in rows if row["p_value"] is not None]
    p_values = ("p_value", "p_holm", "p_benjamini_hochberg")
    raw, by_holm, by_share = (sum(row[name] < alpha for row in tests) for name in p_values)
    paragraphs = [
        f"{counted(len(tests), 'test')} of the focus in {counted(len({row['model'] for row in rows}), 'model')}. "
        f"Below {alpha:g}: {raw:,} unadjusted, {by_holm:,} after Holm's adjustment, which guards against "
        f"any false finding, and {by_share:,} after Benjamini and Hochberg's, which limits their share."
    ]
    if untested := list(dict.fromkeys(row["model"] for row in rows if row["p_value"] is None)):
        paragraphs.append(f"No test, and so not counted: {listed(untested)}.")
    note = ""
    if len(rows) > _MOST_LISTED:
        note = f"The {_MOST_LISTED} smallest p-values. families.parquet has all {len(rows):,} rows."
        rows = sorted(tests, key=lambda row: row["p_value"])[:_MOST_LISTED]
    body: list[list[Cell]] = [
        [
            row["model"] if row["status"] == "error" else cells.model_link(row["model"]),
            row["term"] and f"{row['term']} {row['gloss']}".rstrip(),
            *(row[name] for name in ("n", "estimate", "conf_low", "conf_high")),
            *(cells.p_value(row[name]) for name in p_values),
            cells.status(row["status"], fitted.get(row["model"], {}).get("df_residual")),
        ]
        for row in rows
    ]
    columns = ["Model", "Term", "Rows", "Estimate", "95% from", "to", "p", "Holm", "Benjamini-Hochberg", "Checks"]
    table = Table("Focus estimates", columns, body, note, folded=len(body) >= _FOLDED_FROM)
    return Section(f"Family {family}", paragraphs, [table], figures)
