"""What a hypothesis test gives."""

from math import nan
from typing import NamedTuple, SupportsFloat

from scipy.special import chdtrc, fdtrc


class Outcome(NamedTuple):
    statistic: float
    df: float = nan
    """Of an F test, the numerator's."""
    p_value: float = nan


def chi_squared(statistic: SupportsFloat, df: int) -> Outcome:
    return Outcome(float(statistic), df, float(chdtrc(df, statistic)))


def f_test(explained: float, df: int, remaining: float, df_remaining: int) -> Outcome:
    statistic = float(explained / df / (remaining / df_remaining)) if remaining > 0 else float("inf")
    return Outcome(statistic, df, float(fdtrc(df, df_remaining, statistic)))
