"""junit.xml and summary.md, read back by an XML and a Markdown parser."""

import random
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from lmdiag_steps.report.gate import GateItem, GateOutcome
from lmdiag_steps.report.junit import junit_xml
from lmdiag_steps.report.markdown import Section, as_text, document, summary_markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = [
    "y ~ a*b + c*d ~~e~~",
    "<b>bold</b> <!-- x --> &amp; n <= 3 < 4",
    "[link](x) ![picture](x) `code` __init__ a_b",
    "a | b \\| c \\",
    "@someone #12 https://example.org :smile: `@x` @a|b",
]


def model(name, **more):
    return {
        "model": name,
        "error": None,
        "status": "fail",
        "n": 5,
        "df_residual": 98,
        "r_squared": None,
        "verdict": "Curved.",
    } | more


def cells_of(markdown):
    return [token.children for token in PARSER.parse(markdown) if token.type == "inline"]


def shown(text):
    parts = cells_of(document("t", [], [Section("s", ["h", "i"], [[text, "last"]])], ""))
    assert parts[-1][0].content == "last"
    assert {part.type for part in parts[-2]} <= {"text", "code_inline"}
    return parts[-2]


def test_text_stays_text_in_markdown():
    chance = random.Random(1)
    made_up = ["".join(chance.choices("ab1 _*`[]()<>=!&;#|~$:/", k=12)) for _ in range(300)]
    for text in AWKWARD + made_up:
        assert "".join(part.content for part in shown(text)) == " ".join(text.split())


def test_mentions_references_and_links_are_code():
    live = [part.content for part in shown("ask @someone about #12 at www.example.org") if part.type == "code_inline"]
    assert live == ["@someone", "#12", "www.example.org"]


@pytest.mark.parametrize("text", ["Curved.", "ü*" * 5000], ids=["short", "long"])
def test_the_summary_of_a_thousand_models_fits_a_comment_and_starts_with_the_worst(text):
    models = [model(f"m{i}", status="pass" if i < 999 else "fail", verdict=text) for i in range(1000)]
    models += [model(f"b{i}", status="error", error=text) for i in range(200)]
    items = [GateItem(f"m{i}", "vif", text, text, text) for i in range(1000)]
    summary = summary_markdown("s", models, {}, GateOutcome(items, items, items), {})
    assert len(summary.encode()) < 65_536
    assert "1,200 models: 200 error, 1 fail, 999 pass." in summary
    assert summary.count("more: see report.html") == 5
    assert summary.partition("### Models")[2].splitlines()[4].startswith("| m999 | fail")


@pytest.mark.parametrize("text", [*AWKWARD, "]]> \"q\" 'q'", "\x00\x1b[0m\ud800\uffff"], ids=ascii)
def test_junit_is_valid_whatever_the_text(text):
    checks = [{"model": "m", "check": "vif", "term": text, "status": "fail", "message": text}]
    root = ElementTree.fromstring(junit_xml(text, [model("m"), model("b", error=text)], checks, {}, [], None).encode())
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("3", "1", "1")
    if text.isprintable():
        assert root.find(".//failure").text == text


def test_junit_failures_are_what_trips_the_gate():
    statuses = {"a": "fail", "b": "warn", "c": "warn", "d": "not_computable", "e": "pass", "f": "info"}
    checks = [{"model": "m", "check": c, "term": None, "status": s, "message": "."} for c, s in statuses.items()]
    tripped = [GateItem("m", "b", None, "."), GateItem("m", "n > 9", None, ".")]
    gate = GateOutcome(tripped, [GateItem("m", "a", None, ".", "known")])
    root = ElementTree.fromstring(junit_xml("s", [model("m")], checks, {"g": None}, ["n > 1", "n > 9"], gate))
    assert {case.get("name"): [child.tag for child in case] for case in root[0]} == {
        "runs": [],
        "n > 1": [],
        "n > 9": ["failure"],
        "a": ["skipped"],
        "b": ["failure"],
        "c": ["system-out"],
        "d": ["skipped"],
        "e": [],
    }
    assert "Accepted: known" in root.find(".//skipped").get("message")
    assert root[1].get("name") == "sensitivity/g"


def test_a_long_cell_is_not_cut_inside_a_number():
    assert set(as_text("123456 " * 100).split()) == {"123456", "…"}
