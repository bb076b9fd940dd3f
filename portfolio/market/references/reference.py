"""What every kind of a user's table offers. A new kind is one subclass, and one line in `KINDS`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self
from unicodedata import normalize

import pandas as pd

from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.market.renames import Names

DATE_KEYS = ("day_first", "date_format", "timezone")
DATED_TABLE_KEYS = ("layout", "date_column", *DATE_KEYS)


@dataclass(frozen=True, eq=False)
class Reference:
    """The table that a portfolio gives under `key`.

    setting, description: the type of the key in the configuration, and what the reference says of it.
    table_types, layout: what Python may pass in place of that, and the same in words. Without `layout`,
    any other value is left to `setting`.
    format_keys: those that its file has a use for, beside the ones that every file takes.
    """

    key: str

    setting: ClassVar[Any] = FileSetting
    description: ClassVar[str] = ""
    table_types: ClassVar[Any] = pd.DataFrame
    layout: ClassVar[str] = "a DataFrame"
    format_keys: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def read(cls, key: str, given: Any) -> Self | None:
        if given is None:
            return None
        return cls.from_file(key, given) if isinstance(given, FileSetting) else cls.from_table(key, given)

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        raise NotImplementedError

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self | None:
        """From one of `table_types`, or from a `setting` that is no file. None if that is no table."""
        raise NotImplementedError

    def following(self, names: Names) -> Self:
        """Under each instrument's present ticker, whichever the user's table calls it by."""
        return self

    def check_names(self, tickers: Collection[str]) -> None:
        """InputError for a name that must be a slip, given the `tickers` that have prices."""

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> Any:
        """What was known on `day` about `tickers`. `MarketView.known` hands it out."""
        raise NotImplementedError

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        """All that a decision on `day` can see of it, as JSON, usually as the one entry `key`."""
        raise NotImplementedError

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        """`seen` holds the entries of every kind. None if the decision had no such table."""
        raise NotImplementedError


def require_same_spelling(key: str, listed: Collection[str], tickers: Collection[str]) -> None:
    """A file may cover other tickers than the prices do, but not the same ones under another spelling."""
    listed = set(listed)
    unlisted = {_plain(ticker): ticker for ticker in tickers if ticker not in listed}
    for name in sorted(listed.difference(tickers)):
        if _plain(name) in unlisted:
            raise InputError(
                f"{key}: '{name}' is '{unlisted[_plain(name)]}' in the prices. Spell them alike."
            )
    if listed and listed.isdisjoint(tickers):
        raise InputError(f"{key}: none of its tickers, such as '{min(listed)}', has prices. Name them alike.")


def refuse_second_spellings(key: str, listed: Collection[str], tickers: Collection[str]) -> None:
    """A row under a second spelling would be lost, and an older number would stand in its place."""
    known = {ticker.casefold(): ticker for ticker in tickers}
    for name in sorted(set(listed).difference(tickers)):
        if ticker := known.get(normalize("NFKC", name).casefold().rstrip(".")):
            raise InputError(f"{key}: '{name}' is '{ticker}' in the prices. Spell them alike.")


def _plain(ticker: str) -> str:
    """BRK.B is brk-b, and 0700 is 700."""
    return re.sub(r"[\s./_-]+", ".", ticker.strip()).casefold().lstrip("0")
