"""Values such as 99 or -999, which files use for "missing" or "refused"."""

import re
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.blocks import Floats

_CODE = re.compile(r"-?(9+[78]?|77+|88+)|-[1-9](00+)?")
_FOLLOWER = re.compile("[78]|9+[56]")  # as in 7 for "refused" beside 9 for "unknown"
_MOST_CODES = 3


class Codes(NamedTuple):
    values: list[int]
    rows: int
    first_row: int
    others: tuple[float, float]
    """The range of the other values."""
    gap: float
    """Between those and the codes, in widths of that range."""


def likely_codes(values: Floats) -> Codes | None:
    """The code-like values at one end of a column that stand furthest apart, if more than one row has them."""
    found = [codes for end in (np.max, np.min) if _is(_CODE, end(values)) for codes in _peeled(values, end is np.max)]
    return max((codes for codes in found if codes.rows > 1), key=lambda codes: codes.gap, default=None)


def _is(pattern: re.Pattern[str], value: float) -> bool:
    return bool(pattern.fullmatch(f"{value:.15g}"))


def _peeled(values: Floats, is_top: bool) -> list[Codes]:
    distinct, first_rows, counts = (
        a[:: -1 if is_top else 1] for a in np.unique(values, return_index=True, return_counts=True)
    )
    found = []
    # With two other values, the column may as well be three levels.
    for taken in range(1, min(_MOST_CODES, len(distinct) - 3) + 1):
        code, near, far = distinct[taken - 1], distinct[taken], distinct[-1]
        if not (_is(_CODE, code) or _is(_FOLLOWER, code)):
            break
        codes, others = sorted(map(int, distinct[:taken])), (min(near, far), max(near, far))
        found.append(
            Codes(codes, int(counts[:taken].sum()), int(first_rows[0]), others, abs((code - near) / (near - far)))
        )
    return found
