"""The setting that chooses a penalty and its strength."""

import math
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from portfolio.describing import Shape, any_of
from portfolio.validation import Settings


class Penalty(Settings):
    """A term that pulls weights towards zero."""

    name: Literal["l1", "l2", "lq", "log"] = Field(
        description="The penalty's shape. `l1` gives fewer shorts, `l2` spreads the weights, and `lq` and "
        "`log` give few positions."
    )
    strength: float | Literal["auto"] = Field(
        "auto",
        description="How strong it is, as a multiple of the average ticker's variance. With `auto`, it is "
        "chosen on held-out days.",
    )
    q: float = Field(
        default=0.5, gt=0, lt=1, description="The power of `lq`. A lower one favours fewer positions."
    )
    phi: float = Field(
        default=0.01, gt=0, lt=1, description="The weight, as a fraction, below which `log` is nearly linear."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, penalty: Any) -> Any:
        return {"name": penalty} if isinstance(penalty, str) else penalty

    @classmethod
    def with_shorthands(cls, table: Shape) -> Shape:
        return any_of({"enum": table["properties"]["name"]["enum"]}, table)

    @field_validator("strength", mode="before")
    @classmethod
    def _auto_or_number(cls, strength: Any) -> Any:
        is_auto = isinstance(strength, str) and strength == "auto"
        if not is_auto and not (isinstance(strength, int | float) and 0 <= strength < math.inf):
            raise ValueError(f'give "auto" or a number of at least 0, not {strength!r}')
        return strength

    @model_validator(mode="after")
    def _refuse_stray_shape(self) -> Self:
        for key, owner in (("q", "lq"), ("phi", "log")):
            if self.name != owner and getattr(self, key) != Penalty.model_fields[key].default:
                raise ValueError(f"{key} belongs to penalty {owner}, not {self.name}")
        return self
