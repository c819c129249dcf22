"""What each step of a model reads and depends on. Rules, cache keys and folders follow from this table.

It is apart from the steps' code so that Snakemake can plan a run without importing numpy.
"""

from collections.abc import Callable
from dataclasses import dataclass

from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.thresholds import READ_BY_STEP

DESIGN_SETTINGS = ("formula", "subset", "weights", "order_by", "cluster", "wls")
"""These decide the rows and columns of a model, so every step depends on them."""


@dataclass(frozen=True)
class Step:
    name: str
    """Of its rule, and of its module in this package."""
    settings: tuple[str, ...] = ()
    """The further keys of a model that it may read. Reading any other raises, so a cache key cannot miss one."""
    after: tuple[str, ...] = ("fit",)
    """The steps whose results it reads: those on the reweighted fit too if `wls` is among them."""
    folder: str | None = None
    """Its folder under the model's. A diagnostic has none: it runs on each fit, and writes to <fit>/<name>."""
    applies: Callable[[ModelSpec], bool] = lambda spec: True

    @property
    def thresholds(self) -> tuple[str, ...]:
        return READ_BY_STEP.get(self.name, ("alpha",) if self.name == "robustness" else ())


_JUDGED = ("figures", "focus", "inference")
_EVERY_SETTING = tuple(ModelSpec.model_fields)

DIAGNOSTICS = (
    Step("residuals", ("figures", "focus")),
    Step("linearity", _JUDGED),
    Step("normality", (*_JUDGED, "normality")),
    Step("vif", _JUDGED),
    Step("heteroscedasticity", _JUDGED),
    Step("independence", _JUDGED),
    Step("outliers", _JUDGED),
    Step("leverage", _JUDGED),
    Step("influence", _JUDGED),
)
_DIAGNOSED = tuple(step.name for step in DIAGNOSTICS)
_CONCLUSIONS = ("explore", "robustness", "advice")

STEPS = (
    Step("fit", after=(), folder="base/fit"),
    Step("wls", ("figures", "focus"), folder="wls/fit", applies=lambda spec: bool(spec.wls)),
    *DIAGNOSTICS,
    Step("explore", ("figures", "focus", "explore"), folder="explore", applies=lambda spec: bool(spec.explore)),
    Step("robustness", (*_JUDGED, "benchmark"), after=("fit", "wls"), folder="robustness"),
    Step("advice", _EVERY_SETTING, after=("fit", *_DIAGNOSED), folder="advice"),
    Step("model_report", _EVERY_SETTING, after=("fit", "wls", *_DIAGNOSED, *_CONCLUSIONS), folder=""),
)
BY_NAME = {step.name: step for step in STEPS}
