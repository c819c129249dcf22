"""The tables of a model's page."""

from collections.abc import Mapping, Sequence

from lmdiag_steps.report.cells import p_statement, p_value
from lmdiag_steps.report.methods import standard_errors
from lmdiag_steps.report.model_results import Cases, ModelResults
from lmdiag_steps.report.sections import Cell, Row, Styled, Table
from lmdiag_steps.verdicts.phrases import counted, listed, number

NAMED_ROWS = 6
"""Of a set whose removal changes a conclusion."""
_COEFFICIENTS = 30
_SCENARIO_TERMS = 12
STORED_ROWS = 60

FIT_TABLES = {
    "anova": ("Analysis of variance (type II)", "Each term is tested after the others, with classical errors."),
    "correlations": ("Correlations of the coefficients", "From the classical covariance."),
    "variance_model": ("The variance model", "The regression of the log squared residuals."),
}
"""The titles and notes of those that are shown as they are stored."""

_HEADINGS = {
    "df": "df",
    "n": "Rows",
    "p_value": "p",
    "f_statistic": "F",
    "gvif": "GVIF",
    "gvif_adjusted": "Adjusted GVIF",
    "q1": "First quartile",
    "q3": "Third quartile",
    "cooks_d": "Cook's D",
    "partial_r2": "Partial R²",
    "robustness_value_alpha": "The same, for significance",
    "r2_with_focus": "R² with the term",
    "r2_with_response": "R² with the response",
    "adjusted_std_error": "Its std. error",
    "adjusted_p_value": "Its p",
}
_SCENARIOS = {
    "as_fitted": "Classical errors",
    "hc3": "HC3 errors",
    "cluster": "Clustered errors",
    "hac": "Newey-West errors",
    "wls": "Reweighted (WLS)",
    "without_outliers": "Without outliers",
    "without_group": "Without the outlying group",
    "without_most_influential": "Without the most influential",
}


def stored_tables(model: ModelResults, folder: str, shown: Mapping[str, tuple[str, str]]) -> list[Table]:
    return [
        as_stored(title, rows, note)
        for name, (title, note) in shown.items()
        if (rows := model.rows(f"{folder}/{name}"))
    ]


def as_stored(title: str, rows: Sequence[Row], note: str = "") -> Table:
    def cell(column: str, value: Cell) -> Cell:
        if column.startswith(("correlation:", "proportion:")) and isinstance(value, float):
            return Styled(f"{value:z.2f}".replace("-", "−"), "number strong" if 0.5 <= abs(value) < 1 else "number")
        if column in ("cluster", "id", "row") and value is not None:
            return f"{value:.16g}" if isinstance(value, float) else str(value)
        return p_value(value) if column.endswith("p_value") and isinstance(value, float) else value

    headings = [_heading(name) for name in rows[0]]
    body = [[cell(*entry) for entry in row.items()] for row in rows[:STORED_ROWS]]
    cut = f" Only the first {len(body)} rows are shown." if len(rows) > len(body) else ""
    return Table(title, headings, body, (note + cut).strip(), folded=True)


def _heading(column: str) -> str:
    kind, _, term = column.partition(":")
    return f"DFBETA of {term}" if kind == "dfbeta" else term or _HEADINGS.get(kind, kind.replace("_", " ").capitalize())


def fit_tables(model: ModelResults, fit: str) -> list[Table]:
    """The coefficients, the measures of fit, and the fit's other tables."""
    if fit == "base":
        rows, note = model.estimates, f"Tests and intervals use {standard_errors(model.spec, model.sample)}."
    else:
        rows, note = model.rows("wls/fit/coefficients"), "These classical errors treat the estimated weights as known."
    focus = set(model.focus)
    note += " The focus is in bold." * bool(focus)
    if len(rows) > _COEFFICIENTS:
        rows = sorted(rows, key=lambda row: row["term"] not in focus)
    lines = [_coefficient(row, row["term"] in focus) for row in rows]
    headings = ["Term", "Estimate", "Std. error", "95% interval", "t", "p"]
    tables = [Table("", headings, lines[:_COEFFICIENTS], note)]
    if rest := lines[_COEFFICIENTS:]:
        tables.append(Table(counted(len(rest), "more coefficient"), headings, rest, folded=True))
    return [*tables, _measures(model.rows(f"{fit}/fit/summary")[0]), *stored_tables(model, f"{fit}/fit", FIT_TABLES)]


def _coefficient(row: Row, is_focus: bool) -> list[Cell]:
    bold = " strong" * is_focus
    interval = "–" if row["conf_low"] is None else f"{number(row['conf_low'])} to {number(row['conf_high'])}"
    return [
        Styled(row["term"], bold.strip()),
        Styled("aliased" if row["estimate"] is None else number(row["estimate"], 4), f"number{bold}"),
        row["std_error"],
        Styled(interval, "number range"),
        row["statistic"],
        p_value(row["p_value"]),
    ]


def _measures(summary: Row) -> Table:
    measures: dict[str, Cell] = {
        "Residual SD": summary["sigma"],
        "Residual df": summary["df_residual"],
        "R²": summary["r_squared"],
        "Adjusted R²": summary["adj_r_squared"],
        "F": summary["f_statistic"],
        "p": p_value(summary["f_p_value"]),
        "AIC": Styled(number(summary["aic"], 5), "number"),
        "BIC": Styled(number(summary["bic"], 5), "number"),
        "Leave-one-out RMSE": summary["loo_rmse"],
    }
    return Table("Measures of fit", list(measures), [list(measures.values())], "The F test is classical.", folded=True)


def scenarios_table(model: ModelResults) -> Table:
    rows = model.rows("robustness/scenarios")
    found = {(row["term"], row["scenario"]): row for row in rows}
    sizes = {row["scenario"]: row["n"] for row in rows}
    terms = sorted(dict.fromkeys(row["term"] for row in rows), key=lambda t: (t not in model.focus, t == "(Intercept)"))

    def cell(row: Row | None) -> Cell:
        if row is None or row["estimate"] is None:
            return None
        return Styled(number(row["estimate"]), "number", detail=p_statement(row["p_value"]))

    body: list[list[Cell]] = [[t, *(cell(found.get((t, name))) for name in sizes)] for t in terms[:_SCENARIO_TERMS]]
    cautioned: dict[str, list[str]] = {}
    for name, caution in {row["scenario"]: row["caution"] for row in rows if row["caution"]}.items():
        cautioned.setdefault(caution, []).append(f"“{_SCENARIOS.get(name, name)}”")
    note = " ".join(f"{listed(names)}: {caution}" for caution, names in cautioned.items())
    if len(terms) > _SCENARIO_TERMS:
        note += f" robustness/scenarios.parquet has all {len(terms):,} coefficients."
    headings = ["Term", *(_SCENARIOS.get(name, name) for name in sizes)]
    return Table("The estimates in numbers", headings, [*body, ["Rows", *sizes.values()]], note, bool(model.figures))


def fragility_table(model: ModelResults) -> Table:
    def cases(rows: Sequence[int]) -> str:
        return listed([model.case_names.get(row, "") for row in rows], NAMED_ROWS)

    body: list[list[Cell]] = [
        [row["term"], row["goal"], row["n_removed"], cases(row["rows"]), row["estimate"], p_value(row["p_value"])]
        for row in model.rows("robustness/fragility")[:STORED_ROWS]
        if row["n_removed"]
    ]
    return Table("", ["Term", "To change its", "Rows removed", "Which", "Estimate then", "p then"], body, stacks=True)


def cases_table(cases: Cases) -> Table:
    body: list[list[Cell]] = [
        [
            Styled(case.name, "strong", detail=f"row {case.row:,}" if cases.id else ""),
            *(Styled(value, "number") for value in case.values),
            *(Styled(number(m.value), "number" + " marked" * m.beyond, detail=m.about) for m in case.measures.values()),
        ]
        for case in cases.shown
    ]
    which = f"The {len(body)} most extreme of {cases.flagged:,} flagged rows. " * (cases.flagged > len(body))
    note = f"{which}Largest Cook's distance first. A value in bold on a tint is past its cut-off."
    return Table("", [cases.id or "Row", *cases.columns, *(cases.shown[0].measures if body else ())], body, note)
