"""What a setting tells of itself, for editors, `help`, the console and the reference."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel
from pydantic.fields import FieldInfo

# A JSON schema.
Shape: TypeAlias = dict[str, Any]
Validator = TypeVar("Validator", bound=Callable[..., Any])

TEXT: Shape = {"type": "string"}
# A description may end by naming the page of the manual that says more.
PAGE = re.compile(r" See docs/([\w-]+\.md)(#[\w-]+)?\.$")


def written_as(shape: Shape | Callable[[Shape], Shape]) -> Callable[[Validator], Validator]:
    """Says what a validator takes, if that is not its field's type. A function gets the type's shape."""

    def mark(validator: Validator) -> Validator:
        validator.written_as = shape  # type: ignore[attr-defined]
        return validator

    return mark


def any_of(*shapes: Shape) -> Shape:
    return {"anyOf": [each for shape in shapes for each in shape.get("anyOf", [shape])]}


def table_of(values: Shape) -> Shape:
    return {"type": "object", "additionalProperties": values}


def stated_default(field: FieldInfo) -> Any:
    """As a user would write it. It is `...` where there is none, or it depends on other keys."""
    if field.is_required() or field.default_factory_takes_validated_data:
        return ...
    default = field.default_factory() if field.default_factory else field.default  # type: ignore[call-arg]
    return getattr(default, "name", {}) if isinstance(default, BaseModel) else default


def in_plain_text(field: FieldInfo) -> str:
    """Its description, for a page that can show no Markdown and link to no manual."""
    return PAGE.sub("", field.description or "").replace("`", "")
