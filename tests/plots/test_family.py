from lmdiag_steps.plots import family


def forests(monkeypatch, outcomes, groups):
    monkeypatch.setattr(family, "forest", lambda title, hint, panels: panels)
    numbers = dict.fromkeys(["estimate", "conf_low", "conf_high"], 50.0)
    numbers |= dict.fromkeys(["partial_r", "partial_r_low", "partial_r_high", "p_holm", "p_benjamini_hochberg"], 0.5)
    rows = [
        numbers | {"term": "x", "gloss": "", "response": f"y{i}", "member": f"y{i}, group {j}", "p_value": 1 / (2 + i)}
        for i in range(outcomes)
        for j in range(groups)
    ]
    return family.family_forest("f", rows, 0.05)


def test_each_outcome_has_its_own_axis(monkeypatch):
    panels = forests(monkeypatch, 20, 6)
    assert [panel.title for panel in panels] == [f"y{i} ~ x" for i in range(20)]
    assert panels[3].names == [f"group {j}" for j in range(6)]
    assert set(panels[3].estimate) == {50}


def test_many_outcomes_share_only_a_scale_without_units(monkeypatch):
    (panel,) = forests(monkeypatch, 500, 1)
    assert set(panel.estimate) == {0.5}
    assert (panel.title, panel.names[0]) == ("x: 120 smallest p of 500", "y499, group 0")
