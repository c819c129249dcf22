"""What the study's page says of several models at once: families, and models of the same data."""

import pyarrow as pa

from lmdiag_steps.language.formula import parse_formula
from lmdiag_steps.language.nodes import deparse
from lmdiag_steps.report.sections import Row, Section
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Output


def write(inputs: StudyInputs, out: Output, tables: dict[str, pa.Table]) -> list[Section]:
    """`tables` are the stacked `checks`, `coefficients` and `models`."""
    if len(inputs.models) < 2:
        return []
    fitted = {
        row["model"]: row | {"response": _response(row["formula"])}
        for row in tables["models"].to_pylist()
        if row["fit"] == "base" and row["status"] != "error"
    }
    sections = []
    # Both are imported only where there is something to say, since this runs alone at the end of every study.
    if any(origin.choices and inputs.models[name].focus for name, origin in inputs.origins.items() if name in fitted):
        from lmdiag_steps.steps.families import write_families

        sections += write_families(inputs, out, fitted, tables["coefficients"])
    alike: dict[tuple[str, str, int], list[Row]] = {}
    for row in fitted.values():
        alike.setdefault((row["dataset"], row["response"], row["n"]), []).append(row)
    if candidates := [row for rows in alike.values() if len(rows) > 1 for row in rows]:
        from lmdiag_steps.steps.comparisons import write_comparisons

        sections += write_comparisons(inputs, out, candidates)
    return sections


def _response(formula: str) -> str:
    response = parse_formula(formula).response
    assert response is not None
    return deparse(response)
