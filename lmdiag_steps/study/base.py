"""What every block of the study file has in common."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Block(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            """A field is missing only from a step's own copy, which holds what is in its cache key."""
            if name not in type(self).model_fields:
                return super().__getattr__(name)
            field = "thresholds" if type(self).__name__ == "Thresholds" else "settings"
            raise AttributeError(
                f'add "{name}" to `{field}` in the STEP of this diagnostic, or in the Step of steps/catalog.py: '
                "a step may read only what it declares"
            )


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).upper()
    return str(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
"""A name, level or expression. YAML reads `1` and `true` as other types; here they are text, spelt as R does."""

Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=list[Text] | Text)]
"""One text, or a list of them."""
