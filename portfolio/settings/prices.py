"""The `[prices]` table of the configuration. Each source declares its own keys."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from portfolio.files import FileFormat, FileSetting
from portfolio.market.sources import SOURCES, Feed, Source, SourceChoice
from portfolio.market.sources.files import IndexFile
from portfolio.market.sources.registry import DEFAULT_SOURCE
from portfolio.market.sources.user_source import UserSource
from portfolio.market.sources.yahoo import Yahoo
from portfolio.settings.idle import of_choice, of_file, refuse_idle
from portfolio.validation import with_keys_of

if TYPE_CHECKING:
    _SourceKeys = FileFormat
else:
    _SourceKeys = with_keys_of(SOURCES.values(), FileFormat)


class PriceSettings(_SourceKeys):
    source: SourceChoice = Field(
        default_factory=lambda: SourceChoice.parse(DEFAULT_SOURCE),
        description="Where prices come from: Yahoo, your files, a simulated market or your own function. "
        "See docs/prices.md#sources.",
    )
    market: str | IndexFile | None = Field(
        None,
        description="The index that betas are measured against: a ticker of the source, or a table that "
        "names a file. Left out, it is the portfolio's tickers in equal weights.",
    )
    actions: FileSetting | None = Field(
        None,
        description="A file of splits, spin-offs, renames, mergers and write-offs. See "
        "docs/corporate-actions.md.",
    )
    instruments: FileSetting | None = Field(
        None,
        description="A file of each ticker's currency, calendar and kind. See docs/files.md#instruments.",
    )
    fx: Literal["yahoo"] | FileSetting | None = Field(
        None,
        description="A file of daily exchange rates, or `yahoo` to fetch them. See "
        "docs/files.md#exchange-rates.",
    )

    @cached_property
    def feed(self) -> Feed:
        code = self.source.user_code
        source: Source = UserSource(code=code) if code else SOURCES[self.source.name].taken_from(self)
        yahoo = source if isinstance(source, Yahoo) else Yahoo() if self.fx == "yahoo" else None
        return Feed(
            source,
            self.market,
            self.actions,
            self.instruments,
            self.fx if isinstance(self.fx, FileSetting) else yahoo,
        )

    @field_validator("fx", mode="before")
    @classmethod
    def _yahoo_or_file(cls, fx: Any, info: ValidationInfo) -> Any:
        return fx if fx in (None, "yahoo") else FileSetting.model_validate(fx, context=info.context)

    @field_validator("market", mode="before")
    @classmethod
    def _ticker_or_table(cls, market: Any, info: ValidationInfo) -> Any:
        # Choosing the member here keeps the other member's complaints out of the error.
        if isinstance(market, Mapping):
            return IndexFile.model_validate(market, context=info.context)
        if isinstance(market, str) and market.strip():
            return market.strip()
        if market is None or isinstance(market, IndexFile):
            return market
        raise ValueError('give a ticker, such as "SPY", or { path = "index.csv", ticker = "SPY" }.')

    @model_validator(mode="after")
    def _keys_fit_the_source(self) -> Self:
        if refusal := self.feed.source.refusal():
            raise ValueError(refusal)
        refuse_idle(
            self,
            [
                *of_choice("source", self.source.name, SOURCES),
                *of_file(self, "prices"),
                *of_file(self.market, "prices", "market."),
                *of_file(getattr(self.feed.source, "volume", None), "volume", "volume."),
            ],
        )
        return self
