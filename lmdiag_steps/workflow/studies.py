"""Open a study from its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lmdiag_steps.errors import under
from lmdiag_steps.study.resolved import Study, resolve
from lmdiag_steps.study.source import Source


def open_study(files: Sequence[Path], overrides: dict[str, Any] | None = None) -> Study:
    source = Source()
    for file in files:
        source.add_file(file.absolute())
    source.override(overrides or {})
    return resolve_source(source)


def resolve_source(source: Source) -> Study:
    datasets: dict[str, Any] = {}

    def read_groups(study: Study, name: str, columns: list[str], subset: str | None) -> list[tuple[str, ...]]:
        # Only a study that takes `by` levels from its data pays for these imports while it is planned.
        from lmdiag_steps.data.dataset import read_dataset
        from lmdiag_steps.data.levels import groups_in_use

        if name not in datasets:
            with under("datasets", name):
                datasets[name] = read_dataset(study.data_files[name], study.datasets[name])
        return groups_in_use(datasets[name], columns, subset)

    return resolve(source, read_groups)
