"""The templates, and what they may call."""

import re
from base64 import b64encode
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lmdiag_steps.report import cells
from lmdiag_steps.report.sections import Styled, Table
from lmdiag_steps.verdicts.phrases import counted, number

_SHORT_NAME = 14  # characters that fit a phone's first column
_JOINTS = re.compile(r"(?<=[_.])(?=[^_.])")


class Figure(NamedTuple):
    title: str
    source: str
    width: int
    height: int


def embedded(title: str, png: bytes) -> Figure:
    source = Markup(f"data:image/png;base64,{b64encode(png).decode()}")
    return Figure(title, source, int.from_bytes(png[16:20]), int.from_bytes(png[20:24]))


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def _laid_out(table: Table) -> tuple[list[tuple[str, bool]], list[list[Styled]]]:
    """The headings, each with whether it stands over numbers, and the rows."""
    rows = [list(map(cells.styled, row)) for row in table.rows]
    return [(name, all("number" in row[i].style for row in rows)) for i, name in enumerate(table.columns)], rows


def _stacks(table: Table) -> bool:
    """A lone row, or a list of models, has no columns to read down either."""
    of_models = any(isinstance(row[0], Styled) and row[0].href for row in table.rows)
    return table.stacks or of_models or len(table.rows) == 1


def _breakable(name: str) -> Markup:
    """A browser sees one word in `a_long.name`, and would break it at any letter."""
    return Markup("<wbr>").join(_JOINTS.split(name) if len(name) > _SHORT_NAME else [name])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "counted": counted, "laid_out": _laid_out}
    environment.filters |= {"stacks": _stacks, "breakable": _breakable}
    environment.globals |= {"STATUS_WORDS": cells.STATUS_WORDS, "BADNESS": cells.BADNESS}
    return environment
