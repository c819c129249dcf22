"""What each step of a model reads and depends on. Rules, cache keys and folders follow from this table.

It imports no step, so that Snakemake can plan a run without numpy.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lmdiag_steps.study.model import ModelSpec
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


def _declared_in(module: Path) -> Diagnostic:
    for statement in ast.parse(module.read_bytes()).body:
        match statement:
            case ast.Assign([ast.Name("STEP")], ast.Call(keywords=fields)):
                return Diagnostic(**{str(field.arg): ast.literal_eval(field.value) for field in fields})
    raise ValueError(f"{module} needs a STEP = Diagnostic(...).")


_DECLARED = {path.stem: _declared_in(path) for path in Path(__file__).with_name("diagnostics").glob("[a-z]*.py")}
DIAGNOSTICS: Diagnostics = dict(sorted(_DECLARED.items(), key=lambda item: (item[1].place, item[0])))

_EVERY_SETTING = tuple(ModelSpec.model_fields)
_CONCLUSIONS = ("explore", "robustness", "advice")

STEPS = (
    Step("fit", after=(), folder="base/fit"),
    Step("wls", ("figures", "focus"), folder="wls/fit", applies=lambda spec: bool(spec.wls)),
    *(Step(name, about.settings, about.thresholds) for name, about in DIAGNOSTICS.items()),
    Step("explore", ("figures", "focus", "explore"), folder="explore", applies=lambda spec: bool(spec.explore)),
    Step("robustness", ("figures", "focus", "inference", "benchmark"), ("alpha",), ("fit", "wls"), "robustness"),
    Step("advice", _EVERY_SETTING, after=("fit", *DIAGNOSTICS), folder="advice"),
    Step("model_report", _EVERY_SETTING, after=("fit", "wls", *DIAGNOSTICS, *_CONCLUSIONS), folder=""),
)
BY_NAME = {step.name: step for step in STEPS}


def module_of(rule: str) -> str:
    return f"{__package__}.diagnostics.{rule}" if rule in DIAGNOSTICS else f"{__package__}.{rule}"
