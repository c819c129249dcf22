"""The numbers on contours, surfaces and coplots can be read, and told apart."""

from itertools import combinations

import numpy as np
import pytest

from lmdiag_steps.plots import key, relations, style, surface, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.surface import convex_hull

X, Y = np.meshgrid(np.linspace(-1, 1, 31), np.linspace(-1, 1, 31))
PEAK = np.exp(-8 * (X**2 + Y**2))


@pytest.fixture
def written(monkeypatch):
    """The panel, words and centre in pixels of each text."""
    found = []
    monkeypatch.setattr(Panel, "text", lambda panel, x, y, words, _: found.append((panel, words, panel._pixels(x, y))))
    return found


def overlapping(written):
    return [
        (a, b)
        for (panel, a, (ax, ay)), (other, b, (bx, by)) in combinations(written, 2)
        if panel is other and abs(ay - by) < 13 and abs(ax - bx) < text.width(a + b, style.SMALL_FONT) / 2
    ]


def draw_contour(z):
    view = surface.View(Axis(X.ravel()), Axis(Y.ravel()), Axis(z.ravel()), 0.75)
    surface.contour(view, np.array([X, Y, z]), convex_hull(X.ravel(), Y.ravel()))


def test_the_numbers_round_a_peak_do_not_overlap(written):
    draw_contour(PEAK / 100)
    assert len(written) >= 5
    assert overlapping(written) == []


def test_contours_far_from_zero_have_different_numbers(written, monkeypatch):
    ends, colour_bar = [], key.colour_bar
    monkeypatch.setattr(key, "colour_bar", lambda *given: ends.extend(given[1:3]) or colour_bar(*given))
    draw_contour(101_325 + X)
    assert len({words for _, words, _ in written}) == len(written) >= 5
    assert float(ends[0]) <= 101_324 < 101_326 <= float(ends[1])


def test_long_ticks_leave_room_for_the_label_of_their_axis(written):
    days = 18_400 + 150 * X
    view = surface.View(Axis(days.ravel(), "day", dates=True), Axis(Y.ravel(), "y"), Axis(PEAK.ravel(), "z"), 0.75)
    surface.surface(view, np.array([days, Y, PEAK]), PEAK > 0, np.array([days[0], Y[0], PEAK[0], PEAK[0]]))
    assert [pair for pair in overlapping(written) if "day" in pair] == []


def test_a_coplot_tells_narrow_intervals_apart(monkeypatch):
    monkeypatch.setattr(relations, "figure", lambda title, hint, panels, **_: [one.frame.title for one in panels])
    axis, intervals = Axis([51.5, 51.51]), np.array([[51.501, 51.504], [51.503, 51.509]])
    titles = relations.coplot(relations.Coplot(axis, axis, axis, intervals, []))
    assert titles == ["51.501 to 51.504", "51.503 to 51.509"]
