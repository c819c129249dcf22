import math

import pytest

from lmdiag_steps.report.cells import model_link, p_statement, p_text
from lmdiag_steps.verdicts.phrases import listed, number


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.0, "0"),
        (-0.0, "0"),
        (12345, "12,345"),
        (12345.678, "12,346"),
        (-0.0012345, "−0.00123"),
        (1.5, "1.50"),
        (-3.2e-7, "−3.20e−7"),
        (4e120, "4.00e120"),
        (-math.inf, "−∞"),
        (math.nan, "–"),
        (None, "–"),
    ],
)
def test_numbers(value, shown):
    assert number(value) == shown


def test_p_values_on_either_side_of_five_percent_read_differently():
    assert [p_text(p) for p in (0.0496, 0.0504, 0.31, 0.0045)] == ["0.0496", "0.0504", "0.310", "0.0045"]
    assert [p_statement(p) for p in (0.0, 0.2)] == ["p < 0.0001", "p = 0.200"]


def test_long_lists_are_cut_with_their_count():
    assert [listed("abcde"[:size], 3) for size in (0, 1, 3, 5)] == ["", "a", "a, b and c", "a, b and 3 more"]


def test_links_survive_any_model_name():
    assert model_link("größe (a+b)").href == "models/gr%C3%B6%C3%9Fe%20%28a%2Bb%29/report.html"
