"""Showing `help` and notebooks the keywords that a function gathers with `**`."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from pydantic.fields import FieldInfo

from portfolio.describing import stated_default

Function = TypeVar("Function", bound=Callable[..., Any])
# textwrap would add some milliseconds to the import.
_LINE = re.compile(r"\S.{0,99}(?!\S)")


class _SetByOtherKeys:
    def __repr__(self) -> str:
        return "..."


class Keywords:
    """A decorator. It changes the function's signature and docstring, and adds nothing to a call."""

    def __init__(self, fields: Mapping[str, FieldInfo]) -> None:
        self.fields = fields

    def __call__(self, function: Function) -> Function:
        signature = inspect.signature(function)
        # Annotations would bury the names: `help` writes the whole signature on one line.
        own = {
            name: each.replace(annotation=each.empty)
            for name, each in signature.parameters.items()
            if each.kind is not each.VAR_KEYWORD
        }
        added = [name for name in self.fields if name not in own]
        named: Any = function
        named.gathered_keywords = {name: self.fields[name] for name in added}
        parameters = [*own.values(), *(self._parameters[name] for name in added)]
        named.__signature__ = signature.replace(parameters=parameters)
        if function.__doc__:
            entries = "\n".join(self._entries[name] for name in added)
            named.__doc__ = f"{inspect.cleandoc(function.__doc__)}\n\nOther keywords:\n{entries}"
        return function

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        defaults = {name: stated_default(field) for name, field in self.fields.items()}
        return {
            name: inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=_SetByOtherKeys() if default is ... else default
            )
            for name, default in defaults.items()
        }

    @cached_property
    def _entries(self) -> dict[str, str]:
        return {
            name: "    " + "\n        ".join(_LINE.findall(f"{name}: {field.description}"))
            for name, field in self.fields.items()
        }
