"""Prices in the user's own files."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field, StringConstraints

from portfolio.errors import InputError
from portfolio.files import FileFormat, FileSetting, read_quotes, read_volume
from portfolio.files.corporate_action import ActionKind
from portfolio.files.quotes import Quotes
from portfolio.market.sources.source import Fetched, Since, Source, select
from portfolio.validation import SettingsPath

Content = TypeVar("Content")


class Files(Source, FileFormat):
    lists_tickers: ClassVar[bool] = True

    path: SettingsPath | None = Field(
        None,
        description="For the source `files`: a file of prices, or a folder with one file for each ticker. "
        "See docs/files.md.",
    )
    volume: FileSetting | None = Field(
        None,
        description="For the source `files`: the shares traded each day, with a column for each ticker, on "
        "the same split basis as the prices.",
    )

    @property
    def has_share_prices(self) -> bool:
        return self.returns is None

    def refusal(self) -> str | None:
        return (
            None if self.path else 'source = "files" needs `path`: a file, or a folder of one file a ticker.'
        )

    def tickers(self) -> list[str]:
        return self._quotes().adjusted.columns.tolist()

    def fetch(self, since: Since, until: date) -> Fetched:
        return select(self._quotes(), since, until, str(self.path))

    def shortfall(self, tickers: list[str], day: date) -> tuple[str, date] | None:
        days = self._quotes().adjusted.reindex(columns=tickers).dropna(how="all").index
        if days.empty or days[0].date() <= day <= days[-1].date():
            return None
        first, last = days[0].date(), days[-1].date()
        return f"The files run from {first} to {last}. Update them, or choose a day within them.", last

    def goes_beyond(self, day: date) -> bool:
        return bool(self._quotes().adjusted.index[-1].date() > day)

    def _quotes(self) -> Quotes:
        assert self.path is not None
        quotes = read_once(read_quotes, self.path, self)
        if self.volume is None:
            return quotes
        volume = read_once(read_volume, self.volume.path, self.volume)
        for action in quotes.actions:
            # The volumes of a renamed instrument may stand under each of its tickers in turn.
            if action.kind is ActionKind.RENAME and action.into and action.ticker in volume:
                earlier = volume[[action.ticker]].set_axis([action.into], axis=1)
                volume = volume.combine_first(earlier)
        if not volume.columns.isin(quotes.adjusted.columns).any():
            raise InputError(f"{self.volume.path} has none of the tickers of {self.path}. Name them alike.")
        return replace(quotes, volume=volume.reindex_like(quotes.adjusted))


class IndexFile(FileSetting):
    """An index in a file of its own."""

    ticker: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="The index's name in the file. A file with a single series is used whatever it calls "
        "that series."
    )

    def fetch(self, since: date | None, until: date) -> Fetched:
        quotes = read_once(read_quotes, self.path, self)
        if len(quotes.adjusted.columns) <= 1:
            # An export of one index rarely carries the name that the configuration gives it.
            quotes = replace(
                quotes.map(lambda frame: frame.set_axis([self.ticker], axis=1)),
                currencies=dict(zip([self.ticker], quotes.currencies.values(), strict=False)),
                identities=dict(zip([self.ticker], quotes.identities.values(), strict=False)),
                listings=dict(zip([self.ticker], quotes.listings.values(), strict=False)),
                actions=(),
                notes=tuple(replace(note, ticker=self.ticker) for note in quotes.notes),
            )
        return select(quotes, {self.ticker: since}, until, str(self.path))


def read_once(read: Callable[[Path, FileFormat], Content], path: Path, file_format: FileFormat) -> Content:
    """Read a file or folder, unless it has the same sizes and modification times as when last read."""
    try:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        version = tuple((file, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files)
    except OSError:
        return read(path, file_format)  # The reader says what is wrong.
    return _read_version(read, path, file_format, version)


@lru_cache(maxsize=6)  # prices, volume, the index, rates, instruments and actions
def _read_version(read: Callable[..., Any], path: Path, file_format: FileFormat, _version: object) -> Any:
    return read(path, file_format)
