"""A fit's checks as one status and a few sentences, and the short answers that go with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import itemgetter
from types import SimpleNamespace

from lmdiag_steps.report.cells import STATUS_WORDS
from lmdiag_steps.report.sections import Row
from lmdiag_steps.verdicts import overall
from lmdiag_steps.verdicts.check import FILE_ORDER, NEAR_MISS
from lmdiag_steps.verdicts.diagnostic import Diagnostics
from lmdiag_steps.verdicts.phrases import FEW_DF, amount, counted, listed

MOST_INFLUENTIAL = "the row with the largest Cook's distance"
"""The words of the robustness note on how far that row moves an estimate."""
WIDER = "times its classical size"
"""The words of the note on how much robust standard errors grow."""
MEANING = "meaning"
"""The topic of the notes on what a focus coefficient measures."""
ALLOWED_FOR = ("heteroscedasticity", "independence")
"""The steps whose findings robust standard errors can allow for."""
_BINARY = "binary_response"
_MISFIT = "The misfit matters in itself: the coefficients are only averages over it."
_MATTERS_IN_ITSELF = {
    "outlying_group": "The group matters in itself: one fit describes neither it nor the other rows well.",
    "interaction": "The interaction matters in itself: each term's effect is only an average over the other.",
    "curvature": "The curve matters in itself: the fitted slopes are only averages over it.",
    "reset": _MISFIT,
    "lack_of_fit": _MISFIT,
}
_NAMED_FAULTS = 3
_STRONG_PULL = 1.5  # times the threshold
_TOLD_FINDINGS = 4
_CLEAR_GAIN = 0.9
_STILL_PLAIN = 0.01


@dataclass(frozen=True)
class Verdict:
    status: str
    headline: str
    sentences: Sequence[str]
    faults: Sequence[str]
    """As noun phrases, the likely cause first."""
    steps: dict[str, str]
    """Each step's status."""
    leading: dict[str, str]
    """The message of each step's first finding."""
    leading_checks: Collection[str]
    is_small: bool

    @property
    def text(self) -> str:
        return " ".join([f"{self.headline}.", *self.sentences])

    def word(self, status: str, step: str = "") -> str:
        """Few rows cannot show that an assumption holds. Collinearity is measured, not inferred."""
        if status == "pass" and self.is_small and step != "vif":
            # Beside a title such as Linearity, "not detected" would read backwards.
            return "no fault seen" if step else "not detected"
        return STATUS_WORDS[status]


def conclude(checks: Sequence[Row], summary: Row, diagnostics: Diagnostics) -> Verdict:
    """From the checks and the summary of one fit."""
    rows = [SimpleNamespace(**check) for check in checks]
    steps: dict[str, str] = {
        step: overall.worst_status(row for row in rows if row.step == step) for step in diagnostics
    }
    steps |= {step: "info" for step in ALLOWED_FOR if steps[step] == "pass" and departure(checks, step)}
    status, findings = overall.worst_status(rows), overall.findings(rows)
    is_small = summary["df_residual"] < FEW_DF
    firsts: dict[str, SimpleNamespace] = {}
    for finding in findings:
        firsts.setdefault(finding.step, finding)
    leading = {step: finding.message for step, finding in firsts.items()}
    faults = [diagnostics[step].fault_of(finding.check) for step, finding in firsts.items()]
    sentences = list(leading.values())
    if "linearity" in leading and (power := [finding.message for finding in findings if finding.check == "box_cox"]):
        place = list(leading).index("linearity")
        faults[place] += " (a transformation may help)"
        sentences.insert(place + 1, power[0])
    pointer = []
    if faults:
        headline = listed(faults)
        if len(faults) > _NAMED_FAULTS:
            failing = (fault for fault, step in zip(faults, firsts, strict=True) if steps[step] == "fail")
            named = list(dict.fromkeys([faults[0], next(failing, faults[0])]))
            headline = f"{', '.join(named)}, and {len(faults) - len(named)} more faults"
        sentences = list(dict.fromkeys(sentences))[:_TOLD_FINDINGS]
        if untold := [finding for finding in findings if finding.message not in sentences]:
            where = dict.fromkeys(diagnostics[finding.step].title.lower() for finding in untold)
            pointer = [f"See also {counted(len(untold), 'more finding')}, under {listed(list(where))}."]
    elif status == "pass":
        headline = "no problem detected" + f", but {summary['n']} rows can show only a large one" * is_small
        if (pull := departure(checks, "influence")) and pull["effect"] >= _STRONG_PULL * pull["threshold"]:
            headline = "no clear fault, but a slope leans on few rows"
        if near_misses := [row.message for row in rows if NEAR_MISS in row.message]:
            headline = "no clear fault, but an interaction may be missing"
        if any(getattr(row, "suspect", None) == FILE_ORDER for row in rows):
            headline = "no clear fault, but neighbouring rows may be related"
        departures = {step: departure(checks, step) for step in ALLOWED_FOR}
        if allowed := [diagnostics[step].fault_of(one["check"]) for step, one in departures.items() if one]:
            headline = f"no problem detected beyond {listed(allowed)}, for which the model has robust errors"
        sentences = _all_clear(checks, steps, diagnostics) + near_misses
    else:
        status, headline = "not_computable", "the assumptions could not be checked"
        sentences = [row.message for row in rows if row.status == "not_computable"][:1]
    sentences += list(dict.fromkeys(row.message for row in rows if _is_news(row, findings)))
    headline, names = headline[0].upper() + headline[1:], [finding.check for finding in firsts.values()]
    return Verdict(status, headline, _each_once(sentences + pointer), faults, steps, leading, names, is_small)


def _is_news(row: SimpleNamespace, findings: Sequence[SimpleNamespace]) -> bool:
    """No alarm, but it changes how the estimates are read."""
    if row.check == "bonferroni_outlier":
        return row.case is not None and all(row.case != finding.case for finding in findings)
    return getattr(row, "suspect", None) == FILE_ORDER or (row.check, row.status) == ("identified", "info")


def _each_once(messages: Sequence[str]) -> list[str]:
    """Several findings end in the same remark, such as the outlier that they were judged without."""
    endings = [message.rpartition(". ") for message in messages]
    return [
        f"{start}." if start and any(end == earlier for _, _, earlier in endings[:i]) else messages[i]
        for i, (start, _, end) in enumerate(endings)
    ]


def _all_clear(checks: Sequence[Row], steps: dict[str, str], diagnostics: Diagnostics) -> list[str]:
    passed = [about.title.lower() for step, about in diagnostics.items() if steps[step] == "pass"]
    sentences = [f"The checks of {listed(passed)} raise no alarm."]
    for step in ALLOWED_FOR:
        if allowed_for := departure(checks, step):
            sentences.append(allowed_for["message"])
        elif steps[step] != "pass":
            sentences.append(f"{diagnostics[step].title} is not judged.")
    # A row that stands out is news, even if nothing shows it to be wrong.
    return sentences + [check["message"] for check in [departure(checks, "influence")] if check]


def departure(checks: Sequence[Row], step: str) -> Row | None:
    """A step's largest finding, even if the declared standard errors allow for it."""
    found = [
        check
        for check in checks
        if check["step"] == step and check["status"] != "pass" and None not in (check["effect"], check["threshold"])
    ]
    large = (check for check in found if check["effect"] >= check["threshold"])
    return max(large, key=itemgetter("effect"), default=None)


def reweighting_outcome(base: Sequence[Row], reweighted: Sequence[Row]) -> str:
    """Whether WLS cured the unequal variance, from the two fits' checks. Empty if there was none to cure."""
    before, after = (departure(checks, "heteroscedasticity") for checks in (base, reweighted))
    if before is None or before["check"] == _BINARY or not reweighted:
        return ""
    # The size that the verdict has just given.
    told = overall.findings(SimpleNamespace(**check) for check in base if check["step"] == "heteroscedasticity")
    before = vars(told[0]) if told else before
    was = f"{amount(before['effect'])}-fold"
    if after:
        result = "reduces" if after["effect"] < _CLEAR_GAIN * before["effect"] else "does not cure"
        now = f"{amount(after['effect'])}-fold"
        return f"Reweighting {result} the unequal variance: the spread varies {was} before, and {now} after."
    plain = next((c["p_value"] for c in reweighted if c["check"] == before["check"]), None)
    if plain is not None and plain <= min(before["p_value"] or 0, _STILL_PLAIN):
        return "Reweighting does not cure the unequal variance: its test is as significant as before."
    left = [c["effect"] for c in reweighted if c["step"] == "heteroscedasticity" and c["status"] == "pass"]
    if not left:
        return "Whether reweighting cures the unequal variance could not be checked."
    if max(left) >= _CLEAR_GAIN * before["effect"]:
        return f"Reweighting does not cure the unequal variance: the spread still varies {amount(max(left))}-fold."
    ends = "removes the alarm about unequal variance" if told else "evens out the spread"
    if before["check"] == "white":  # its size is from the middle to the ends, and a passing check's need not be
        return f"Reweighting {ends}."
    return f"Reweighting {ends}: it reduces the change in spread from {was} to {amount(max(left))}-fold."


def what_matters(notes: Sequence[Row], verdict: Verdict, reweighting: str) -> list[str]:
    """From the robustness step's notes: the alarming ones, or else its leading one."""
    if "identified" in verdict.leading_checks:
        return ["Yes: an estimate that the data do not determine means nothing, however stable it is in refits."]
    told = [note for note in notes if note["alarming"]][:2] or notes[:1]
    # An omitted confounder says nothing of whether the findings matter.
    told = [*notes[:1], *told] if all(note["topic"] == "confounding" for note in told) else told
    sentences = [note["message"] for note in told]
    is_one_row = not {"bonferroni_outlier", "missing_code", "single_case"}.isdisjoint(verdict.leading_checks)
    reassures = is_one_row and not any(note["alarming"] for note in told)
    moves = (note for note in notes if MOST_INFLUENTIAL in note["message"] and note not in told)
    sentences += [note["message"] for note in moves if reassures or note["alarming"]]
    sentences += [note["message"] for note in notes if note["topic"] == MEANING][:1]
    if not verdict.faults or not verdict.leading.keys().isdisjoint(ALLOWED_FOR):
        sentences += [note["message"] for note in notes if WIDER in note["message"]]
    misfit = [words for check, words in _MATTERS_IN_ITSELF.items() if check in verdict.leading_checks][:1]
    # Refits that agree must not be the first word on a model of the wrong shape.
    is_alarming = any(note["alarming"] for note in notes)
    is_uneven = bool(reweighting) and "heteroscedasticity" in verdict.leading
    return (sentences + misfit if is_alarming else misfit + sentences) + [reweighting] * is_uneven


def first_step(remedies: Sequence[Row]) -> Row | None:
    return next((remedy for remedy in remedies if remedy["recommended"]), remedies[0] if remedies else None)
