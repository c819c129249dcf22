"""Find every mistake that a study would meet on its data, without fitting."""

from lmdiag_steps.data.columns import Dataset
from lmdiag_steps.data.dataset import read_dataset
from lmdiag_steps.data.design import build_design
from lmdiag_steps.data.expressions import evaluate_scalar
from lmdiag_steps.errors import Mistake, collecting, raise_all, under
from lmdiag_steps.study.model import Explore
from lmdiag_steps.study.resolved import Study


def mistakes_in(study: Study) -> list[Mistake]:
    found = [mistake for family in study.unexpanded.values() for mistake in family]
    for key, text, names in study.scalars:
        with collecting(found), under(*key):
            evaluate_scalar(text, dict.fromkeys(names, 1.0))
    for name, spec in study.datasets.items():
        with collecting(found), under("datasets", name):
            dataset = read_dataset(study.data_files[name], spec)
            found += spec.unknown_labels(name, dataset.names)
            for model in (model for model, settings in study.models.items() if settings.dataset == name):
                with collecting(found), under("models", model):
                    _check_model(study, model, dataset)
    return list({str(mistake): mistake for mistake in found}.values())


def _check_model(study: Study, model: str, dataset: Dataset) -> None:
    spec = study.models[model]
    design = build_design(dataset, spec)
    found: list[Mistake] = []
    with collecting(found):
        design.require_errors_of(spec)
    named_terms = {
        "focus": spec.focus,
        "benchmark": [spec.benchmark] if spec.benchmark else None,
        "explore": spec.explore.surface if isinstance(spec.explore, Explore) else None,
    }
    for key, names in named_terms.items():
        with collecting(found), under(key):
            design.find_terms(names or [])
    for name, grid in study.grids.items():
        if grid.model == model:
            from lmdiag_steps.grid.survey import grid_mistakes

            with collecting(found), under("sensitivity", name):
                raise_all(grid_mistakes(dataset, spec, grid))
    raise_all(found)
