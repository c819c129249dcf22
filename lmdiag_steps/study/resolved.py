"""A study with its defaults applied and its families expanded: what the pipeline runs."""

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmdiag_steps import limits
from lmdiag_steps.errors import Key, Mistake, collecting, each, raise_all, suggestion, under
from lmdiag_steps.language.syntax import names_in, parse_expression
from lmdiag_steps.study.dataset import DatasetSpec
from lmdiag_steps.study.families import Origin, members
from lmdiag_steps.study.gate import Gate
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.names import require_safe
from lmdiag_steps.study.schema import StudyFile
from lmdiag_steps.study.sensitivity import GridSpec
from lmdiag_steps.study.source import Source, merged
from lmdiag_steps.study.validation import validated

GroupReader = Callable[["Study", str, list[str], str | None], list[tuple[str, ...]]]
"""A `GroupFinder` that is given the study too."""

_CUTOFFS = ("leverage", "cooks_d", "dffits", "dfbetas", "covratio")
_SUMMARY = "n rank df_residual sigma r_squared adj_r_squared f_statistic f_p_value aic bic rss loo_rmse"


@dataclass
class Study:
    name: str
    output: Path
    source: Source
    datasets: dict[str, DatasetSpec]
    data_files: dict[str, Path]
    gate: Gate | None
    scalars: list[tuple[Key, str, list[str]]]
    """The expressions of thresholds and requirements, each with its key and the names that it may use."""
    models: dict[str, ModelSpec] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    grids: dict[str, GridSpec] = field(default_factory=dict)
    unexpanded: dict[str, list[Mistake]] = field(default_factory=dict)
    """Families whose levels could not be read from their data. Like any broken model, they stop no other."""

    def describe(self, mistake: Mistake) -> list[str]:
        """Each mistake with the file and line of the entry that it comes from."""
        return [self.source.describe(m, self._declared(m.key)) for m in each(mistake)]

    def _declared(self, key: Key) -> Key:
        if key[:1] == ("models",) and len(key) > 1 and key[1] in self.origins:
            key = ("models", self.origins[key[1]].block, *key[2:])
        return _where_set(self.source, key)

    def as_data(self) -> dict[str, Any]:
        """Everything that decides the results, and nothing about where they are made."""
        datasets = {name: spec.model_dump(mode="json") for name, spec in self.datasets.items()}
        return {
            "name": self.name,
            "datasets": datasets,
            "models": {name: spec.model_dump(mode="json") for name, spec in self.models.items()},
            "sensitivity": {name: grid.model_dump(mode="json") for name, grid in self.grids.items()},
            "gate": self.gate.model_dump(mode="json") if self.gate else None,
        }


def _where_set(source: Source, key: Key) -> Key:
    """A model's setting may stand in its own block, under `defaults` or at the top."""
    if key[:1] != ("models",) or len(key) < 3:
        return key
    return next((k for k in (key, ("defaults", *key[2:]), key[2:]) if k in source.places), key)


def resolve(source: Source, read_groups: GroupReader) -> Study:
    """Raises every mistake in the study's own structure at once, with its file and line."""
    try:
        return _resolve(source, read_groups)
    except Mistake as mistake:
        # A mistake under `defaults` is told once, not once for each model.
        placed = (Mistake(m.message, _where_set(source, m.key)) for m in each(mistake))
        found = {str(m): m for m in placed}
        in_order = sorted(found.values(), key=lambda m: source.place(m.key) or (Path(), 0))
        raise_all([Mistake(source.describe(m, m.key)) for m in in_order])
        raise


def _resolve(source: Source, read_groups: GroupReader) -> Study:
    file = validated(StudyFile, source.content)
    name = file.name or (source.files[0].stem if source.files else "study")
    found: list[Mistake] = []
    if file.name:
        with collecting(found), under("name"):
            require_safe(name)
    data_files = {key: _data_file(source, key, spec) for key, spec in file.datasets.items()}
    datasets = {key: _canonical(spec) for key, spec in sorted(file.datasets.items())}
    output = _path(file.output) if file.output else Path("results", name)
    study = Study(name, output, source, datasets, data_files, file.gate, _scalar_expressions(file))
    shared: dict[str, Any] = {"figures": file.figures, "thresholds": file.thresholds.model_dump(exclude_unset=True)}
    if len(datasets) == 1:
        shared["dataset"] = next(iter(datasets))
    shared = merged(shared, file.defaults.model_dump(exclude_unset=True))
    for block, model in sorted(file.models.items()):
        own = model.model_dump(exclude_unset=True)
        with collecting(found), under("models", block):
            require_safe(block)
            _add_models(study, block, own, shared, read_groups)
        if len(study.models) > limits.MODELS:
            raise Mistake(f"a study may have at most {limits.MODELS:,} models.", ("models",))
    study.models = dict(sorted(study.models.items()))
    for key, grid in sorted(file.sensitivity.items()):
        with collecting(found), under("sensitivity", key):
            _add_grid(study, key, grid, broken=bool(found))
    found += _check_names(study) + _check_expressions(study)
    raise_all(found)
    return study


def _data_file(source: Source, name: str, spec: DatasetSpec) -> Path:
    place = source.place(("datasets", name, "path"))
    folder = (place[0] if place else source.files[0] if source.files else Path("study.yaml")).parent
    return folder / _path(spec.path)


def _path(text: str) -> Path:
    first, *rest = text.replace("\\", "/").partition("/")  # a study written on Windows must run in CI on Linux
    # For a name such as ~old.csv, Path's own expanduser raises, and Windows makes up a user.
    home = os.path.expanduser(first)  # noqa: PTH111
    return Path("".join([home if first == "~" or Path(home).is_dir() else first, *rest]))


def _canonical(spec: DatasetSpec) -> DatasetSpec:
    """The same settings whatever the order of their keys, and with no absolute path for a result to repeat."""
    update: dict[str, Any] = {key: dict(sorted(value.items())) for key, value in spec if isinstance(value, dict)}
    if any(name in text for name in spec.derive for other, text in spec.derive.items() if other != name):
        del update["derive"]  # here the order has a meaning
    if Path(spec.path).is_absolute():
        update["path"] = Path(spec.path).name
    return spec.model_copy(update=update)


def _add_models(
    study: Study, block: str, own: dict[str, Any], shared: dict[str, Any], read_groups: GroupReader
) -> None:
    settings = {"dataset": ""} | merged(shared, own) | {key: own[key] for key in ("by", "for_each") if key in own}

    def require_dataset(name: str) -> None:
        if name not in study.datasets:
            cause = f"no dataset is named '{name}'." if name else "name the model's dataset."
            raise Mistake(cause + suggestion(name, study.datasets), ("dataset",))

    def find_groups(dataset: str, columns: list[str], subset: str | None) -> list[tuple[str, ...]]:
        require_dataset(dataset)
        try:
            with under("models", block):
                return read_groups(study, dataset, columns, subset)
        except Mistake as mistake:
            study.unexpanded[block] = each(mistake)
            raise

    try:
        expanded = list(itertools.islice(members(block, settings, shared, find_groups), limits.MODELS + 1))
    except Mistake:
        if block in study.unexpanded:
            return
        raise
    for name, origin, values in expanded:
        spec = validated(ModelSpec, values)
        require_dataset(spec.dataset)
        require_safe(name)
        if not spec.formula.strip():
            raise Mistake("a model needs a `formula`, such as y ~ x.")
        needed = {"cluster": "cluster", "hac": "order_by"}.get(spec.inference)
        if needed and not getattr(spec, needed):
            raise Mistake(f"`inference: {spec.inference}` needs `{needed}:` with a column's name.", ("inference",))
        if name in study.models:
            raise Mistake(f"the name '{name}' is also made by '{study.origins[name].block}'. Rename one.")
        study.models[name], study.origins[name] = spec, origin


def _add_grid(study: Study, name: str, grid: GridSpec, broken: bool) -> None:
    require_safe(name)
    if (size := grid.size()) > limits.SPECIFICATIONS:
        raise Mistake(f"this grid has {size:,} specifications, and the limit is {limits.SPECIFICATIONS:,}.")
    if grid.model not in study.models:
        if broken or any(grid.model.startswith(f"{block}.") for block in study.unexpanded):
            return
        raise Mistake(f"no model is named '{grid.model}'.{suggestion(grid.model, study.models)}", ("model",))
    focus = grid.focus or study.models[grid.model].focus
    if not focus:
        raise Mistake("name the terms to follow with `focus:`, here or in the model.")
    study.grids[name] = grid.model_copy(update={"focus": focus})


def _check_names(study: Study) -> list[Mistake]:
    found = []
    for section, names in (("models", study.models), ("sensitivity", study.grids)):
        seen: dict[str, str] = {}
        for name in names:
            if (other := seen.setdefault(name.casefold(), name)) != name:
                message = f"'{name}' and '{other}' would share a folder on Windows and macOS. Rename one."
                found.append(Mistake(message, (section, name)))
    return found


def _scalar_expressions(file: StudyFile) -> list[tuple[Key, str, list[str]]]:
    blocks = {("thresholds",): file.thresholds, ("defaults", "thresholds"): file.defaults.thresholds}
    blocks |= {("models", name, "thresholds"): model.thresholds for name, model in file.models.items()}
    expressions: list[tuple[Key, str | None, list[str]]] = [
        ((*key, cutoff), getattr(block, cutoff), ["n", "k"]) for key, block in blocks.items() for cutoff in _CUTOFFS
    ]
    if file.gate:
        expressions += [(("gate", "require", i), text, _SUMMARY.split()) for i, text in enumerate(file.gate.require)]
    return [(key, text, known) for key, text, known in expressions if text is not None]


def _check_expressions(study: Study) -> list[Mistake]:
    found = []
    for key, text, known in study.scalars:
        try:
            for name in names_in(parse_expression(text)):
                if name not in known:
                    raise Mistake(f"'{name}' is not known here.{suggestion(name, known)}")
        except Mistake as mistake:
            found.append(Mistake(mistake.message, key))
    return found
