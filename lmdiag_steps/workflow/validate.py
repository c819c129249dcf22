"""Find every mistake that a study would meet on its data, without fitting."""

from lmdiag_steps.data.dataset import read_dataset
from lmdiag_steps.data.design import build_design
from lmdiag_steps.errors import Mistake, collecting, under
from lmdiag_steps.study.resolved import Study


def mistakes_in(study: Study) -> list[Mistake]:
    found = [mistake for family in study.unexpanded.values() for mistake in family]
    for name, spec in study.datasets.items():
        with collecting(found), under("datasets", name):
            dataset = read_dataset(study.data_files[name], spec)
            for model, settings in study.models.items():
                if settings.dataset == name:
                    with collecting(found), under("models", model):
                        design = build_design(dataset, settings)
                        with collecting(found), under("models", model, "focus"):
                            design.find_terms(settings.focus)
    return list({str(mistake): mistake for mistake in found}.values())
