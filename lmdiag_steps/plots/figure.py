"""A figure: a title, a line saying what good looks like, and a grid of panels.

>>> x, y = Axis(age, "Age (years)", pin=True), Axis(residuals, "Residual", include=[0])
>>> panel = Panel(x, y, "Residuals against age")
>>> panel.points(x.values, y.values)
>>> panel.hline(0)
>>> png = figure("Residuals", "Ideal: an even band around zero.", [panel])
"""

from collections.abc import Iterable, Sequence

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.canvas import Canvas
from lmdiag_steps.plots.panel import Panel

_NARROWEST = 480


def figure(
    title: str,
    hint: str,
    panels: Iterable[Panel | None],
    *,
    columns: int | None = None,
    legend: Sequence[Canvas] = (),
    gap: int = style.GAP,
) -> bytes:
    """A PNG. Panels fill rows from the left, with their areas aligned; `None` leaves a place empty.

    `legend` takes `key.entry(...)`s that hold for every panel. Given a generator, no panel's data outlives it.
    """
    frames = [panel and panel.frame for panel in panels]
    columns = min(columns or (2 if len(frames) == 4 else style.COLUMNS), len(frames)) or 1
    by_row = [[frame for frame in frames[i : i + columns] if frame] for i in range(0, len(frames), columns)]
    by_column = [[frame for frame in frames[i::columns] if frame] for i in range(columns)]

    lefts, edge = [], style.MARGIN - gap
    for column in by_column:
        lefts.append((edge + gap, edge + gap + max((frame.left for frame in column), default=0)))
        edge = lefts[-1][1] + max((frame.area.width for frame in column), default=0)
    room = max(edge - style.MARGIN, _NARROWEST)

    hint_lines = text.wrap(hint, room)
    legend_top = style.MARGIN + 24 + len(hint_lines) * style.LINE_HEIGHT + 3
    entries, legend_height = key.flow(legend, room)
    tops, edge = [], legend_top + legend_height + 12 - gap
    for row in by_row:
        tops.append((edge + gap, edge + gap + max((frame.top for frame in row), default=0)))
        edge = tops[-1][1] + max((frame.area.height + frame.bottom for frame in row), default=0)

    page = Canvas(room + 2 * style.MARGIN, edge + style.MARGIN)
    heading = text.bitmap(text.shorten(title, room, style.TITLE_FONT, True), style.TITLE_FONT, True)
    page.stencil(heading, style.MARGIN, style.MARGIN - 3, style.INK)
    for i, line in enumerate(hint_lines):
        page.stencil(text.bitmap(line), style.MARGIN, style.MARGIN + 24 + i * style.LINE_HEIGHT, style.MUTED)
    for entry, left, top in entries:
        page.paste(entry, style.MARGIN + left, legend_top + top)
    for i, frame in enumerate(frames):
        if frame:
            (label_left, left), (title_top, top) = lefts[i % columns], tops[i // columns]
            frame.draw(page, left, top, title_top, label_left)
    return page.png()
