"""What every kind of a user's table offers. A new kind is one subclass, and one line in `KINDS`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import pandas as pd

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
