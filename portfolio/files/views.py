"""An investor's views on returns, from the configuration, a file or a frame."""

import datetime
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, field_validator, model_validator

from portfolio.describing import TEXT, any_of, written_as
from portfolio.errors import InputError
from portfolio.files.cells.dates import LATEST, NOT_A_DATE, read_stamps
from portfolio.files.cells.loading import open_table, table_of_frame
from portfolio.files.cells.numbers import is_absent, read_numbers
from portfolio.files.cells.table import SAMPLE_ROWS, Table
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import plain
from portfolio.validation import Settings, as_percentage, suggest

# Names in the benchmark's proportions, or in these.
Basket = tuple[str, ...] | dict[str, float]

# The names that each key's column may have.
_COLUMNS = {
    "assets": "assets?|tickers?|symbols?|long",
    "versus": "versus|vs|against|short",
    "expected_return": "(expected)?returns?",
    "confidence": "confidence",
    "date": "date|asof(date)?|(start|from)(date)?",
    "until": "until|(end|expiry)(date)?|expires",
}
_REMARKS = "|comments?|notes?|remarks?|reason|rationale|analyst|author|id|name|description"
_PLUS = re.compile(r"\s*\+\s*(?=[^\s+])")
# A bare whole number may begin a ticker, as in "700 HK".
_SHARE = re.compile(r"(\d*\.\d+(?=\s)|\d*\.?\d+(?=\s*\*))\s*\*?\s*(.+)")


@written_as(lambda several: any_of(TEXT, several))
def _basket(given: Any) -> Basket:
    if isinstance(given, str):
        terms = _PLUS.split(given.strip())
        shares = [match for term in terms if (match := _SHARE.fullmatch(term))]
        if shares and len({match[2] for match in shares}) < len(terms):
            raise ValueError(f"give every name in {given!r:.60} one share, or give none")
        given = {match[2]: float(match[1]) for match in shares} or terms
    if isinstance(given, pd.Series):
        given = given.to_dict()
    if not isinstance(given, Mapping | list | tuple) or not all(isinstance(n, str) and n for n in given):
        raise ValueError("give a ticker or a group in quotes, a list of them, or a table of their shares")
    if not isinstance(given, Mapping):
        return tuple(dict.fromkeys(given))
    if not all(isinstance(share, int | float) and 0 < share < math.inf for share in given.values()):
        raise ValueError("give each name a share above 0, and put what should do worse under versus")
    return dict(given)


class View(Settings):
    """`assets` will return `expected_return` a year in all or, with `versus`, that much more than those.

    Without `expected_return`, it only ends the earlier view on the same names.
    """

    assets: Annotated[Basket, BeforeValidator(_basket)] = Field(
        description="What the view is about: a ticker, a group, a list of them, or a table of their shares."
    )
    versus: Annotated[Basket, BeforeValidator(_basket)] = Field(
        (), description="What `assets` will beat, written in the same way. Left out, the view is absolute."
    )
    expected_return: float | None = Field(
        description="A yearly fraction. In an absolute view it is a total return, with the interest on cash "
        "included. In a relative one it is the difference of two returns."
    )
    confidence: float = Field(
        0.5,
        description="From 0 to 1. A lone view moves its subject's expected return this share of the way "
        "from equilibrium to the view.",
    )
    date: datetime.date | None = Field(
        None, description="The first day on which the view counts. Left out, it counts on every day."
    )
    until: datetime.date | None = Field(
        None, description="The last day on which the view counts. Left out, a dated view lasts a year."
    )

    @field_validator("expected_return", "confidence")
    @classmethod
    def _finite(cls, number: float | None) -> float | None:
        if number is not None and not math.isfinite(number):
            raise ValueError(f"give a number such as 0.05, not {number}")
        return number

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if abs(self.expected_return or 0) >= 1:
            raise ValueError(as_percentage("expected_return", self.expected_return or 0))
        if self.confidence > 1:
            raise ValueError(as_percentage("confidence", self.confidence))
        if self.confidence < 0:
            raise ValueError(f"confidence runs from 0 to 1, so it cannot be {self.confidence:g}.")
        if not self.assets:
            raise ValueError("assets: name at least one ticker or group.")
        if self.assets == self.versus:
            raise ValueError(f"{self.subject} sets the same names against themselves.")
        if self.date and self.until and self.until < self.date:
            raise ValueError(f"until, {self.until}, is before the view's date.")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.assets, *self.versus)

    @property
    def subject(self) -> str:
        return " versus ".join(" + ".join(side) for side in (self.assets, self.versus) if side)


def read_views(path: Path, file_format: FileFormat | None = None) -> tuple[View, ...]:
    """A row for each view, under the names of its keys. 5% is read as 0.05."""
    return _views(open_table(path, file_format, _under_header))


def views_from_frame(frame: pd.DataFrame) -> tuple[View, ...]:
    """As a file is read, except that a cell may also hold a list or a mapping of names."""
    flat = frame.reset_index(
        drop=frame.index.names == [None] and not isinstance(frame.index, pd.DatetimeIndex)
    )
    flat = flat.rename(columns={"index": "date"}).map(_spelled)
    return _views(_under_header(table_of_frame(flat, "views", FileFormat())))


def _spelled(cell: Any) -> Any:
    if isinstance(cell, Mapping):
        return " + ".join(f"{share:.17f} * {name}" for name, share in cell.items())
    return " + ".join(map(str, cell)) if isinstance(cell, list | tuple) else cell


def _key_of(name: str) -> str | None:
    return next((key for key, names in _COLUMNS.items() if re.fullmatch(names, plain(name))), None)


def _under_header(table: Table) -> Table:
    rows = table.all_rows()
    for at, header in enumerate(rows[:SAMPLE_ROWS]):
        if {"assets", "expected_return"} <= set(map(_key_of, header)):
            entries = [
                any(row) and row != header and not next(filter(None, row)).startswith("#")
                for row in rows[at + 1 :]
            ]
            body = table.under(header, at + 1).take(entries)
            body.refuse_overflow()
            return body
    raise table.error(
        "needs the columns assets and expected_return. It may have versus, confidence, date and until."
    )


def _views(table: Table) -> tuple[View, ...]:
    columns = _columns(table)
    if not len(table.lines):
        return ()
    cells: dict[str, list[Any]] = {key: table.text(column) for key, column in columns.items()}
    numeric: list[str] = [key for key in ("expected_return", "confidence") if key in columns]
    for key, read in zip(
        numeric, read_numbers(table, [columns[key] for key in numeric], scales="%"), strict=True
    ):
        errors = np.array([cell.startswith("#") for cell in cells[key]])
        table.refuse_cells(errors, columns[key], "is not a number. Correct it or leave it empty.")
        cells[key] = ["" if math.isnan(value) else value for value in read.values.tolist()]
    if dated := [key for key in ("date", "until") if key in columns]:
        stamps = read_stamps(table, *(columns[key] for key in dated)).astype("datetime64[D]")
        for key, days in zip(dated, stamps.reshape(len(dated), -1), strict=True):
            left_open = np.array([key == "until" and is_absent(cell) for cell in cells[key]])
            table.refuse_cells(np.isnat(days) & ~left_open, columns[key], NOT_A_DATE)
            cells[key] = [day or "" for day in np.minimum(days, LATEST).tolist()]
    views = []
    for row in range(len(table.lines)):
        given = {key: values[row] for key, values in cells.items() if values[row] not in ("", "-")}
        try:
            views.append(View.parse({"assets": (), "expected_return": None} | given))
        except InputError as error:
            raise table.error(str(error), row) from None
        if "date" not in given and "expected_return" not in given:
            raise table.error("the view has no expected_return. Fill it in, or remove the row.", row)
    return tuple(views)


def _columns(table: Table) -> dict[str, int]:
    """A column that is not understood is refused: a misspelt `versus` would make every view absolute."""
    columns: dict[str, int] = {}
    for column, name in enumerate(table.header):
        key = _key_of(name)
        if key is None and not re.fullmatch(_REMARKS, plain(name)):
            raise table.error(
                f"the column {name!r:.40} is not known. {suggest(name, [*_COLUMNS, 'comment'])}"
            )
        if key is not None and columns.setdefault(key, column) != column:
            raise table.error(f"the columns {table.header[columns[key]]!r} and {name!r} both give {key}.")
    return columns
