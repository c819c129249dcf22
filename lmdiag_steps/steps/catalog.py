"""What each step of a model reads and depends on. Rules, cache keys and folders follow from this table.

It imports no step, so that Snakemake can plan a run without numpy.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.thresholds import Thresholds
from lmdiag_steps.verdicts.diagnostic import Diagnostic, Diagnostics

DESIGN_SETTINGS = ("formula", "subset", "weights", "order_by", "cluster", "wls")
"""These decide the rows and columns of a model, so every step depends on them."""


@dataclass(frozen=True)
class Step:
    name: str
    """Of its rule, and of its module."""
    settings: tuple[str, ...] = ()
    """The further keys of a model that it may read. Reading any other raises, so a cache key cannot miss one."""
    thresholds: tuple[str, ...] = ()
    """Those that it may read, unless `settings` gives it all."""
    after: tuple[str, ...] = ("fit",)
    """The steps whose results it reads: those on the reweighted fit too if `wls` is among them."""
    folder: str | None = None
    """Its folder under the model's. A diagnostic has none: it runs on each fit, and writes to <fit>/<name>."""
    applies: Callable[[ModelSpec], bool] = lambda spec: True
    draws: tuple[str, ...] = ("all",)
    """The values of `figures` under which it draws. It sees any other as `none`."""
    labelled: bool = True
    """Whether its figures show the labels of columns. It is given none while it does not draw."""


def _declared_in(module: Path) -> Diagnostic:
    for statement in ast.parse(module.read_bytes()).body:
        match statement:
            case ast.Assign([ast.Name("STEP")], ast.Call(keywords=fields)):
                about = Diagnostic(**{str(field.arg): _literal(field, module) for field in fields})
                for names, block in ((about.settings, ModelSpec), (about.thresholds, Thresholds)):
                    if not set(names) <= block.model_fields.keys():
                        raise ValueError(f"{module}: {names!r} must be a tuple of fields of {block.__name__}.")
                return about
    raise ValueError(f"{module} needs a STEP = Diagnostic(...), or a name that starts with _ if it is no step.")


def _literal(field: ast.keyword, module: Path) -> Any:
    try:
        return ast.literal_eval(field.value)
    except ValueError:
        raise ValueError(f"{module}:{field.lineno}: the {field.arg} of STEP must be a literal.") from None


def _diagnostics_in(folder: Path) -> Diagnostics:
    declared = {module: _declared_in(module) for module in sorted(folder.glob("[a-z]*.py"))}
    owners: dict[str, Path] = {}
    for module, about in declared.items():
        for check in (*about.checks, *about.other_faults):
            # The gate and baselines know a check by its name alone.
            if owners.setdefault(check, module) != module:
                raise ValueError(f"{owners[check]} and {module} both declare the check {check!r}. Rename one.")
    return {module.stem: about for module, about in sorted(declared.items(), key=lambda item: item[1].place)}


DIAGNOSTICS = _diagnostics_in(Path(__file__).with_name("diagnostics"))

ALARMING = tuple(name for name, about in DIAGNOSTICS.items() if about.fault)

_UNDRAWN = tuple(key for key in ModelSpec.model_fields if key not in ("figures", "explore"))
_LATER = ("wls_figures", "explore", "robustness", "advice")

STEPS = (
    Step("fit", after=(), folder="base/fit"),
    Step("wls", folder="wls/fit", applies=lambda spec: bool(spec.wls)),
    *(Step(name, d.settings, d.thresholds, draws=d.draws, labelled=d.labelled) for name, d in DIAGNOSTICS.items()),
    Step(
        "wls_figures",
        ("figures", "focus"),
        after=("fit", "wls", "residuals"),
        folder="wls/fit",
        applies=lambda spec: bool(spec.wls) and spec.figures == "all",
    ),
    Step(
        "explore",
        ("figures", "focus", "explore"),
        folder="explore",
        applies=lambda spec: bool(spec.explore),
        draws=("all", "summary"),
    ),
    Step(
        "robustness",
        ("figures", "focus", "inference", "benchmark"),
        ("alpha", "harmless_df", "curve", "code_gap", "code_gap_fail", "group_shift"),
        after=("fit", "wls"),
        folder="robustness",
        labelled=False,
    ),
    Step("advice", _UNDRAWN, after=("fit", *ALARMING), folder="advice"),
    Step("model_report", _UNDRAWN, after=("fit", "wls", *DIAGNOSTICS, *_LATER), folder=""),
)
BY_NAME = {step.name: step for step in STEPS}


def module_of(rule: str) -> str:
    return f"{__package__}.diagnostics.{rule}" if rule in DIAGNOSTICS else f"{__package__}.{rule}"
