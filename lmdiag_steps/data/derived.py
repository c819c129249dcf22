"""Derived columns, whose infinite and undefined entries are judged as they would be in the formula itself.

As R tells NaN from NA, an undefined entry is a missing one with bits of its own. So it stays with its row when a column
is stored, or some of its rows are taken.
"""

from dataclasses import replace

import numpy as np

from lmdiag_steps.data.columns import Column, Definitions, Factor, Numbers
from lmdiag_steps.data.values import Mask, Value
from lmdiag_steps.language.nodes import Node

_UNDEFINED_BITS = np.uint64(0x7FF8_0000_0000_0001)
_UNDEFINED_CODE = -2


def marked(column: Column, undefined: Mask | None, definitions: Definitions) -> Column:
    """The column as a dataset holds it."""
    if column.doubt or column.definitions:
        return column
    if undefined is None:
        is_infinite = isinstance(column, Numbers) and np.isinf(column.values).any()
        return replace(column, definitions=definitions) if is_infinite else column
    if isinstance(column, Factor):
        codes = np.where(undefined, _UNDEFINED_CODE, column.codes)
        return replace(column, codes=codes, definitions=definitions)
    bits = np.where(undefined, _UNDEFINED_BITS, column.values.view(np.uint64))
    return replace(column, values=bits.view(np.float64), definitions=definitions)


def value_of(node: Node, column: Column) -> Value:
    """A dataset's column, as the expression that made it gave it."""
    if not column.definitions:
        return Value(node, column)
    if isinstance(column, Factor):
        undefined = column.codes == _UNDEFINED_CODE
        column = replace(column, codes=np.maximum(column.codes, -1), definitions=None)
    else:
        undefined = column.values.view(np.uint64) == _UNDEFINED_BITS
        column = replace(column, values=np.where(undefined, np.nan, column.values), definitions=None)
    return Value(node, column, undefined=undefined if undefined.any() else None)
