"""The groups of each ticker: its sector, its country, its class."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import BeforeValidator, ValidationInfo

from portfolio.errors import InputError
from portfolio.files import FileSetting, read_groups
from portfolio.files.file_format import names_a_file
from portfolio.files.group_names import group_key
from portfolio.files.groups import UNNAMED, GroupColumns, groups_from_table
from portfolio.market.directory import Directory, Grouping
from portfolio.market.references.reference import Reference
from portfolio.market.renames import Names
from portfolio.validation import wrong_type

_TABLES = Mapping | pd.Series | pd.DataFrame


def _one_for_each_column(file: Any) -> list[Any]:
    columns = file.get("group_column") if isinstance(file, Mapping) else None
    return (
        [{**file, "group_column": each} for each in columns] if isinstance(columns, list | tuple) else [file]
    )


def _one_or_several(given: Any, info: ValidationInfo) -> Any:
    listed = given if isinstance(given, list | tuple) else [given]
    if any(isinstance(each, Mapping) and "path" not in each for each in listed):
        raise ValueError('give a file, or a list of files, such as ["sectors.csv", "countries.csv"].')
    files = [file for each in listed for file in _one_for_each_column(each)]
    if not files:
        raise ValueError("the list is empty. Name a file or a column.")
    files = [FileSetting.model_validate(file, context=info.context) for file in files]
    return files[0] if len(files) == 1 else tuple(files)


@dataclass(frozen=True, eq=False)
class Groups(Reference):
    """The flags are a `Directory`'s."""

    groupings: tuple[Grouping, ...]
    first_leads: bool = False
    knows_every_group: bool = True

    description = (
        "A file of each ticker's sector, country or other groups, or a list of such files. See "
        "docs/groups.md."
    )
    setting = Annotated[FileSetting | tuple[FileSetting, ...], BeforeValidator(_one_or_several)]
    table_types = _TABLES | list | tuple
    layout = "a mapping of ticker to group"
    format_keys = ("group_column",)

    @property
    def by_ticker(self) -> Mapping[str, str]:
        """In the first grouping."""
        return self.groupings[0].by_ticker

    def directory(self, tickers: Collection[str], names: Names) -> Directory:
        return Directory(tickers, self.groupings, names, self.first_leads, self.knows_every_group)

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls._of(key, read_groups(file.path, file))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        if isinstance(table, _TABLES):
            return cls._of(key, groups_from_table(table))
        parts = [part for each in table for part in _one_for_each_column(each)]
        if not parts:
            raise wrong_type(key, f"a path or {cls.layout}", table)
        return cls._of(key, GroupColumns([column for part in parts for column in cls._columns(key, part)]))

    @classmethod
    def _columns(cls, key: str, part: Any) -> list[tuple[str, dict[str, str]]]:
        """Of one entry of a list. A file's name stands in for a header that says nothing."""
        if names_a_file(part):
            file = FileSetting.parse(part)
            columns = read_groups(file.path, file).columns
            return [(file.path.stem if group_key(name) == UNNAMED else name, each) for name, each in columns]
        if not isinstance(part, _TABLES):
            raise wrong_type(key, f"a path or {cls.layout}", part)
        return groups_from_table(part).columns

    @classmethod
    def _of(cls, key: str, read: GroupColumns) -> Self:
        keys = [group_key(name) for name, _ in read.columns]
        for name, _ in read.columns:
            if keys.count(group_key(name)) > 1:
                raise InputError(
                    f"{key}: two groupings are called '{name}'. Rename one, or choose with group_column."
                )
        return cls(key, tuple(Grouping(*column) for column in read.columns), read.first_leads)

    def following(self, names: Names) -> Self:
        groupings = (replace(each, by_ticker=names.keys_of(each.by_ticker)) for each in self.groupings)
        return replace(self, groupings=tuple(groupings))

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> list[str | None]:
        return self.groupings[0].labels(tickers)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        """With every group's name, even one that only other tickers have, so that a name means the same."""
        by_ticker = [
            {ticker: each.by_ticker[ticker] for ticker in tickers if ticker in each.by_ticker}
            for each in self.groupings
        ]
        spare = [
            sorted({group.label for group in each.groups.values()}.difference(seen.values()))
            for each, seen in zip(self.groupings, by_ticker, strict=True)
        ]
        names = [each.name for each in self.groupings]
        rest = {"names": names, "others": by_ticker[1:], "spare": spare, "first_leads": self.first_leads}
        return {self.key: by_ticker[0], "groupings": rest}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        if (rest := seen.get("groupings")) is None:
            return cls(key, (Grouping(UNNAMED, seen[key]),), knows_every_group=False)
        groupings = map(Grouping, rest["names"], [seen[key], *rest["others"]], rest["spare"])
        return cls(key, tuple(groupings), rest["first_leads"])
