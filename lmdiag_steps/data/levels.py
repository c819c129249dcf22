"""The groups that columns split a dataset into."""

import numpy as np

from lmdiag_steps.data.columns import Dataset, Numbers
from lmdiag_steps.data.derived import value_of
from lmdiag_steps.data.expressions import Scope
from lmdiag_steps.data.values import Value, entries, raise_doubt, take
from lmdiag_steps.errors import Mistake, under
from lmdiag_steps.language.nodes import Name

_MOST_GROUPS = 500


def groups_in_use(dataset: Dataset, names: list[str], subset: str | None) -> list[tuple[str, ...]]:
    """The combinations of the columns' levels that some row of the subset has."""
    scope = Scope.of(dataset)
    with under("by"):
        variables = [value_of(Name(name), dataset.column(name)) for name in names]
        columns = [variable.column for variable in variables]
        raise_doubt(*columns)
    used = ~np.any([variable.absent for variable in variables], axis=0)
    if subset:
        with under("subset"):
            used &= scope.single(scope.parse(subset)).truth() == 1
    for variable in variables:
        if (flawed := variable.flawed & used).any():
            raise Mistake(scope.flaw_in_words(variable.node, flawed), ("by",))
    rows = np.flatnonzero(used)
    group = np.zeros(len(rows), np.int64)
    for column in columns:
        values, codes = np.unique(entries(column)[rows], return_inverse=True)
        _, first, group = np.unique(group * len(values) + codes, return_index=True, return_inverse=True)
    if not len(first):
        raise Mistake(f"no row{' of the subset' if subset else ''} has a value of {' and '.join(names)}.", ("by",))
    if len(first) > _MOST_GROUPS:
        raise Mistake(
            f"this makes {len(first):,} groups, and the limit is {_MOST_GROUPS}. Derive wider ones with cut().", ("by",)
        )
    labels = (_labels(Value(Name(name), take(c, rows[first]))) for name, c in zip(names, columns, strict=True))
    return list(dict.fromkeys(zip(*labels, strict=True)))


def _labels(value: Value) -> list[str]:
    if isinstance(value.column, Numbers) and not value.is_date:
        # With every digit, since a member picks its rows with ==.
        return [np.format_float_positional(number + 0.0, trim="-") for number in value.column.values]
    return value.texts()
