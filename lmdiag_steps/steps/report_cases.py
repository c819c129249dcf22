"""The most extreme flagged rows, with their values and measures, read without loading a whole table."""

from collections.abc import Sequence
from math import isnan

import numpy as np
import pyarrow.parquet as pq

from lmdiag_steps.data.arrow import to_floats, to_numpy
from lmdiag_steps.data.columns import Column, Factor
from lmdiag_steps.data.values import date_texts
from lmdiag_steps.report.model_results import Case, Cases, Measure
from lmdiag_steps.report.sections import Row
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.sampling import largest
from lmdiag_steps.steps.context import Context
from lmdiag_steps.verdicts.flags import Flags, influence_limits_for
from lmdiag_steps.verdicts.phrases import number

_CASES = 24
_OF_EACH_KIND = 5
_COLUMNS = 6


def worth_a_look(context: Context, summary: Row) -> Cases:
    """Those with the largest Cook's distances, and also the worst few outliers and rows of high leverage."""
    outlying = to_numpy(context.read("base/outliers/cases", ["flagged"]).column(0), np.bool_)
    studentized = to_floats(context.read("base/residuals/cases", ["studentized"]).column(0))
    hat, remote = _with_flags(context, "leverage", "hat")
    cook, influential = _with_flags(context, "influence", "cooks_d")
    any_flag = outlying | remote | influential
    cook = np.where(hat == 1, np.inf, np.nan_to_num(cook))
    extreme = [
        *largest(np.where(outlying, np.abs(studentized), np.nan), _OF_EACH_KIND),
        *largest(np.where(remote, hat, np.nan), _OF_EACH_KIND),
        *largest(np.where(any_flag, cook, np.nan), _CASES),
    ]
    rows = np.array(sorted(list(dict.fromkeys(extreme))[:_CASES], key=lambda row: (-cook[row], row)), np.intp)
    if not len(rows):
        return Cases(None, (), (), 0)

    design, dataset = context.design, context.dataset
    focus = [source for term in design.find_terms(context.spec.focus) for source in term.sources]
    columns = [name for name in dict.fromkeys([*design.sources[:1], *focus, *design.sources]) if name != dataset.id]
    values = [_as_text(dataset.column(name), rows) for name in columns[:_COLUMNS]]
    scaled = [f"dfbetas:{name}" for name in design.names]
    measured = _influence_at(context, ["cooks_d", "dffits", "covratio", *scaled], rows)
    limits = influence_limits_for(context.spec.thresholds, summary["n"], summary["rank"])
    shown = []
    for i, row in enumerate(rows.tolist()):
        cooks_d, dffits, covratio = measured[i, :3].tolist()
        most = int(np.argmax(np.nan_to_num(np.abs(measured[i, 3:]))))
        dfbetas = float(measured[i, 3 + most])
        measures = {
            "Studentized": Measure(float(studentized[row]), bool(outlying[row])),
            "Leverage": Measure(float(hat[row]), bool(remote[row])),
            "Cook's\N{NO-BREAK SPACE}D": Measure(cooks_d, cooks_d > limits.cooks_d),
            "DFFITS": Measure(dffits, abs(dffits) > limits.dffits),
            "COVRATIO": Measure(covratio, abs(covratio - 1) > limits.covratio),
            "Largest DFBETAS": Measure(
                dfbetas, abs(dfbetas) > limits.dfbetas, "" if isnan(dfbetas) else design.names[most]
            ),
        }
        shown.append(Case(row + 1, context.row_name(row), [column[i] for column in values], measures))
    return Cases(dataset.id, columns[:_COLUMNS], shown, int(any_flag.sum()))


def _with_flags(context: Context, step: str, column: str) -> tuple[Floats, Flags]:
    table = context.read(f"base/{step}/cases", [column, "flagged"])
    return to_floats(table[column]), to_numpy(table["flagged"], np.bool_)


def _influence_at(context: Context, columns: Sequence[str], rows: Ints) -> Floats:
    """From only the blocks that hold the rows."""
    found = np.full((len(rows), len(columns)), np.nan)
    with pq.ParquetFile(str(context.inputs.folder / "base/influence/cases.parquet")) as file:
        start = 0
        for group in range(file.num_row_groups):
            stop = start + file.metadata.row_group(group).num_rows
            if (inside := (rows >= start) & (rows < stop)).any():
                block = file.read_row_group(group, list(dict.fromkeys(columns)), use_threads=False)
                found[inside] = np.transpose([to_floats(block[name])[rows[inside] - start] for name in columns])
            start = stop
    return found


def _as_text(column: Column, rows: Ints) -> list[str]:
    if isinstance(column, Factor):
        return [column.levels[code] if code >= 0 else number(None) for code in column.codes[rows].tolist()]
    values = column.values[rows].tolist()
    if column.is_date:
        return [
            number(None) if isnan(day) else text
            for day, text in zip(values, date_texts(column.values[rows]), strict=True)
        ]
    # As typed, so that an error of entry can be found in the file.
    return [number(None) if isnan(value) else f"{value:.{15 if value.is_integer() else 6}g}" for value in values]
