"""Applying a dataset's block to the table that a reader found."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import pyarrow as pa

from lmdiag_steps.data.arrow import to_arrow
from lmdiag_steps.data.columns import Column, Dataset, Numbers
from lmdiag_steps.data.derived import marked
from lmdiag_steps.data.files.cells import typed_column
from lmdiag_steps.data.files.request import Request
from lmdiag_steps.data.files.source import ROW_NAMES, Cells, Source, no_rows, tidy_names
from lmdiag_steps.data.store import LazyDataset
from lmdiag_steps.errors import Key, Mistake, raise_all, under
from lmdiag_steps.language.nodes import brief, names_in
from lmdiag_steps.language.syntax import parse_expression
from lmdiag_steps.study.dataset import DatasetSpec

_NUMBERING = re.compile(r"[\d\s.e+-]*")
_NAMES_SAMPLED = 1000


def declare(source: Source, spec: DatasetSpec) -> Dataset:
    """Only columns whose declarations can fail are typed now; the others wait until they are asked for."""
    if not source.n_rows or not source.names:
        raise no_rows(spec)
    position = {name: i for i, name in enumerate(tidy_names(source.names, spec.path))}
    names = [name for name in position if name != ROW_NAMES or spec.id == name]
    labels = {name: source.labels[i] for name, i in position.items() if source.labels.get(i)}
    unused_row_names = spec.id is None and ROW_NAMES in position and _are_names(source.read(position[ROW_NAMES]))
    settled: dict[str, Column] = {}
    broken: set[str] = set()
    found = list(_unknown_columns(spec, [*position, *spec.derive]))

    def load(name: str) -> Column:
        if name in broken:
            raise Mistake(f"This needs '{name}', so mend that first.")
        if name in settled:
            return settled[name]
        # Levels declared for a column that `derive` replaces are those of the new column.
        own = spec.model_copy(update={"factors": {}, "ordered": {}}) if name in spec.derive else spec
        request = Request(name, own, source.place, source.decimal, source.value_labels.get(position[name], {}))
        return typed_column(source.read(position[name]), request)

    def so_far() -> Dataset:
        return LazyDataset(names, source.n_rows, spec.id, labels, load, unused_row_names)

    @contextmanager
    def settling(name: str) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            broken.add(name)
            found.append(mistake)

    for name in names:
        if name in spec.factors or name in spec.ordered or name in spec.dates:
            with settling(name):
                settled[name] = load(name)
    for name in _deriving_order(spec.derive, names):
        with settling(name):
            settled[name] = _derived(name, so_far(), source, spec)
        if name not in names:
            names.append(name)
    raise_all(found)
    return so_far()


def _are_names(cells: Cells) -> bool:
    """R and pandas number the rows that nobody has named."""
    try:
        first = cells[:_NAMES_SAMPLED].cast(pa.large_string()).to_pylist()
    except pa.ArrowException:
        return False
    return not all(_NUMBERING.fullmatch(cell or "") for cell in first)


def _deriving_order(derive: Mapping[str, str], present: Sequence[str]) -> list[str]:
    """As written, but a new column is made before one that needs it: many tools sort a YAML file's keys."""
    needs: dict[str, set[str]] = {name: set() for name in derive}
    for name, text in derive.items():
        with suppress(Mistake):  # reported when the column is made
            needs[name] = {used for used in names_in(parse_expression(text)) if used in derive and used not in present}
    order = []
    while needs:
        ready = (name for name, used in needs.items() if needs.keys().isdisjoint(used))
        order.append(next(ready, next(iter(needs))))
        del needs[order[-1]]
    return order


def _derived(name: str, dataset: Dataset, source: Source, spec: DatasetSpec) -> Column:
    from lmdiag_steps.data.expressions import Scope

    scope = Scope.of(dataset)
    with under("derive", name):
        node = parse_expression(spec.derive[name])
        value = scope.single(node)
    column = value.column
    if not column.doubt and (name in spec.factors or name in spec.ordered):
        cells = to_arrow(column.values if isinstance(column, Numbers) else column)
        column = typed_column(cells, Request(name, spec.model_copy(update={"na": []}), source.place))
    return marked(column, value.undefined, {name: brief(node)} | scope.definitions(node))


def _unknown_columns(spec: DatasetSpec, names: list[str]) -> Iterator[Mistake]:
    named: list[tuple[str, Key]] = [] if spec.id is None else [(spec.id, ("id",))]
    for key in ("na", "dates", "factors", "ordered"):
        if isinstance(block := getattr(spec, key), dict):
            named += [(name, (key, name)) for name in block]
    for name, place in named:
        if name not in names:
            yield spec.no_column(name, names, place)
    for name in spec.ordered:
        if name in spec.factors:
            yield Mistake(f"'{name}' is under both factors and ordered. Keep one.", ("ordered", name))
