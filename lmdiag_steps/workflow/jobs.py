"""A study's jobs and their cache keys.

A key is a digest of everything that decides a job's files: the code, the data's content, the job's own settings and
the keys of the jobs it reads.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lmdiag_steps.digests import code_digest, file_digest, value_digest
from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.formula import parse_formula
from lmdiag_steps.language.nodes import names_in
from lmdiag_steps.language.syntax import parse_expression
from lmdiag_steps.steps import catalog
from lmdiag_steps.steps.inputs import TYPED_COPY, DatasetInputs, GridInputs, Inputs, ModelInputs, StudyInputs
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.study.names import distinct_slugs, slug
from lmdiag_steps.study.resolved import Study

MODEL_RULES = tuple(step.name for step in catalog.STEPS)
GRID_RULES = ("specifications", "sensitivity")
RULES = ("load", *MODEL_RULES, *GRID_RULES, "summarise")


@dataclass(eq=False, slots=True)
class Job:
    rule: str
    """`catalog.module_of` gives its module."""
    name: str
    key: str
    folder: Path
    inputs: Inputs
    after: tuple["Job", ...]
    section: tuple[str, ...]
    """Its block of the study file."""


def cache_folder(study: Study) -> Path:
    """Studies with different results folders never share a cache."""
    return Path(".lmdiag", f"{slug(study.name)}-{value_digest(study.output.as_posix())[:6]}")


def plan_jobs(study: Study, cache: Path) -> list[Job]:
    """Each job comes after those that it reads, and the study's summary is last."""
    resolved = study.as_data()
    # Windows keeps bare names such as aux and con for devices.
    slugs = {name: f"data-{safe}" for name, safe in distinct_slugs(study.datasets).items()}
    digests = {name: file_digest(study.data_files[name]) for name in sorted({m.dataset for m in study.models.values()})}
    loads = {
        name: Job(
            "load",
            slugs[name],
            value_digest(code_digest(), name, digest, resolved["datasets"][name] | {"labels": {}}),
            cache / "datasets" / slugs[name],
            DatasetInputs(study.data_files[name], study.datasets[name].model_copy(update={"labels": {}}), digest),
            (),
            ("datasets", name),
        )
        for name, digest in digests.items()
    }
    jobs, fits = list(loads.values()), {}
    for name, spec in study.models.items():
        fits[name], *later = _model_jobs(study, name, resolved["models"][name], loads[spec.dataset])
        jobs += [fits[name], *later]
    for name, grid in study.grids.items():
        jobs += _grid_jobs(study, name, resolved, fits[grid.model], cache)
    inputs = StudyInputs(
        study.name, study.models, study.origins, study.grids, study.gate, resolved, digests, study.unexpanded
    )
    origins = {name: [origin.block, origin.choices] for name, origin in study.origins.items()}
    unexpanded = {name: list(map(str, found)) for name, found in study.unexpanded.items()}
    key = value_digest(code_digest(), resolved, origins, unexpanded, [job.key for job in jobs])
    return [*jobs, Job("summarise", "study", key, study.output, inputs, tuple(jobs), ())]


def _model_jobs(study: Study, name: str, settings: dict[str, Any], load: Job) -> Iterator[Job]:
    spec, folder = study.models[name], study.output / "models" / name
    # Switching the reweighted fit on or off changes no row of the declared one.
    design = [None if isinstance(settings[key], bool) else settings[key] for key in catalog.DESIGN_SETTINGS]
    design_key = value_digest(load.key, design)
    shared = ModelInputs(name, spec, load.folder / TYPED_COPY, folder, load.key, design_key)
    labels = {} if spec.figures == "none" else _labels_of(spec, study.datasets[spec.dataset].labels)
    undrawn = spec.model_copy(update={"figures": "none"})
    planned: dict[tuple[str, str], Job] = {}
    for step in catalog.STEPS:
        if not step.applies(spec):
            continue
        draws = "figures" in step.settings and spec.figures in step.draws
        inputs = replace(
            shared,
            step=step.name,
            spec=spec if draws else undrawn,
            labels=labels if draws and step.labelled else {},
            membership=study.origins[name].membership if step.name == "advice" else None,
        )
        own = [
            [inputs.spec.figures if key == "figures" else settings[key] for key in step.settings],
            [settings["thresholds"][key] for key in step.thresholds],
            inputs.labels,
            inputs.membership,
        ]
        is_diagnostic = step.folder is None
        for fit in ("base", "wls") if is_diagnostic and spec.wls else ("wls" if step.folder == "wls/fit" else "base",):
            if is_diagnostic:
                read = [("wls" if rule == "fit" and fit == "wls" else rule, fit) for rule in step.after]
            else:
                read = [
                    (rule, on) for rule in step.after for on in ("base", "wls") if on == "base" or "wls" in step.after
                ]
            after = tuple(planned[earlier] for earlier in read if earlier in planned) or (load,)
            planned[step.name, fit] = Job(
                step.name,
                f"{name}.{fit}" if is_diagnostic else name,
                value_digest(step.name, name, fit, design_key, own, [job.key for job in after]),
                folder / (f"{fit}/{step.name}" if step.folder is None else step.folder),
                replace(inputs, fit=fit) if fit == "wls" else inputs,
                after,
                ("models", name),
            )
    # In this order a worker needs only one fit at a time.
    yield from sorted(
        planned.values(), key=lambda job: any(getattr(j.inputs, "fit", "") == "wls" for j in (job, *job.after))
    )


def _labels_of(spec: ModelSpec, labels: dict[str, str]) -> dict[str, str]:
    """Those of the columns that a model's figures can name. A derived column has only its own label."""
    with suppress(Mistake):
        if labels and not (formula := parse_formula(spec.formula)).has_dot:
            named = set(formula.names)
            for column in filter(None, (spec.order_by, spec.cluster)):
                named.add(column)
                with suppress(Mistake):  # here a name needs no backticks
                    named.update(names_in(parse_expression(column)))
            return {column: label for column, label in labels.items() if column in named}
    return labels


def _grid_jobs(study: Study, name: str, resolved: dict[str, Any], fit: Job, cache: Path) -> list[Job]:
    grid, section = study.grids[name], ("sensitivity", name)
    assert isinstance(fit.inputs, ModelInputs)
    # Small grids spread over a few cores; large ones stay at a number of jobs that costs nothing to schedule.
    size = grid.size()
    step = min(max(-(-size // 16), 32), 2048)
    batches = {
        cache / "grids" / name / str(i): range(i * step, min(i * step + step, size)) for i in range(-(-size // step))
    }
    # A grid has no use for these, and does not see them. It reweights whether or not the model does.
    spec = study.models[grid.model]
    fitting = spec.model_copy(update={"figures": "none", "explore": False, "benchmark": None, "wls": spec.wls or True})
    inputs = GridInputs(name, grid, replace(fit.inputs, step=None, spec=fitting), tuple(batches), range(size))
    key = value_digest(name, fit.key, fitting.model_dump(mode="json"), resolved["sensitivity"][name])
    jobs = [
        Job(
            "specifications",
            f"{name}.{i}",
            value_digest(key, i),
            folder,
            replace(inputs, specifications=rows),
            (fit,),
            section,
        )
        for i, (folder, rows) in enumerate(batches.items())
    ]
    folder = study.output / "sensitivity" / name
    drawn = replace(inputs, model=replace(inputs.model, spec=fitting.model_copy(update={"figures": spec.figures})))
    return [*jobs, Job("sensitivity", name, value_digest(key, spec.figures), folder, drawn, tuple(jobs), section)]
