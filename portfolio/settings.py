"""The base of all settings: frozen, strict about keys, with errors that name the nearest valid value."""

import difflib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from portfolio.errors import InputError

_MOST_LISTED = 40


def suggest(given: object, choices: Iterable[str]) -> str:
    """A sentence that offers the valid value nearest to a mistaken one, or else lists them."""
    valid = sorted(choices)
    by_lowercase = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(str(given).lower(), by_lowercase, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{by_lowercase[nearest[0]]}'?"
    return f"Choose from: {', '.join(valid[:_MOST_LISTED])}{', ...' * (len(valid) > _MOST_LISTED)}."


def _beside_configuration(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path.expanduser()


SettingsPath = Annotated[Path, AfterValidator(_beside_configuration)]


class Settings(BaseModel):
    """Validators raise ValueError; `parse` turns every problem into one InputError."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings")

    @classmethod
    def parse(cls, values: Any, *, folder: Path | None = None) -> Self:
        """Validate `values`, taking relative paths from `folder`."""
        try:
            return cls.model_validate(values, context={"folder": folder or Path.cwd()})
        except ValidationError as error:
            raise InputError("\n".join(dict.fromkeys(map(_describe, error.errors())))) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config.get("extra") == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    context = {"key": str(key), "hint": suggest(key, cls.model_fields)}
                    raise PydanticCustomError("unknown_key", "unknown key. {hint}", context)
        return values


def _describe(error: ErrorDetails) -> str:
    # Pydantic puts the names of union members, such as "list[str]", among the keys.
    keys = [str(part) for part in error["loc"] if not re.search(r"\[|^(int|str|float|bool)$", str(part))]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "unknown_key":
        keys.append(error["ctx"]["key"])
    elif error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        message = f"{error['input']!r} is not valid. {suggest(error['input'], choices)}"
    elif error["type"] not in ("value_error", "missing"):
        message = f"{message}, not {error['input']!r:.60}"
    return f"{'.'.join(keys)}: {message}" if keys else message
