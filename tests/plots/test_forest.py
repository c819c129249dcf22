import io

import numpy as np
import pytest
from PIL import Image

from lmdiag_steps.plots import style
from lmdiag_steps.plots.forest import Forest, Look, forest


def pixels(*forests):
    return np.asarray(Image.open(io.BytesIO(forest("Title", "Hint", forests))).convert("RGB"))


def places(picture, colour):
    return np.nonzero((picture == colour).all(axis=2))


def test_rows_run_down_and_estimates_across():
    estimate = np.array([1.0, 5.0])
    looks = [Look("", style.GREEN), Look("", style.PURPLE)]
    picture = pixels(Forest("x", ["first", "second"], estimate, estimate - 1, estimate + 2, looks))
    (top, left), (bottom, right) = places(picture, style.GREEN), places(picture, style.PURPLE)
    assert top.max() < bottom.min()
    assert left.max() < right.min()
    assert np.ptp(left) == pytest.approx(np.ptp(right), abs=2)


def test_an_estimate_without_an_interval_is_still_drawn():
    unknown = np.full(2, np.nan)
    picture = pixels(Forest("$x<", ["a", "b"], np.array([1, np.nan]), unknown, unknown))
    assert 4 < np.ptp(places(picture, style.DATA)[1]) < 12


def test_thousands_of_rows_keep_a_bounded_height():
    estimate = np.linspace(-1, 1, 5000)
    assert len(pixels(Forest("x", list(map(str, range(5000))), estimate, estimate - 1, estimate + 1))) < 3000
