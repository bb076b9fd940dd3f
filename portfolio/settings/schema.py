"""The JSON schema of the configuration, with which editors complete and check the file."""

import json
import math
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from portfolio.describing import Shape, any_of, stated_default
from portfolio.registry import CODE_NAME, Choice
from portfolio.settings.configuration import Config
from portfolio.validation import Settings

_NO_OPTIONS: Shape = {"type": "object", "properties": {}, "additionalProperties": False}


def configuration_schema() -> str:
    schema = {"$schema": _ForToml.schema_dialect, "title": "Rebalancer's configuration", **schema_of(Config)}
    return json.dumps(schema, indent=2, allow_nan=False) + "\n"


def schema_of(model: type[Settings]) -> Shape:
    return model.model_json_schema(schema_generator=_ForToml)


class _ForToml(GenerateJsonSchema):
    """What a user may write: with shorthands, and without null, which TOML lacks."""

    # The editors of TOML know no later one.
    schema_dialect = "http://json-schema.org/draft-07/schema#"

    def model_schema(self, schema: Any) -> Shape:
        model = schema["cls"]
        if issubclass(model, Choice):
            return _choice(model)
        table = super().model_schema(schema)
        # A class's name and docstring are for programmers.
        table = {key: value for key, value in table.items() if key not in ("title", "description")}
        for key, shape in table["properties"].items():
            if "$ref" in shape:  # This dialect ignores all that stands beside a reference.
                shape["allOf"] = [{"$ref": shape.pop("$ref")}]
            if shape.get("format") == "path":  # Only pydantic knows that one.
                del shape["format"]
            default = stated_default(model.model_fields[key])
            if isinstance(default, str) or (isinstance(default, int | float) and math.isfinite(default)):
                shape["default"] = default
        return model.with_shorthands(table)

    def function_before_schema(self, schema: Any) -> Shape:
        shape = getattr(schema["function"]["function"], "written_as", lambda same: same)
        return shape(self.generate_inner(schema["schema"])) if callable(shape) else dict(shape)

    function_after_schema = function_before_schema

    def default_schema(self, schema: Any) -> Shape:
        return self.generate_inner(schema["schema"])

    nullable_schema = default_schema

    def str_schema(self, schema: Any) -> Shape:
        text = super().str_schema(schema)
        return text | {"type": ["string", "integer"]} if self._config.coerce_numbers_to_str else text

    def tuple_schema(self, schema: Any) -> Shape:
        shape = super().tuple_schema(schema)
        # The only tuples of a fixed length are [low, high].
        if ends := shape.pop("prefixItems", None):
            shape["items"] = ends[0]
        return shape

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _choice(model: type[Choice]) -> Shape:
    """A name, or a table of one and its options. Those of a user's function may be any."""
    built_in, installed = model.built_in_names(), list(model.registry.installed())
    own = any_of({"type": "string", "pattern": f"^{CODE_NAME.pattern}$"}, *_among(installed))
    options = [({"const": name}, schema_of(each)) for name, each in model.options_by_name().items()]
    tables = [
        {**table, "properties": {"name": name, **table["properties"]}, "required": ["name"]}
        for name, table in [
            *options,
            *((names, _NO_OPTIONS) for names in _among(built_in)),
            (own, _NO_OPTIONS | {"additionalProperties": True}),
        ]
    ]
    return any_of(*_among(built_in), own, *tables)


def _among(names: list[str]) -> list[Shape]:
    return [{"enum": names}] if names else []
