"""The setting that chooses an estimator: a name, a table of a name and options, or a blend."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, ValidationInfo, field_validator

from portfolio.covariance.registry import ESTIMATORS, Entry
from portfolio.describing import any_of, table_of, written_as
from portfolio.registry import Choice
from portfolio.validation import Settings

BLEND = "blend"
_PART = {"type": "object", "required": ["name", "weight"]}


class Estimator(Choice):
    """`"upgma"`, `{name = "signature", level = 5}` or `{name = "blend", parts = {qis = 0.7, upgma = 0.3}}`.

    Options left out are filled in, so a stored setting keeps its meaning if a default changes.
    """

    registry = ESTIMATORS

    @classmethod
    def built_in_names(cls) -> list[str]:
        return [*ESTIMATORS, BLEND]

    @classmethod
    def options_by_name(cls) -> Mapping[str, type[Settings]]:
        own = {name: entry.options for name, entry in ESTIMATORS.items() if entry.options.model_fields}
        return {**own, BLEND: _BlendOptions}

    @classmethod
    def built_in_options(cls, name: str, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        schema = _BlendOptions if name == BLEND else ESTIMATORS[name].options
        if not schema.model_fields:
            return super().built_in_options(name, options, info)
        return dict(schema.model_validate(options, context=info.context))

    @property
    def shown_options(self) -> dict[str, Any]:
        if self.user_code is not None:
            return super().shown_options
        fields = ESTIMATORS[self.name].options.model_fields
        return {key: value for key, value in self.options.items() if value != fields[key].default}

    @property
    def entries(self) -> list[Entry]:
        """The built-in estimators that it runs."""
        if self.name == BLEND:
            return [entry for part in self.options["parts"] for entry in part.entries]
        return [] if self.user_code is not None else [ESTIMATORS[self.name]]

    @property
    def uses_factors(self) -> bool:
        return any(entry.in_factor_form for entry in self.entries)

    def __str__(self) -> str:
        if self.name == BLEND:
            return f"blend({' + '.join(f'{part.weight:g} {part}' for part in self.options['parts'])})"
        return super().__str__()


class BlendPart(Estimator):
    """Weights are relative: they need not sum to 1."""

    model_config = ConfigDict(defer_build=False)

    weight: float = Field(
        gt=0,
        allow_inf_nan=False,
        description="Its share of the blend. Only the ratios of the weights matter.",
    )


class _BlendOptions(Settings):
    parts: tuple[BlendPart, ...] = Field(
        description="The estimators to average, as `{ qis = 0.7, upgma = 0.3 }` or as a list of tables with "
        "`name`, `weight` and any options."
    )

    @field_validator("parts", mode="before")
    @classmethod
    @written_as(any_of(table_of({"type": "number"}), {"type": "array", "items": _PART}))
    def _from_weights_by_name(cls, parts: Any) -> Any:
        if isinstance(parts, Mapping):
            return [{"name": name, "weight": weight} for name, weight in parts.items()]
        return parts

    @field_validator("parts")
    @classmethod
    def _not_empty(cls, parts: tuple[BlendPart, ...]) -> tuple[BlendPart, ...]:
        if not parts:
            raise ValueError("a blend needs at least one estimator")
        return parts
