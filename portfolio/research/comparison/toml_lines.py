"""A candidate's keys, written as the configuration takes them."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from portfolio.registry import Choice

_LONGEST_TEXT = 40


def configuration_lines(changes: Mapping[str, Any], removed: Iterable[str]) -> tuple[str, ...]:
    lines = [
        f"# {key} = as you gave it, with a file for each table"
        if _has_frame(value)
        else f"{key} = {_toml(value)}"
        for key, value in changes.items()
    ]
    return (*lines, *(f"# remove {key}" for key in removed))


def brief_text(value: Any) -> str:
    """For a candidate's name."""
    if _has_frame(value):
        return "table" if isinstance(value, pd.DataFrame) else "+".join(map(str, value))
    if isinstance(value, str | PathLike):
        return Path(value).name
    text = _toml(value).replace('"', "").replace(" = ", "=").replace("{ ", "{").replace(" }", "}")
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 3]}..."


def _has_frame(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) or (
        isinstance(value, Mapping) and any(map(_has_frame, value.values()))
    )


def _toml(value: Any) -> str:
    if isinstance(value, Choice):
        return _toml({"name": value.name, **value.shown_options} if value.shown_options else value.name)
    if isinstance(value, BaseModel):
        return _toml(value.model_dump(exclude_unset=True))
    if isinstance(value, Mapping | pd.Series):
        entries = (f"{_key(str(key))} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, bool | int | float | date | np.number | np.bool_):
        return str(value).lower()
    if callable(value):
        named = value if hasattr(value, "__qualname__") else type(value)
        value = f"{named.__module__}:{named.__qualname__}"
    return json.dumps(str(value), ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)
