"""A family's forest plot. Estimates in different units never share an axis."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmdiag_steps.plots import style
from lmdiag_steps.plots.forest import Forest, Look, forest

_Row = Mapping[str, Any]
_MOST_PANELS = 24
_MOST_TERMS = 3
_MOST_ROWS = 120


def family_forest(family: str, rows: Sequence[_Row], alpha: float) -> bytes:
    """`rows` are those of the `families` table, with a `gloss` for a term whose meaning differs among them."""
    rows = [row for row in rows if row["term"] is not None]
    by_scale, by_term = defaultdict(list), defaultdict(list)
    for row in rows:
        by_scale[f"{row['response']} ~ {row['term']}", row["gloss"]].append(row)
        by_term[f"{row['term']} {row['gloss']}".rstrip()].append(row)
    if len(by_scale) <= min(_MOST_PANELS, len(rows) / 2):
        hint = "Each panel has its own units. Intervals are 95%, and not adjusted for their number."
        columns, label = ("estimate", "conf_low", "conf_high"), "Estimate and 95% interval"
        forests = [
            _panel(title, some, columns, f"Estimate {gloss}" if gloss else label, alpha)
            for (title, gloss), some in by_scale.items()
        ]
    else:
        hint = "Units may differ, so each estimate and its 95% interval is put on the scale of a correlation."
        columns, label = ("partial_r", "partial_r_low", "partial_r_high"), "Partial correlation"
        groups = by_term if len(by_term) <= min(_MOST_TERMS, len(rows) / 2) else {"": rows}
        forests = [_panel(title, some, columns, label, alpha) for title, some in groups.items()]
    return forest(f"Family {family}", hint, forests)


def _panel(title: str, rows: Sequence[_Row], columns: Sequence[str], label: str, alpha: float) -> Forest:
    names_terms = not title
    if len(rows) > _MOST_ROWS:
        title = f"{title or 'All'}: {_MOST_ROWS} smallest p of {len(rows):,}"
        rows = sorted(rows, key=lambda row: 1 if row["p_value"] is None else row["p_value"])[:_MOST_ROWS]
    choices = [row["member"].split(", ") for row in rows]
    # What all of a panel's members share, such as their outcome, is in its title.
    shared = {part for part in set.intersection(*map(set, choices)) if part in title}
    names = [
        (", ".join(part for part in parts if part not in shared) or row["member"]) + f": {row['term']}" * names_terms
        for row, parts in zip(rows, choices, strict=True)
    ]
    estimate, low, high = (np.array([row[column] for row in rows], float) for column in columns)
    return Forest(title, names, estimate, low, high, [_look(row, alpha) for row in rows], label=label)


def _look(row: _Row, alpha: float) -> Look:
    if row["p_value"] is not None and row["p_holm"] < alpha:
        return Look(f"p < {alpha:g} after Holm's adjustment", style.VERMILION, "diamond")
    if row["p_value"] is not None and row["p_benjamini_hochberg"] < alpha:
        return Look(f"p < {alpha:g} after Benjamini and Hochberg's only", style.BLUE, "square")
    return Look("not significant after adjustment", style.MUTED)
