"""Undeclared codes for missing values."""

import numpy as np
import pytest

from lmdiag_steps.stats.codes import likely_codes
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.verdicts.overall import findings
from lmdiag_steps.verdicts.screen import screen
from tests.verdicts.subjects import judged, subject_of


@pytest.mark.parametrize(
    ("values", "codes", "gap"),
    [
        ([1, 2, 3, 4, 5, 9, 9], [9], 1),
        ([1, 2, 3, 7, 9], [7, 9], 2),
        ([0.5, 3, 10.5, 77, 99, 99], [77, 99], 6.65),
        ([-200, -200, 0, 15, 40], [-200], 5),
        ([-999, -999, -1, 0, 1, 9, 9], [-999], 99.8),
    ],
)
def test_codes_are_found_with_their_distance(values, codes, gap):
    found = likely_codes(np.array(values, float))
    assert (found.values, found.gap) == (codes, pytest.approx(gap))


@pytest.mark.parametrize(
    "values",
    [
        [0.1, 1, 10, 100] * 2,
        [-80, -20, 4, 25] * 2,
        [0, 1, 2, 5, 95] * 2,
        [0, 1, 9] * 2,
        [1, 2, 3, 99],
        [1, 2, 3, 99.5, 99.5],
    ],
)
def test_doses_levels_and_lone_values_are_no_codes(values):
    assert likely_codes(np.array(values, float)) is None


def coded(column):
    x, z, noise = np.random.default_rng(1).normal(size=(3, 100))
    data = {"x": x, "z": z, "y": x + z + noise}
    data[column][[4, 50, 70]] = 99
    return data


@pytest.mark.parametrize(("column", "start"), [("x", "x is 99 in 3 rows"), ("y", "The response is 99 in 3 rows")])
def test_a_code_leads_the_findings_in_steps_and_grids(column, start):
    lead = findings(judged(coded(column), "y ~ x + z").values())[0]
    assert (lead.check, lead.status, lead.case) == ("missing_code", "fail", "5")
    assert lead.message.startswith(start)
    assert screen(subject_of(coded(column), "y ~ x + z"), JUDGES).message == lead.message


def test_an_offset_does_not_hide_a_code():
    assert judged(coded("y"), "y ~ x + offset(z)")["missing_code"].status == "fail"


def test_a_code_in_rows_left_out_or_within_the_threshold_passes():
    assert judged(coded("x"), "y ~ x + z", subset="x < 99")["missing_code"].status == "pass"
    assert (
        judged(coded("x"), "y ~ x + z", thresholds={"code_gap": 50, "code_gap_fail": 60})["missing_code"].status
        == "pass"
    )
