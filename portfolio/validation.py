"""The base of all settings: frozen, strict about keys, with errors that name the nearest valid value."""

import difflib
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, cast, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from portfolio.describing import Shape, any_of, written_as
from portfolio.errors import InputError
from portfolio.wording import either

_MOST_LISTED = 60
_LARGEST_PERCENTAGE = 1000
# A key that is this like a valid one is misspelt, even if another table has it.
_MISSPELT = 0.85
# A key that more tables have, such as `path`, points to none of them.
_MOST_HOMES = 2
_PLAINER = {
    "tuple_type": "must be a list in square brackets",
    "dict_type": "must be a table of keys and values",
    "model_type": "must be a table of keys and values",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number, such as 0.05",
    "bool_parsing": "must be true or false",
}


def suggest(given: object, choices: Iterable[str], if_many: str = "") -> str:
    """A sentence that offers the valid value nearest to a mistaken one, or else lists them.

    if_many: what to say in place of a list that would be cut short.
    """
    valid = sorted(choices)
    by_lowercase = {choice.lower(): choice for choice in valid}
    nearest = difflib.get_close_matches(str(given).lower(), by_lowercase, n=1)
    if nearest:
        return f"Did you mean '{by_lowercase[nearest[0]]}'?"
    if if_many and len(valid) > _MOST_LISTED:
        return if_many
    return f"Choose from: {', '.join(valid[:_MOST_LISTED])}{', ...' * (len(valid) > _MOST_LISTED)}."


def refuse_percentages(values: Mapping[str, float | None], most: float) -> None:
    """A limit of 5 that was meant as 5% never binds, and nothing else would show it."""
    for key, value in values.items():
        if value is not None and most < abs(value) < math.inf:
            raise ValueError(as_percentage(key, value))


def as_percentage(key: str, value: float) -> str:
    if abs(value) > _LARGEST_PERCENTAGE:
        return f"{key}: {value:g} would mean {value:,.0%}. Give a fraction, such as 0.05, and not an amount."
    return f"{key}: {value:g} would mean {value:,.0%}. {_as_fraction(value)}"


def _as_fraction(percentage: float) -> str:
    return f"Write {percentage:g}% as {percentage / 100:g}."


def is_whole_number(given: object, least: float, most: float = math.inf) -> bool:
    return isinstance(given, Integral) and not isinstance(given, bool) and least <= int(given) <= most


def wrong_type(name: str, wanted: str, given: object) -> InputError:
    """For an argument of a Python function."""
    kind = "None" if given is None else f"a value of type {type(given).__name__}"
    hint = " Convert it with .to_pandas()." if hasattr(type(given), "to_pandas") else ""
    return InputError(f"{name}: pass {wanted}, not {kind}.{hint}")


def as_path(name: str, given: object) -> Path:
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    if not isinstance(text, str):
        raise wrong_type(name, "a path", given)
    try:
        return _usable_path(Path(text))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def require_callback(name: str, given: object) -> None:
    if given is not None and not callable(given):
        raise wrong_type(name, "a function", given)


def _usable_path(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError(f"{str(path)!r:.60} is not a path.")
    try:
        return path.expanduser()
    except RuntimeError:  # No such user: the tilde is part of a name, as in an office program's ~$copy.
        return path


def _beside_configuration(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / _usable_path(path)


@written_as(lambda several: any_of(several, several["items"]))
def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


SettingsPath = Annotated[Path, AfterValidator(_beside_configuration)]
ONE_OR_SEVERAL = BeforeValidator(_as_list)


class Settings(BaseModel):
    """Validators raise ValueError; `parse` turns every problem into one InputError."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings")
    # For keys that users of other tools try, what to write instead.
    instead_of: ClassVar[Mapping[str, str]] = {}

    @classmethod
    def parse(
        cls, values: Any, *, folder: Path | None = None, code_folders: Sequence[Path] | None = None
    ) -> Self:
        """Validate `values`, taking relative paths from `folder`.

        code_folders: where a user's modules may lie. Without it, code that `values` name is never imported.
        """
        context = {"folder": folder or Path.cwd(), "code_folders": code_folders and tuple(code_folders)}
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as error:
            # A default that depends on a faulty key is no second fault.
            faults = [each for each in error.errors() if each["type"] != "default_factory_not_called"]
            raise InputError("\n".join(dict.fromkeys(_describe(each, cls) for each in faults))) from None

    @classmethod
    def taken_from(cls, settings: "Settings") -> Self:
        """This feature's own keys, out of validated settings that hold those of many."""
        return cast(Self, cls.model_construct(**{key: getattr(settings, key) for key in cls.model_fields}))

    @classmethod
    def with_shorthands(cls, table: Shape) -> Shape:
        """For editors: the `table` of its keys, and whatever else its validators take in its place."""
        return table

    @classmethod
    def hint_for(cls, unknown_key: str) -> str:
        all_keys = "docs/settings.md lists every key."
        return cls.instead_of.get(unknown_key) or suggest(unknown_key, cls.model_fields, all_keys)

    def __copy__(self) -> Self:
        """A copy is made to be changed, so it must not keep what was compiled from the original."""
        copy = super().__copy__()
        for name in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[name]
        return copy

    @model_validator(mode="before")
    @classmethod
    def _refuse_wrong_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config.get("extra") == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    is_misspelt = bool(difflib.get_close_matches(str(key), cls.model_fields, 1, _MISSPELT))
                    context = {"key": str(key), "hint": cls.hint_for(key), "is_misspelt": is_misspelt}
                    raise PydanticCustomError("unknown_key", "unknown key. {hint}", context)
                if isinstance(values[key], bool) and "bool" not in str(cls.model_fields[key].annotation):
                    raise ValueError(f"{key} is not a switch, so it cannot be {str(values[key]).lower()}.")
        return values


def with_keys_of(features: Iterable[type[Settings]], base: type[Settings] = Settings) -> Any:
    """A base class with every key that the features declare, so that a key stands only in its feature."""
    keys: dict[str, Any] = {
        key: (field.annotation, field)
        for feature in features
        for key, field in feature.model_fields.items()
        if key not in base.model_fields
    }
    return create_model("Keys", __base__=base, **keys)


def _homes(
    key: str, annotation: Any, path: tuple[str, ...] = (), outer: tuple[Any, ...] = ()
) -> Iterator[str]:
    """The tables within `annotation` that have this key, as in "portfolios.NAME.orders"."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        for part in get_args(annotation):
            yield from _homes(key, part, (*path, "NAME") if get_origin(annotation) is dict else path, outer)
    elif annotation not in outer:
        if key in annotation.model_fields:
            yield ".".join(path)
        for name, field in annotation.model_fields.items():
            yield from _homes(key, field.annotation, (*path, name), (*outer, annotation))


def _where_it_belongs(key: str, root: type[Settings]) -> str | None:
    """In TOML, a line that is added at the end of the file falls into whichever table is last."""
    homes = dict.fromkeys(_homes(key, root))
    places = [f"under [{home}]" if home else "at the top, before any table" for home in homes]
    return f"it belongs {either(places)}." if 0 < len(places) <= _MOST_HOMES else None


def _describe(error: ErrorDetails, root: type[Settings]) -> str:
    # Pydantic puts the names of union members, such as "list[str]", among the keys.
    keys = [str(part) for part in error["loc"] if not re.search(r"\[|^(int|str|float|bool)$", str(part))]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "unknown_key":
        keys.append(error["ctx"]["key"])
        if not error["ctx"]["is_misspelt"]:
            message = _where_it_belongs(keys[-1], root) or message
    elif error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        message = f"{error['input']!r} is not valid. {suggest(error['input'], choices)}"
    elif error["type"] not in ("value_error", "missing"):
        message = _PLAINER.get(error["type"], message.replace("Input should", "must"))
        message = f"{message}, not {error['input']!r:.60}.{_percentage_hint(error)}"
    return f"{'.'.join(keys)}: {message}" if keys else message


def _percentage_hint(error: ErrorDetails) -> str:
    limits, given = error.get("ctx", {}), error["input"]
    most = limits.get("le", limits.get("lt"))
    is_fraction = isinstance(most, float) and most <= 10
    return (
        f" {_as_fraction(given)}"
        if is_fraction and isinstance(given, int | float) and 1 < given <= 100
        else ""
    )
