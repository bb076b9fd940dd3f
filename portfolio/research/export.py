"""Results as JSON and as CSV files."""

import json
import math
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files import write_csv
from portfolio.validation import as_path


class Exportable:
    """A result made of a few facts and some named tables. In JSON a fact replaces the table of its name."""

    def facts(self) -> dict[str, Any]:
        raise NotImplementedError

    def tables(self) -> dict[str, pd.DataFrame]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain values: each table is a list of rows, dates are ISO text, and an undefined number is None."""
        facts = self.facts()
        return _json_value(
            facts | {name: table for name, table in self.tables().items() if name not in facts}
        )

    def to_json(self, path: Path | str) -> None:
        """Write what `to_dict` gives as a JSON file."""
        write_text(as_path("path", path), json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n")

    def to_csv(self, folder: Path | str) -> None:
        """Write one CSV file for each table."""
        folder = as_path("folder", folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from None
        for name, table in self.tables().items():
            write_csv(table, folder / f"{name}.csv")


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _json_value(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return _json_value(value.item())
    if isinstance(value, pd.DataFrame):
        return _json_value((value.reset_index() if value.index.name else value).to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    return f"{value:%Y-%m-%d}" if isinstance(value, date) else value
