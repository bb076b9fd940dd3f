"""The settings that settle what a file leaves ambiguous."""

from pathlib import PurePath
from typing import Any, Literal
from zoneinfo import available_timezones

from pydantic import ConfigDict, field_validator, model_validator

from portfolio.validation import Settings, SettingsPath, suggest


class FileFormat(Settings):
    """Every key is optional; a file that needs one is refused with a message that names it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    encoding: str = "utf-8-sig"
    separator: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    date_format: str | None = None
    timezone: str | None = None
    layout: Literal["wide"] | None = None
    add_dividends: bool | None = None
    returns: Literal["percent", "fraction", "gross"] | None = None
    table: str | None = None
    date_column: str | None = None
    ticker_column: str | None = None
    price_column: str | None = None
    volume_column: str | None = None
    shares_column: str | None = None
    group_column: str | None = None
    signal_column: str | None = None
    value_column: str | None = None
    start_column: str | None = None
    end_column: str | None = None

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

    path: SettingsPath

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, values: Any) -> Any:
        return {"path": values} if isinstance(values, str | PurePath) else values
