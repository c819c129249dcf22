"""Every look of a figure: colours, sizes and the palette. Lengths are in pixels."""

import numpy as np

Colour = tuple[int, int, int]

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE: Colour = (0, 114, 178)
VERMILION: Colour = (213, 94, 0)
GREEN: Colour = (0, 158, 115)
ORANGE: Colour = (230, 159, 0)
PURPLE: Colour = (204, 121, 167)
SKY: Colour = (86, 180, 233)
INK: Colour = (32, 32, 32)
MUTED: Colour = (102, 102, 102)
GREY: Colour = (158, 158, 158)
GRID: Colour = (238, 238, 238)
WHITE: Colour = (255, 255, 255)

DATA = BLUE
SMOOTH = VERMILION
FLAGGED = VERMILION
REFERENCE = MUTED
PINNED = INK
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

PANEL = (400, 270)
"""The width and height inside a panel's frame."""
LONE_PANEL = (520, 320)
PAIRS_SIDE = 1000
COLUMNS = 3
MARGIN = 18
GAP = 22
TICK = 4
AXIS_PADDING = 0.045

TITLE_FONT = 18
FONT = 14
SMALL_FONT = 12
LINE_HEIGHT = 19

LINE = 2.2
THIN_LINE = 1.2
DASH = (6, 5)
BAND_OPACITY = 0.2

DENSITY_FROM = 10_000
"""Points, above which a cloud is drawn as density."""
DENSITY_CELL = 3
CASE_LABELS = 3
MOST_BOXES = 60
PANELS_A_PAGE = 12
LINES_A_PAGE = 30
PAGES = 3
PAIRS_VARIABLES = 6


def point_look(count: int) -> tuple[float, float]:
    """The radius and opacity that keep both single points and crowds readable."""
    if count <= 100:
        return 3.4, 0.85
    return (2.6, 0.6) if count <= 800 else (1.9, 0.5)


def list_height(lines: int) -> int:
    """Of a panel with one line for each name."""
    return max(lines * (30 if lines <= 12 else 17), 60)


def _ramp(steps: int, *stops: Colour) -> list[Colour]:
    at = np.linspace(0, len(stops) - 1, steps)
    red, green, blue = (np.interp(at, range(len(stops)), part).round().astype(int) for part in zip(*stops, strict=True))
    return list(zip(red.tolist(), green.tolist(), blue.tolist(), strict=True))


SEQUENTIAL = _ramp(32, (68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))  # viridis
DIVERGING = _ramp(33, BLUE, WHITE, VERMILION)
_NAVY: Colour = (8, 40, 84)


def density_ramp(colour: Colour) -> list[Colour]:
    """From few points to many."""
    tints = _ramp(17, WHITE, colour)[6::2]
    return tints + _ramp(4, BLUE, _NAVY)[1:] if colour == BLUE else tints


_BACKDROP = (WHITE, MUTED, GREY, GRID)
BACKDROP_COLOURS = len(_BACKDROP)
"""The palette begins with the colours that a name may cover."""

# Figures are drawn straight in these 256 colours at most, which keeps them small and quick to encode.
PALETTE: list[Colour] = list(
    dict.fromkeys(
        [
            *_BACKDROP,
            *DIVERGING,
            *density_ramp(BLUE),
            *SEQUENTIAL,
            *_ramp(17, WHITE, INK),
            *(tint for colour in (GREEN, ORANGE, PURPLE, SKY) for tint in _ramp(13, WHITE, colour)),
            # What the soft edge of a line or of text makes over other marks.
            *(mix for under in (_NAVY, *_ramp(4, WHITE, BLUE)[1:]) for mix in _ramp(8, under, VERMILION)),
            *(mix for under in (VERMILION, *_ramp(4, WHITE, BLUE)[1:]) for mix in _ramp(7, under, INK)),
        ]
    )
)
