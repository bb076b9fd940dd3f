"""The one kind of registry, and the setting that chooses from it: a built-in feature, or the user's code."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    ValidationInfo,
    model_serializer,
    model_validator,
)

from portfolio.user_code import UserCode
from portfolio.validation import Settings, suggest

BuiltIn = TypeVar("BuiltIn")
CODE_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


class Registry(dict[str, BuiltIn]):
    """The built-in features of one `kind`, by name. Installed packages add theirs as entry points."""

    def __init__(self, kind: str, entry_point_group: str, built_in: Mapping[str, BuiltIn]) -> None:
        super().__init__(built_in)
        self.kind, self.entry_point_group = kind, entry_point_group

    def installed(self) -> dict[str, EntryPoint]:
        return {point.name: point for point in entry_points(group=self.entry_point_group)}


class Choice(Settings):
    """A name, a callable, or a table of either as `name` beside its options. Parsing imports nothing."""

    model_config = ConfigDict(extra="allow")
    registry: ClassVar[Registry[Any]]

    name: str = Field(description="A built-in name, or your own function as `package.module:function`.")
    user_code: InstanceOf[UserCode] | None = Field(None, exclude=True, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _check_name_and_options(cls, values: Any, info: ValidationInfo) -> Any:
        if isinstance(values, str) or callable(values):
            values = {"name": values}
        name = values.get("name") if isinstance(values, Mapping) else None
        if not (isinstance(name, str) or callable(name)):
            raise ValueError(f"give the {cls.registry.kind}'s name, or a table with a `name` and its options")
        options = {key: value for key, value in values.items() if key not in cls.model_fields}
        if isinstance(name, str) and name in cls.built_in_names():
            return {**values, **cls.built_in_options(name, options, info), "user_code": None}
        code = cls._user_code(name, options, (info.context or {}).get("code_folders"))
        return {**values, "name": code.name, "user_code": code}

    @classmethod
    def names_code(cls, name: str) -> bool:
        return bool(CODE_NAME.fullmatch(name)) or name in cls.registry.installed()

    @classmethod
    def built_in_names(cls) -> list[str]:
        return list(cls.registry)

    @classmethod
    def options_by_name(cls) -> Mapping[str, type[Settings]]:
        """Of the built-in ones that have any."""
        return {}

    @classmethod
    def built_in_options(cls, name: str, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if options:
            raise ValueError(f"{name} takes no options; remove {', '.join(map(str, options))}")
        return {}

    @classmethod
    def _user_code(cls, name: str | Callable[..., Any], options: dict[str, Any], folders: Any) -> UserCode:
        kind = cls.registry.kind
        if callable(name):
            named = getattr(name, "func", name)
            named = named if hasattr(named, "__qualname__") else type(named)
            return UserCode(kind, f"{named.__module__}:{named.__qualname__}", name, options, ())
        _require_storable(options)
        if CODE_NAME.fullmatch(name):
            return UserCode(kind, name, name, options, folders)
        installed = cls.registry.installed()
        if name not in installed:
            hint = (
                suggest(name, {*cls.built_in_names(), *installed})
                if cls.built_in_names() or installed
                else ""
            )
            own = "" if hint.startswith("Did") else " Your own code is named as 'package.module:function'."
            raise ValueError(f"{name!r} is no known {kind}. {hint}".rstrip() + own)
        point = installed[name]
        return UserCode(
            kind,
            name,
            f"{point.module}:{point.attr}",
            options,
            (),
            point.dist.version if point.dist else None,
        )

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def shown_options(self) -> dict[str, Any]:
        return {**getattr(self.user_code and self.user_code.target, "keywords", {}), **self.options}

    def __str__(self) -> str:
        shown = [
            f"{key}={value:g}" if isinstance(value, float) else f"{key}={value!s:.40}"
            for key, value in self.shown_options.items()
        ]
        return f"{self.name}({', '.join(shown)})" if shown else self.name


class BriefChoice(Choice):
    """One that is stored as its bare name unless it has options."""

    @model_serializer(mode="wrap")
    def _name_or_table(self, as_table: Callable[[Any], Any]) -> Any:
        return as_table(self) if self.options else self.name


def user_code_in(value: object) -> Iterator[UserCode]:
    """All the user's code that some settings name, at any depth."""
    if isinstance(value, Choice) and value.user_code is not None:
        yield value.user_code
    elif isinstance(value, BaseModel):
        for name in [*type(value).model_fields, *(value.model_extra or ())]:
            yield from user_code_in(getattr(value, name))
    elif isinstance(value, tuple):
        for item in value:
            yield from user_code_in(item)


def _require_storable(options: Mapping[str, Any]) -> None:
    """A replay must hand the function what the decision did, and has only JSON to take it from."""
    for key, value in options.items():
        try:
            json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError(
                f"the option {key} must be a finite number, a switch or text, or a list or table of those. "
                "Put a date in quotes"
            ) from None
