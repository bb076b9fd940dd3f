"""The settings that settle what a file leaves ambiguous."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import PurePath
from typing import Any, Literal
from zoneinfo import available_timezones

from pydantic import ConfigDict, Field, field_validator, model_validator

from portfolio.describing import TEXT, Shape, any_of
from portfolio.errors import InputError
from portfolio.validation import Settings, SettingsPath, suggest


class FileFormat(Settings):
    """Every key is optional; a file that needs one is refused with a message that names it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    encoding: str = Field(
        "utf-8-sig", description="The encoding of text that is not UTF-8, such as `cp1252` or `utf-16`."
    )
    separator: str | None = Field(
        None,
        description="The character between cells, such as `:`, or the word `tab`. Left out, the file shows "
        "it.",
    )
    sheet: str | None = Field(
        None, description="The sheet to read, in a workbook that has tables on several."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, for a file in which 1.234 or 1,234 could mean either."
    )
    day_first: bool | None = Field(
        None,
        description="True if 01/02/2024 is the first of February, and false if it is the second of January.",
    )
    date_format: str | None = Field(
        None,
        description="How dates are spelt, in `strptime` codes such as `%y%m%d`, if they are not understood "
        "without.",
    )
    timezone: str | None = Field(
        None,
        description="The exchange's time zone, such as `Asia/Tokyo`, for times in UTC that fall on another "
        "day there.",
    )
    layout: Literal["wide"] | None = Field(
        None,
        description="Says that every column is a ticker, for tickers that read like the names of fields or "
        "totals.",
    )
    add_dividends: bool | None = Field(
        None,
        description="True if the closes leave out the dividends that stand beside them, and false if they "
        "include them.",
    )
    returns: Literal["percent", "fraction", "gross"] | None = Field(
        None,
        description="Says that the file holds returns in place of prices. A gain of 1.5% is 1.5 as "
        "`percent`, 0.015 as `fraction` and 1.015 as `gross`.",
    )
    table: str | None = Field(
        None, description="The title of the table to read, in a file that has several under one another."
    )
    date_column: str | None = Field(None, description="The name of the column of dates.")
    ticker_column: str | None = Field(None, description="The name of the column of tickers.")
    price_column: str | None = Field(
        None,
        description="The name of the column of prices. In a file without a header, give the column's number.",
    )
    volume_column: str | None = Field(None, description="The name of the column of shares traded.")
    shares_column: str | None = Field(
        None, description="The name of the column of shares held, in a file of holdings."
    )
    group_column: str | None = Field(
        None, description="The name of the column of groups, in a file of `groups`."
    )
    signal_column: str | None = Field(
        None, description="The name of the column that holds the signal, in a file of `signals`."
    )
    value_column: str | None = Field(
        None, description="The name of the column of numbers, in a file of weights, rates or other numbers."
    )
    start_column: str | None = Field(
        None, description="The name of the column of dates on which tickers join, in a file of `membership`."
    )
    end_column: str | None = Field(
        None, description="The name of the column of dates on which tickers leave, in a file of `membership`."
    )

    def refuse_if_set(self, keys: Iterable[str], cause: str) -> None:
        for key in keys:
            if getattr(self, key) != FileFormat.model_fields[key].default:
                raise InputError(f"{key} would have no effect: {cause}. Remove it.")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
        return encoding

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        if zone is not None and zone not in available_timezones():
            nearest = suggest(zone, available_timezones()).partition("Choose from")[0]
            raise ValueError(f"{zone!r} is not a time zone such as 'Asia/Tokyo'. {nearest}".strip())
        return zone

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", "\\t"):
            return "\t"
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
            raise ValueError(f"{separator!r} is not valid. Give one character, such as ';', or 'tab'.")
        return separator


class FileSetting(FileFormat):
    """A file in the configuration: its path alone, or a table of `path` and format keys."""

    path: SettingsPath = Field(description="Where the file is, relative to the configuration.")

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, values: Any) -> Any:
        return {"path": values} if isinstance(values, str | PurePath) else values

    @classmethod
    def with_shorthands(cls, table: Shape) -> Shape:
        return any_of(TEXT, table)


def names_a_file(value: object) -> bool:
    """Whether a key that may also hold its table itself is given as a `FileSetting`, in any form."""
    return isinstance(value, str | PathLike | FileSetting) or (isinstance(value, Mapping) and "path" in value)
