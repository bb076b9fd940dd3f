"""The sector or other group of each ticker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from portfolio.files import FileSetting, read_groups
from portfolio.files.lists import groups_from_mapping
from portfolio.market.references.reference import Reference
from portfolio.market.renames import Names


@dataclass(frozen=True, eq=False)
class Groups(Reference):
    by_ticker: Mapping[str, str]

    table_types = Mapping | pd.Series
    layout = "a mapping of ticker to group"
    format_keys = ("group_column",)

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, read_groups(file.path, file))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return cls(key, groups_from_mapping(table))

    def following(self, names: Names) -> Self:
        return replace(self, by_ticker=names.keys_of(self.by_ticker))

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> list[str | None]:
        return [self.by_ticker.get(ticker) for ticker in tickers]

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        return {self.key: {ticker: self.by_ticker[ticker] for ticker in tickers if ticker in self.by_ticker}}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        return cls(key, seen[key]) if key in seen else None
