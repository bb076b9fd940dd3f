"""An action's fields as the inputs of a form, and a sent form as the action's values."""

import base64
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from starlette.datastructures import FormData, UploadFile

from rebalancer.web.declarations import Action

_LINES_FROM = 1000


@dataclass(frozen=True)
class Input:
    """`kind` is an input's type, or else select or textarea."""

    name: str
    label: str
    hint: str
    kind: str
    required: bool
    choices: dict[str, str]


@cache
def inputs_of(action: type[Action]) -> list[Input]:
    """From the schema that the API publishes. The reason comes last."""
    schema, inputs = action.model_json_schema(), []
    for name, field in action.model_fields.items():
        shape = schema["properties"][name]
        shape, may_be_empty = shape.get("anyOf", [shape])[0], "anyOf" in shape
        shape = schema["$defs"][shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
        choices = {value: value.replace("_", "-") for value in shape.get("enum", ())}
        if shape["type"] == "boolean" and may_be_empty:
            choices = {"": "judge from the prices", "true": "yes", "false": "no"}
        kind = "select" if choices else _kind(shape)
        label = field.title or name.capitalize()
        inputs.append(Input(name, label, field.description or "", kind, field.is_required(), choices))
    return sorted(inputs, key=lambda each: each.name == "reason")


def _kind(shape: Mapping[str, Any]) -> str:
    if shape.get("format") == "date":
        return "date"
    text = "textarea" if shape.get("maxLength", 0) > _LINES_FROM else "text"
    return {"boolean": "checkbox", "number": "number", "integer": "number", "object": "file"}.get(
        shape["type"], text
    )


async def values_of(form: FormData) -> dict[str, Any]:
    """As the API would be sent them. What was left empty is left out."""
    values: dict[str, Any] = {}
    for name, value in form.items():
        if isinstance(value, UploadFile):
            if value.filename:
                values[name] = {"name": value.filename, "content": base64.b64encode(await value.read())}
        elif value.strip():
            values[name] = value
    return values


def in_words(errors: Iterable[Mapping[str, Any]], labels: Mapping[str, str] | None = None) -> str:
    """Pydantic's errors, without the input, which may be a whole file."""
    sentences = []
    for error in errors:
        where = ".".join(str(part) for part in error["loc"] if part not in ("body", "query", "path"))
        what = "this is needed" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
        sentences.append(f"{(labels or {}).get(where, where)}: {what}." if where else f"{what}.")
    return " ".join(sentences)
