"""The rows that any measure of influence or leverage flags, as in R's `summary(influence.measures())`."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.columns import Column, Factor
from lmdiag_steps.data.values import take
from lmdiag_steps.stats import influence
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.steps.context import Context
from lmdiag_steps.steps.output import Columns, Output, texts
from lmdiag_steps.verdicts.flags import influence_flags, influence_limits, leverage_flags

_BLOCK_VALUES = 1 << 20
_MEASURES = ("dfbetas", "dffits", "covratio", "cooks_d", "leverage")


def write(context: Context, out: Output, measures: Mapping[str, Floats]) -> None:
    """`measures` has `cooks_d`, `dffits` and `covratio` for the fit's rows."""
    out.table_in_blocks("flagged", _blocks(context, measures))


def _blocks(context: Context, measures: Mapping[str, Floats]) -> Iterator[Columns]:
    subject, fit = context.subject, context.fit
    limits, remote = influence_limits(subject), leverage_flags(subject)
    flagged = np.flatnonzero(influence_flags(subject) | remote)
    reasons = texts(
        ", ".join(name for bit, name in enumerate(_MEASURES) if code >> bit & 1) for code in range(1 << len(_MEASURES))
    )
    names, step = texts(subject.names[column] for column in fit.kept), _BLOCK_VALUES // max(fit.k, 1)
    for cases in np.split(flagged, range(step, len(flagged), step)):
        rows = context.design.rows[cases]
        cooks_d, dffits, covratio = (measures[name][cases] for name in ("cooks_d", "dffits", "covratio"))
        scaled, worst, largest = influence.dfbetas(fit, rows=cases), np.zeros(len(cases), np.intp), cooks_d * np.nan
        if fit.k:
            worst = np.abs(scaled).argmax(axis=1)
            largest = scaled[np.arange(len(cases)), worst]
        flags = (
            np.abs(largest) > limits.dfbetas,
            np.abs(dffits) > limits.dffits,
            np.abs(covratio - 1) > limits.covratio,
            cooks_d > limits.cooks_d,
            remote[cases],
        )
        yield context.row_keys(rows) | {
            "flagged_by": reasons.take(to_arrow(np.packbits(flags, axis=0, bitorder="little")[0])),
            "hat": fit.hat[cases],
            "cooks_d": cooks_d,
            "dffits": dffits,
            "covratio": covratio,
            "largest_dfbetas": largest,
            "largest_dfbetas_of": names.take(to_arrow(np.ma.masked_array(worst, np.isnan(largest)))),
        }


def cells_at(column: Column, rows: Ints) -> pa.Array:
    """Text or numbers."""
    chosen = take(column, rows)
    return to_arrow(chosen).dictionary_decode() if isinstance(chosen, Factor) else to_arrow(chosen.values)
