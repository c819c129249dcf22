"""What a model's step reads: its settings, data, design and fit, each loaded when first asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from lmdiag_steps.data.arrow import to_floats
from lmdiag_steps.data.columns import Dataset
from lmdiag_steps.data.dataset import open_dataset
from lmdiag_steps.data.design import Design, build_design
from lmdiag_steps.data.store import MEMO_BYTES
from lmdiag_steps.errors import under
from lmdiag_steps.results.tables import read_table
from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.decomposition import Solution
from lmdiag_steps.stats.linear_fit import LinearFit, fit_linear
from lmdiag_steps.steps import catalog, memo
from lmdiag_steps.steps.inputs import ModelInputs
from lmdiag_steps.steps.row_names import RowNames
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts.subject import Subject

Settings = TypeVar("Settings", bound=BaseModel)


class Context:
    def __init__(self, inputs: ModelInputs) -> None:
        self.inputs = inputs
        self.spec = inputs.spec
        if inputs.step:
            step = catalog.BY_NAME[inputs.step]
            self.spec = _only(inputs.spec, (*catalog.DESIGN_SETTINGS, *step.settings, "thresholds"))
            if "wls" not in step.settings:  # its key holds only the variance model, and not the switch
                vars(self.spec)["wls"] = inputs.spec.wls or True
            if "thresholds" not in step.settings:
                vars(self.spec)["thresholds"] = _only(inputs.spec.thresholds, step.thresholds)

    def on(self, fit: str) -> "Context":
        """The same model's `base` or `wls` fit."""
        return Context(replace(self.inputs, fit=fit))

    def read(self, table: str, columns: list[str] | None = None) -> pa.Table:
        """An earlier step's table, by its path under the model's folder: `base/vif/checks`."""
        return read_table(self.inputs.folder / f"{table}.parquet", columns)

    @property
    def is_fitted(self) -> bool:
        """False for a reweighted fit that is switched off, or for which no weights could be estimated."""
        return f"{self.inputs.fit}/fit/decomposition.parquet" in self.inputs.files

    @cached_property
    def dataset(self) -> Dataset:
        copy = self.inputs.typed_copy
        return memo.remember(self.inputs.dataset_key, min(copy.stat().st_size, MEMO_BYTES), lambda: open_dataset(copy))

    @cached_property
    def design(self) -> Design:
        size = 8 * self.dataset.n_rows * 4
        return memo.remember(self.inputs.design_key, size, lambda: build_design(self.dataset, self.spec), self._in_use)

    def label(self, name: str) -> str:
        """For an axis. Declared labels are no part of the design, which other jobs share."""
        return self.design.label(name, self.inputs.labels)

    @cached_property
    def _names(self) -> RowNames:
        return RowNames(self.dataset)

    def row_keys(self, rows: Ints) -> dict[str, Any]:
        """The `row` and any `id` of some of the dataset's rows (0-based), as the first columns of a table."""
        return self._names.keys(rows)

    @property
    def fit(self) -> LinearFit:
        return self.keep_fit(self._stored_fit)

    def keep_fit(self, build: Callable[[], LinearFit]) -> LinearFit:
        return memo.remember((self.inputs.design_key, self.inputs.fit), self._fit_bytes, build, self._in_use)

    def make_room(self) -> None:
        """Before building a matrix of the design's size: on large data there is room for only one."""
        memo.make_room(self._fit_bytes, self._in_use)

    @property
    def _fit_bytes(self) -> int:
        return 8 * len(self.design.rows) * (len(self.design.names) + 10)

    @property
    def _in_use(self) -> tuple[str, str]:
        return self.inputs.dataset_key, self.inputs.design_key

    def _stored_fit(self) -> LinearFit:
        stored = self.read(f"{self.inputs.fit}/fit/decomposition")
        k = stored.num_rows
        solution = Solution(
            kept=np.array(stored["column"].to_pylist(), np.intp),
            triangle=to_floats(stored["triangle"].combine_chunks().flatten()).reshape(k, k),
            coefficients=to_floats(stored["estimate"]),
            refined=any(stored["refined"].to_pylist()),
        )
        weights = self.design.weights
        if self.inputs.fit == "wls":
            weights = to_floats(self.read("wls/fit/cases", ["weight"])["weight"])[self.design.rows]
        return fit_design(self.design, self.design.matrix(), weights, solution)

    @cached_property
    def subject(self) -> Subject:
        return self.subject_of(self.design, self.fit, self.spec)

    def subject_of(self, design: Design, fit: LinearFit, spec: ModelSpec) -> Subject:
        """Any fit on this dataset, ready to be judged."""
        with under("focus"):
            focus = design.find_terms(spec.focus)
        names = self._names
        return Subject(
            fit=fit,
            spec=spec,
            names=design.names,
            terms=design.terms,
            column=design.column,
            case_name=lambda case: names.of(int(design.rows[case])),
            focus=focus,
            order=design.order,
            clusters=design.clusters,
        )

    def row_name(self, row: int) -> str:
        return self._names.of(row)


def response_of(design: Design) -> Floats:
    return design.y if design.offset is None else design.y - design.offset


def fit_design(design: Design, matrix: Floats, weights: Floats | None, solution: Solution | None = None) -> LinearFit:
    """`matrix` is the design's, and is overwritten."""
    return fit_linear(matrix, response_of(design), weights, design.offset, design.has_intercept, solution)


def _only(settings: Settings, names: tuple[str, ...]) -> Settings:
    narrowed = settings.model_copy()
    for name in set(vars(narrowed)) - set(names):
        del vars(narrowed)[name]
    return narrowed
