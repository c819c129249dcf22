"""junit.xml: a suite for each model, and a test case for each check of its base fit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lmdiag_steps.report.gate import GateItem, GateOutcome, Rows

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}

_Key = tuple[str, str, str | None]


class _Case(NamedTuple):
    name: str
    result: str | None = None
    """The element that tells how it went. A pass has none."""
    message: str = ""


def junit_xml(
    study: str,
    models: Rows,
    checks: Rows,
    grid_errors: Mapping[str, str | None],
    requirements: Sequence[str],
    gate: GateOutcome | None,
) -> str:
    """A failure is what trips the gate or, without a gate, a check whose status is `fail`."""
    judged = _judged(gate) if gate else {}
    suites: dict[str, list[_Case]] = defaultdict(list)
    for model in models:
        name, error = model["model"], model["error"]
        suites[name].append(_Case("runs", error and "error", error))
        if error is None:
            suites[name] += [_Case(text, *judged.get((name, text, None), ())) for text in requirements]
    for check in checks:
        model, term, status = check["model"], check["term"], check["status"]
        result = {"not_computable": "skipped", "warn": "system-out", "fail": "failure"}.get(status)
        told = judged.get((model, check["check"], term), (result, check["message"]))
        if status != "info":
            suites[model].append(_Case(check["check"] if term is None else f"{check['check']}: {term}", *told))
    for name, error in grid_errors.items():
        suites[f"sensitivity/{name}"].append(_Case("runs", error and "error", error or ""))
    root = Element("testsuites", _totals(study, [case for cases in suites.values() for case in cases]))
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", _totals(name, cases))
        for case in cases:
            element = SubElement(suite, "testcase", classname=name, name=case.name)
            if case.result:
                attributes = {} if case.result == "system-out" else {"message": case.message}
                SubElement(element, case.result, attributes).text = case.message
    indent(root, " ")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"


def _judged(gate: GateOutcome) -> dict[_Key, tuple[str, str]]:
    def key(item: GateItem) -> _Key:
        return item.model, item.check, item.term

    accepted = {key(item): ("skipped", f"Accepted: {item.reason}\n{item.message}") for item in gate.accepted}
    return accepted | {key(item): ("failure", item.message) for item in gate.tripped}


def _totals(name: str, cases: Sequence[_Case]) -> dict[str, str]:
    results = [case.result for case in cases]
    return {"name": name, "tests": str(len(cases))} | {key: str(results.count(tag)) for key, tag in _COUNTED.items()}
