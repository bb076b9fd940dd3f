"""The setting that chooses an estimator: a name, a table of a name and options, or a blend."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, field_validator, model_validator

from portfolio.covariance.registry import ESTIMATORS
from portfolio.validation import Settings, suggest

BLEND = "blend"


class Estimator(Settings):
    """`"upgma"`, `{name = "signature", level = 5}` or `{name = "blend", parts = {qis = 0.7, upgma = 0.3}}`.

    Options left out are filled in, so a stored setting keeps its meaning if a default changes.
    """

    model_config = ConfigDict(extra="allow")

    name: str

    @model_validator(mode="before")
    @classmethod
    def _check_name_and_options(cls, values: Any) -> Any:
        if isinstance(values, str):
            values = {"name": values}
        if not isinstance(values, Mapping) or "name" not in values:
            raise ValueError("give an estimator's name, or a table with a `name` and its options")
        name, names = values["name"], [*ESTIMATORS, BLEND]
        if name not in names:
            raise ValueError(f"{name!r} is not an estimator. {suggest(name, names)}")
        schema = _BlendOptions if name == BLEND else ESTIMATORS[name].options
        options = {key: value for key, value in values.items() if key not in cls.model_fields}
        if options and not schema.model_fields:
            raise ValueError(f"{name} takes no options; remove {', '.join(map(str, options))}")
        return {**values, **dict(schema.model_validate(options))}

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    def __str__(self) -> str:
        if self.name == BLEND:
            return f"blend({' + '.join(f'{part.weight:g} {part}' for part in self.options['parts'])})"
        fields = ESTIMATORS[self.name].options.model_fields
        changed = [f"{key}={value:g}" for key, value in self.options.items() if value != fields[key].default]
        return f"{self.name}({', '.join(changed)})" if changed else self.name


class BlendPart(Estimator):
    """Weights are relative: they need not sum to 1."""

    model_config = ConfigDict(defer_build=False)

    weight: float = Field(gt=0, allow_inf_nan=False)


class _BlendOptions(Settings):
    parts: tuple[BlendPart, ...]

    @field_validator("parts", mode="before")
    @classmethod
    def _from_weights_by_name(cls, parts: Any) -> Any:
        if not parts:
            raise ValueError("a blend needs at least one estimator")
        if isinstance(parts, Mapping):
            return [{"name": name, "weight": weight} for name, weight in parts.items()]
        return parts
