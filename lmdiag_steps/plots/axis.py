"""What an axis shows: its label, limits and ticks. Make one for a variable and use it in every panel."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmdiag_steps.plots import style, text
from lmdiag_steps.stats.blocks import Floats, row_blocks
from lmdiag_steps.stats.sampling import finite_range, sorted_sample

_PIN_FROM = 30  # values; with fewer, nothing is crowded
_SQUASHED = 3  # the range, in widths of the central 98%


class Axis:
    """An axis that has room for the finite `values` and for `include`.

    With `pin`, a few far values do not stretch it: points draws them at the edge. `limits` are taken as they are.
    `ticks` maps positions to their text, and `{}` hides them. `whole` keeps ticks at whole numbers, and
    `dates` reads values as days since 1970.
    """

    def __init__(
        self,
        values: ArrayLike = (),
        label: str = "",
        *,
        include: Sequence[float] = (),
        pin: bool = False,
        limits: tuple[float, float] | None = None,
        ticks: dict[float, str] | None = None,
        whole: bool = False,
        dates: bool = False,
    ) -> None:
        self.values: Floats = np.asarray(values, float)
        self.label, self.fixed_ticks, self.whole, self.dates = label, ticks, whole, dates
        self.is_categorical = False
        self._cells: dict[int, NDArray[np.uint16]] = {}
        low, high = limits or finite_range(self.values)
        self.extent = _without_far_values(self.values, low, high) if pin else (low, high)
        """The range of the values that are not pinned; NaN without any."""
        self.has_far_values = self.extent[0] > low or self.extent[1] < high
        ends = [end for end in (*self.extent, *include) if math.isfinite(end)] or [0]
        low, high = min(ends), max(ends)
        if high - low <= 1e-12 * abs(high) + 1e-300:
            padding = abs(high) / 10 if abs(high) > 1e-290 else 1
        else:
            padding = 0 if limits else (high - low) * style.AXIS_PADDING
        self.low, self.high = low - padding, high + padding

    @classmethod
    def categories(cls, names: Sequence[str], label: str = "", values: ArrayLike = ()) -> "Axis":
        """Names at 0, 1, 2 and so on, from the left or from the top."""
        axis = cls(values, label, limits=(-0.6, max(len(names), 1) - 0.4), ticks=dict(enumerate(names)))
        axis.is_categorical = True
        return axis

    @classmethod
    def logarithmic(cls, values: Floats, label: str) -> "Axis":
        """Positions are logs to base 10, and the ticks name the values themselves."""
        axis = cls(np.log10(values), f"{label} (log scale)")
        span, powers = axis.high - axis.low, range(math.floor(axis.low), math.ceil(axis.high) + 1)
        sizes = (1,) if span > 2.5 else (1, 3) if span > 1.5 else (1, 2, 5)
        rounds = [size * 10.0**power for power in powers[:: math.ceil(span / 5)] for size in sizes]
        if span < 1:
            rounds = [value for value in cls(limits=(10**axis.low, 10**axis.high)).ticks(4) if value > 0]
        axis.fixed_ticks = {math.log10(value): text.number(value, 6) for value in rounds}
        return axis

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis values lie: 0 at its low end, 1 at its high end."""
        with np.errstate(over="ignore"):
            return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def cells(self, values: Floats, count: int) -> NDArray[np.uint16]:
        """Which of `count` equal cells each value is in, from 2 up; 0 is NaN, 1 below the axis, `count + 2` above."""
        if values is self.values and count in self._cells:
            return self._cells[count]
        cells, scale = np.empty(len(values), np.uint16), count / (self.high - self.low)
        with np.errstate(over="ignore"):
            for rows in row_blocks(len(values), 2):
                position = values[rows] - (self.low - 2 / scale)
                position *= scale
                position.clip(1, count + 2, out=position)
                position[np.isnan(position)] = 0
                cells[rows] = position
        if values is self.values:
            self._cells[count] = cells
        return cells

    def ticks(self, wanted: float) -> dict[float, str]:
        """Round values, about as many as `wanted`."""
        if self.fixed_ticks is not None:
            return {at: name for at, name in self.fixed_ticks.items() if self.covers(at)}
        if self.dates and 2 < self.high - self.low < 1e6:
            return self._date_ticks(wanted)
        rough = max((self.high - self.low) / max(wanted, 2.5), 1 if self.whole else 0)
        power = math.floor(math.log10(rough))
        for size in (10, 5, 2, 1):
            step = size * 10.0**power
            places = [i * step for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
            if step < 1.6 * rough and len(places) > 1:
                break
        largest = max(abs(self.low), abs(self.high))
        decimals = -math.floor(math.log10(step) + 1e-9)
        if 1e-4 <= largest < 1e7:
            return {at: f"{at:.{max(decimals, 0)}f}".replace("-", "−") for at in places}
        return {at: text.number(at, max(math.floor(math.log10(largest)) + decimals + 1, 1)) for at in places}

    def _date_ticks(self, wanted: float) -> dict[float, str]:
        apart = (self.high - self.low) / wanted
        unit, days = ("Y", 365) if apart > 200 else ("M", 30) if apart > 20 else ("D", 1)
        first, last = np.array([self.low, self.high]).astype(int).astype("M8[D]").astype(f"M8[{unit}]")
        step = next((size for size in (1, 2, 3, 6) if size * days > 0.8 * apart), math.ceil(apart / days))
        dates = np.arange(first + 1, last + 1)
        dates = dates[dates.astype(int) % step == 0]
        return dict(zip(dates.astype("M8[D]").astype(float).tolist(), map(str, dates), strict=True))


def _without_far_values(values: Floats, low: float, high: float) -> tuple[float, float]:
    sample = sorted_sample(values)
    if len(sample) < _PIN_FROM:
        return low, high
    few = max(len(sample) // 100, 2)
    inner_low, inner_high = float(sample[few]), float(sample[-1 - few])
    width = inner_high - inner_low
    if width <= 1e-9 * (high - low) or high - low <= _SQUASHED * width:
        return low, high
    kept = sample[(sample >= inner_low - width / 2) & (sample <= inner_high + width / 2)]
    return (
        low if low >= inner_low - width / 2 else float(kept[0]),
        high if high <= inner_high + width / 2 else float(kept[-1]),
    )
