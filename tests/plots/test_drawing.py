import io
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from lmdiag_steps.plots import style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.canvas import palette_index
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.distribution import box_statistics


def bare_panel():
    """One unit is one pixel."""
    return Panel(Axis(limits=(0, 100)), Axis(limits=(0, 100)), size=(100, 100), framed=False)


def centre_of_ink(panel):
    rows, columns = np.nonzero(panel.canvas.pixels)
    return columns.mean() + 0.5, 100 - rows.mean() - 0.5


def scatter(x, y, **options):
    panel = Panel(Axis(x, "x", **options), Axis(y, "y"))
    panel.points(panel.x.values, panel.y.values)
    return panel


def opened(png):
    return Image.open(io.BytesIO(png))


@pytest.mark.parametrize(
    "draw",
    [
        lambda panel: panel.points(30, 70),
        lambda panel: panel.points(np.full(20_000, 30.0), 70),
        lambda panel: panel.line([20, 40], [60, 80]),
        lambda panel: panel.segments(30, 60, 30, 80),
        lambda panel: panel.bars(20, 80, 40, 60),
        lambda panel: panel.band([20, 40], 60, 80),
        lambda panel: panel.image(np.ones((2, 2)), (0, 1), extent=(20, 40, 60, 80)),
        lambda panel: panel.text(30, 70, "o"),
    ],
)
def test_marks_land_where_the_data_says(draw):
    panel = bare_panel()
    draw(panel)
    assert centre_of_ink(panel) == pytest.approx((30, 70), abs=2)


def test_a_line_from_far_outside_is_clipped_and_nan_breaks_it():
    panel = bare_panel()
    panel.line([-1e6, 40, np.nan, 60, 1e6], 50)
    inked = panel.canvas.pixels.any(axis=0)
    assert inked[:40].all() and inked[60:].all() and not inked[43:57].any()


def test_categories_run_from_the_top():
    panel = Panel(Axis(limits=(0, 100)), Axis.categories(["first", "second"]), size=(100, 100), framed=False)
    panel.points(50, 0)
    assert centre_of_ink(panel)[1] > 50


@pytest.mark.parametrize("n", [500, 50_000])
def test_far_values_are_pinned_and_counted(n):
    x, y = np.random.default_rng(0).uniform(size=(2, n))
    x[:3] = 50, 1e6, -np.inf
    panel = scatter(x, y, pin=True)
    assert panel.x.high < 1.1 and panel.frame.pinned == 3
    edges = panel.canvas.pixels[:, :10], panel.canvas.pixels[:, -10:]
    assert all((edge == palette_index(style.PINNED)).any() for edge in edges)


def test_ordinary_tails_and_rare_dummies_are_not_pinned():
    rng = np.random.default_rng(0)
    assert not Axis(rng.normal(size=200_000), pin=True).has_far_values
    assert not Axis(rng.random(2000) < 0.003, pin=True).has_far_values


def test_a_density_still_shows_a_lone_case():
    x, y = np.random.default_rng(0).normal(20, 3, size=(2, 50_000))
    x[0] = y[0] = 80
    panel = bare_panel()
    panel.points(x, y)
    assert np.count_nonzero(panel.canvas.pixels[15:25, 75:85]) >= 6


def test_names_never_overlap_or_leave_the_panel():
    panel = bare_panel()
    panel.labels([98] * 6 + [2] * 6, [98] * 6 + [50] * 6, ["name"] * 12)
    names = [box for box in panel._taken if box[2] - box[0] > 10]
    assert len(names) >= 3 and np.min(names) >= 0 and np.max(names) <= 100
    assert not any(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(names, 2))


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (0, 3e-9), (0, 7e40), (1e9, 1), (1, 1e-7), (-5, 0), (0, 0)])
def test_ticks_differ_and_say_where_they_are(shift, scale):
    rng = np.random.default_rng(0)
    for wanted in (1, 3, 6) * 10:
        axis = Axis(shift + scale * rng.normal(size=2))
        ticks = axis.ticks(wanted)
        assert 2 <= len(set(ticks.values())) == len(ticks) <= 10
        for at, name in ticks.items():
            assert float(name.replace("−", "-")) == pytest.approx(at, rel=0, abs=(axis.high - axis.low) / 1000)


def test_dates_are_ticked_as_dates():
    days = np.array(["2018-06-01", "2022-06-01"], "M8[D]").astype(float)
    assert Axis(days, dates=True).ticks(5) == {17897: "2019", 18262: "2020", 18628: "2021", 18993: "2022"}


def test_a_long_name_keeps_both_ends():
    short = text.shorten("Serum " + "very " * 40 + "(mg/dL)", 200)
    assert short.startswith("Serum") and short.endswith("(mg/dL)") and text.width(short) <= 200


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("words", ["$x^{2", "<b>&", "血压 давление 🙂", "a\nb\x00\ud800", " ", "long " * 5000])
def test_any_text_stays_inside_the_figure(words):
    panel = Panel(Axis.categories([words] * 30, words), Axis.categories([words] * 3, words), words)
    panel.labels(1, 1, [words])
    panel.legend(words)
    pixels = np.asarray(opened(figure(words, words, [panel])))
    assert pixels.any() and not (pixels[:4].any() or pixels[-4:].any() or pixels[:, :4].any() or pixels[:, -4:].any())


@pytest.mark.parametrize("copies", [1, 6000])
@pytest.mark.parametrize("values", [[], [np.nan] * 2, [3.0, 3], [np.inf, -np.inf], [0, 1e-320], [-1e300, 1e300]])
def test_degenerate_values_still_give_a_figure(values, copies):
    values = np.tile(np.array(values, float), copies)
    panel = scatter(values, values, pin=True)
    panel.line(values[:2], values[:2])
    panel.band(values[:2], 0, values[:2])
    panel.bars(0, 0, values[:2], values[:2])
    panel.boxes(box_statistics(values))
    panel.cases(values[:1], values[:1], ["a"][: len(values)])
    assert opened(figure("Title", "Hint", [panel])).width > style.PANEL[0]


def test_a_png_is_the_same_every_time_and_holds_only_the_picture():
    x, y = np.random.default_rng(0).normal(size=(2, 2400))
    first, second = (figure("Title", "Hint", [scatter(x, y), None, Panel.note("Why")]) for _ in range(2))
    assert first == second
    assert opened(first).info == {} and len(first) < 30_000 and len(style.PALETTE) <= 256


def test_drawing_imports_neither_matplotlib_nor_pandas():
    code = (
        "import sys; from lmdiag_steps.plots.figure import figure; figure('a', 'b', []);"
        "print(sorted({'matplotlib', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
