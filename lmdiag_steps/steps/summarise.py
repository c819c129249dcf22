"""Stack every model's tables, and write what speaks of the study as a whole."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from lmdiag_steps.digests import file_digest, library_versions
from lmdiag_steps.errors import Mistake
from lmdiag_steps.report.gate import apply_gate
from lmdiag_steps.report.junit import junit_xml
from lmdiag_steps.report.markdown import summary_markdown
from lmdiag_steps.results.manifest import MANIFEST, Manifest
from lmdiag_steps.results.tables import Row, read_table
from lmdiag_steps.steps import study_report
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output, as_table, texts


def _typed(kind: pa.DataType, names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), kind)


# The columns of a study in which every model is broken, so that a script that reads them still runs.
_COLUMNS = {
    "checks": _typed(pa.string(), "model fit step check term")
    | _typed(pa.float64(), "statistic df p_value effect threshold")
    | _typed(pa.string(), "status message suspect case"),
    "coefficients": _typed(pa.string(), "model fit term")
    | _typed(pa.float64(), "estimate std_error statistic p_value conf_low conf_high")
    | _typed(pa.float64(), "std_error_hc3 std_error_cluster std_error_hac"),
    "summary": _typed(pa.string(), "model fit")
    | _typed(pa.int64(), "n rank df_residual")
    | _typed(pa.float64(), "sigma r_squared adj_r_squared f_statistic f_p_value aic bic rss loo_rmse")
    | _typed(pa.string(), "dataset formula status verdict"),
}


def run(inputs: StudyInputs, out: Output) -> None:
    folders = {name: out.folder / "models" / name for name in inputs.models if name not in inputs.model_errors}
    tables = {
        name: _stack(name, (read_table(folder / f"{name}.parquet") for folder in folders.values()))
        for name in ("checks", "coefficients")
    }
    tables["models"] = _models(inputs, folders)
    for name, table in tables.items():
        out.table(name, table)
    models = _of_base_fits(tables["models"])
    checks = _of_base_fits(tables["checks"].select(["model", "fit", "check", "term", "status", "message"]))
    gate = apply_gate(inputs.gate, models, checks) if inputs.gate else None
    grid_errors = {name: _joined(inputs.grid_errors.get(name)) for name in inputs.grids}
    requirements = inputs.gate.require if inputs.gate else []
    out.text("junit.xml", junit_xml(inputs.name, models, checks, grid_errors, requirements, gate))
    grids = study_report.grid_headlines(inputs, out)
    out.text("summary.md", summary_markdown(inputs.name, models, grid_errors, gate, grids))
    study_report.write(inputs, out, tables, gate)
    artifacts = inputs.artifacts | {name: str(file_digest(path)) for name, path in out.parts.items()}
    # Files are put in place in the order of writing, so a folder that has this one is whole.
    out.text(MANIFEST, Manifest(inputs.resolved, inputs.data_digests, library_versions(), artifacts).text())


def _stack(name: str, tables: Iterable[pa.Table]) -> pa.Table:
    empty = as_table({column: pa.nulls(0, kind) for column, kind in _COLUMNS[name].items()})
    return pa.concat_tables([empty, *tables], promote_options="default").combine_chunks()


def _models(inputs: StudyInputs, folders: dict[str, Path]) -> pa.Table:
    table = _stack(
        "summary",
        (
            read_table(folders[name] / "summary.parquet") if name in folders else _broken(inputs, name)
            for name in sorted({*inputs.models, *inputs.model_errors})
        ),
    )
    names = table["model"].to_pylist()
    families = {name: origin.block for name, origin in inputs.origins.items() if origin.choices}
    table = table.append_column("family", texts(map(families.get, names)))
    return table.append_column("error", texts(_joined(inputs.model_errors.get(name)) for name in names))


def _broken(inputs: StudyInputs, name: str) -> pa.Table:
    row = {"model": name, "fit": "base", "status": "error", "verdict": _joined(inputs.model_errors[name])}
    if spec := inputs.models.get(name):
        row |= {"dataset": spec.dataset, "formula": spec.formula}
    return as_table({column: texts([value]) for column, value in row.items()})


def _joined(mistakes: list[Mistake] | None) -> str | None:
    return "\n".join(map(str, mistakes)) if mistakes else None


def _of_base_fits(table: pa.Table) -> list[Row]:
    return [row for row in table.to_pylist() if row["fit"] == "base"]
