"""Compare models of the same response on the same rows, and test those that are nested in one another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmdiag_steps.report import cells
from lmdiag_steps.report.sections import Cell, Row, Section, Styled, Table
from lmdiag_steps.stats.nesting import nested_pairs
from lmdiag_steps.stats.summary import nested_f
from lmdiag_steps.steps.fingerprint import Fingerprint, read_fingerprint
from lmdiag_steps.steps.inputs import StudyInputs
from lmdiag_steps.steps.output import Columns, Output, texts
from lmdiag_steps.verdicts.phrases import counted, listed, number

_MOST_SETS = 12
_MOST_LISTED = 30

_COMPARED = (
    {"comparison": int, "model": str, "formula": str, "response": str, "n": int, "rank": int}
    | dict.fromkeys(("adj_r_squared", "aic", "aic_above_best", "loo_rmse"), float)
    | {"status": str, "verdict": str}
)


class _Test(NamedTuple):
    comparison: int
    smaller: str
    larger: str
    df: int
    df_residual: int
    sum_of_squares: float
    f_statistic: float
    p_value: float


def write_comparisons(inputs: StudyInputs, out: Output, candidates: Sequence[Row]) -> list[Section]:
    """`candidates` are the summaries, with a `response`, of models that may have a peer."""
    peers = defaultdict(list)
    for row in candidates:
        found = read_fingerprint(out.folder / "models" / row["model"])
        peers[row["dataset"], row["response"], found.sample].append((row, found))
    compared, tests, sections = [], [], []
    sets = [group for group in peers.values() if len(group) > 1]
    for place, group in enumerate(sets, 1):
        rows, nested = _ranked(place, group), _tests(place, group)
        compared += rows
        tests += nested
        if place <= _MOST_SETS:
            robust = any(inputs.models[row["model"]].inference != "classical" for row in rows)
            sections.append(_section(rows, nested, robust))
    if len(sets) > _MOST_SETS:
        more = f"comparisons.parquet has {counted(len(sets) - _MOST_SETS, 'further set')} of comparable models."
        sections.append(Section("Further comparisons", [more]))
    if sets:
        out.table("comparisons", _columns(_COMPARED, [[row[name] for name in _COMPARED] for row in compared]))
        out.table("nested_tests", _columns(_Test.__annotations__, tests))
    return sections


def _ranked(place: int, group: Sequence[tuple[Row, Fingerprint]]) -> list[Row]:
    """By AIC. A perfect fit has none, and comes last."""
    best = min((row["aic"] for row, _ in group if row["aic"] is not None), default=np.nan)
    rows: list[Row] = [
        {
            **row,
            "comparison": place,
            "aic_above_best": None if row["aic"] is None else row["aic"] - best,
            # Without an intercept R measures it about zero, which cannot be compared with the others'.
            "adj_r_squared": None
            if row["sigma"] is None or not found.total > 0
            else 1 - row["sigma"] ** 2 * (row["n"] - 1) / found.total,
        }
        for row, found in group
    ]
    return sorted(rows, key=lambda row: np.inf if row["aic"] is None else round(row["aic"], 6))


def _tests(comparison: int, group: Sequence[tuple[Row, Fingerprint]]) -> list[_Test]:
    rows = [row for row, _ in group]
    tests = []
    for place, within in nested_pairs([found.span for _, found in group], np.array([row["rank"] for row in rows])):
        larger = rows[place]
        rss, df_residual = np.nan if larger["aic"] is None else larger["rss"], larger["df_residual"]
        for smaller in (rows[other] for other in within.tolist()):
            extra, df = max(smaller["rss"] - larger["rss"], 0.0), larger["rank"] - smaller["rank"]
            test = nested_f(extra, df, rss, df_residual)
            tests.append(_Test(comparison, smaller["model"], larger["model"], df, df_residual, extra, *test))
    return tests


def _columns(kinds: dict[str, Any], rows: Sequence[Sequence[Any]]) -> Columns:
    columns = ((name, kind, [row[i] for row in rows]) for i, (name, kind) in enumerate(kinds.items()))
    return {name: texts(values) if kind is str else np.array(values, kind) for name, kind, values in columns}


def _section(rows: Sequence[Row], tests: Sequence[_Test], robust: bool) -> Section:
    first, shown = rows[0], rows[:_MOST_LISTED]
    lead = f"{len(rows):,} models share their response, their weights and their {first['n']:,} rows."
    if first["aic"] is not None:
        close = [row["model"] for row in rows[1:] if row["aic"] is not None and row["aic_above_best"] < 2]
        lead += f" {first['model']} has the lowest AIC"
        lead += f"; within 2 of it, and so about as good: {listed(close, 5)}." if close else "."
    body: list[list[Cell]] = [
        [
            cells.model_link(row["model"])._replace(detail=row["formula"]),
            *(row[name] for name in ("rank", "adj_r_squared")),
            *(Styled(_tenths(row[name]), "number") for name in ("aic", "aic_above_best")),
            Styled(number(row["loo_rmse"], 4), "number"),
            cells.status(row["status"], row["n"] - row["rank"]),
        ]
        for row in shown
    ]
    columns = ["Model", "Coefficients", "Adjusted R²", "AIC", "Above the best", "Leave-one-out RMSE", "Checks"]
    note = f"The best {len(shown)} of {len(rows):,}; comparisons.parquet has all." if len(rows) > len(shown) else ""
    tables = [Table("Fit", columns, body, note)]
    names = {row["model"] for row in shown}
    if told := sorted((test for test in tests if test.larger in names), key=lambda test: test.df)[:_MOST_LISTED]:
        note = "A small p says that the larger model fits better."
        if robust:
            note += " These are classical tests: they do not use the models' robust errors."
        if len(tests) > len(told):
            note += f" nested_tests.parquet has all {len(tests):,}."
        body = [
            [test.smaller, test.larger, test.f_statistic, test.df, test.df_residual, cells.p_value(test.p_value)]
            for test in told
        ]
        tables.append(Table("Nested models", ["Smaller", "Larger", "F", "df", "Residual df", "p"], body, note))
    return Section(f"Models of {first['response']} in {first['dataset']}", [lead], tables)


def _tenths(value: float | None) -> str:
    return number(None) if value is None else f"{value:,.1f}".replace("-", "−")
