"""Yahoo Finance as a source."""

from datetime import date, timedelta
from typing import ClassVar

from pydantic import Field

from portfolio.market.sources.source import Fetched, Since, Source


class Yahoo(Source):
    shared: ClassVar[bool] = True
    lists_splits: ClassVar[bool] = True
    # Long enough to catch a dividend or a correction that Yahoo posts late.
    overlap: ClassVar[timedelta | None] = timedelta(days=30)

    concurrency: int = Field(
        default=4, ge=1, le=16, description="For the source `yahoo`: how many requests run at once."
    )
    retries: int = Field(
        default=3,
        ge=0,
        le=10,
        description="For the source `yahoo`: how many times a failed request is tried again.",
    )
    backoff_seconds: float = Field(
        default=1.0,
        ge=0,
        le=60,
        description="For the source `yahoo`: the seconds to wait before the first retry. The wait doubles "
        "with each retry.",
    )
    timeout_seconds: float = Field(
        default=10.0,
        ge=0.01,
        le=300,
        description="For the source `yahoo`: the seconds that one request may take, from start to finish.",
    )
    deadline_seconds: float = Field(
        default=600.0,
        gt=0,
        le=7200,
        description="For the source `yahoo`: the seconds that fetching all of one portfolio's tickers may "
        "take.",
    )

    def __str__(self) -> str:
        return "Yahoo"

    def fetch(self, since: Since, until: date) -> Fetched:
        # Imported here, so that other sources need not wait for yfinance.
        from portfolio.market.sources.yahoo_download import fetch_from_yahoo

        return fetch_from_yahoo(self, since, until)
