"""The `[prices]` table of the configuration."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationInfo, field_validator, model_validator

from portfolio.files import FileFormat, FileSetting
from portfolio.market.calendars import CalendarName
from portfolio.market.simulated import MAX_ASSETS
from portfolio.validation import SettingsPath


class MarketFile(FileSetting):
    """An index in a file of its own."""

    ticker: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class PriceSettings(FileFormat):
    source: Literal["yahoo", "files", "simulated"] = "yahoo"
    market: str | MarketFile | None = None

    # Files
    path: SettingsPath | None = None
    volume: FileSetting | None = None

    # The simulated market
    assets: int = Field(default=40, ge=1, le=MAX_ASSETS)
    seed: int = Field(default=0, ge=0)
    calendar: CalendarName = "XNYS"

    # Yahoo
    concurrency: int = Field(default=4, ge=1, le=16)
    retries: int = Field(default=3, ge=0, le=10)
    backoff_seconds: float = Field(default=1.0, ge=0, le=60)
    timeout_seconds: float = Field(default=10.0, ge=0.01, le=300)
    deadline_seconds: float = Field(default=600.0, gt=0, le=7200)

    @property
    def market_ticker(self) -> str | None:
        return self.market.ticker if isinstance(self.market, MarketFile) else self.market

    @field_validator("market", mode="before")
    @classmethod
    def _ticker_or_table(cls, market: Any, info: ValidationInfo) -> Any:
        # Choosing the member here keeps the other member's complaints out of the error.
        if isinstance(market, Mapping):
            return MarketFile.model_validate(market, context=info.context)
        if isinstance(market, str) and market.strip():
            return market.strip()
        if market is None or isinstance(market, MarketFile):
            return market
        raise ValueError('give a ticker, such as "SPY", or { path = "index.csv", ticker = "SPY" }.')

    @model_validator(mode="after")
    def _paths_fit_source(self) -> Self:
        if self.source == "files" and self.path is None:
            raise ValueError('source = "files" needs `path`: a file, or a folder of one file a ticker.')
        for key in ("path", "volume"):
            if self.source != "files" and getattr(self, key) is not None:
                raise ValueError(f'`{key}` is not read with source = "{self.source}". Set source = "files".')
        return self
