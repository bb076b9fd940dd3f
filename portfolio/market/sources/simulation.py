"""The simulated market as a source."""

from datetime import date
from typing import ClassVar

from pydantic import Field

from portfolio.market.calendars import CalendarName
from portfolio.market.simulated import FUNDS, INDEX_TICKER, MAX_ASSETS, simulate_tickers, simulated_tickers
from portfolio.market.sources.source import Fetched, Since, Source, select


class Simulation(Source):
    simulated: ClassVar[bool] = True
    lists_tickers: ClassVar[bool] = True
    lists_splits: ClassVar[bool] = True

    assets: int = Field(
        default=40,
        ge=1,
        le=MAX_ASSETS,
        description="For the source `simulated`: how many stocks the market has.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        description="For the source `simulated`: the seed of its random numbers. The same seed gives the "
        "same prices.",
    )
    calendar: CalendarName = Field(
        "XNYS", description="For the source `simulated`: the exchange on whose days it trades."
    )

    def tickers(self) -> list[str]:
        return simulated_tickers(self.assets)

    def fetch(self, since: Since, until: date) -> Fetched:
        stocks, others = self.tickers(), [*FUNDS, INDEX_TICKER]
        known = {*stocks, *others}
        tickers = [ticker for ticker in since if ticker in known]
        quotes = simulate_tickers(tickers, seed=self.seed, until=until, calendar=self.calendar)
        return select(
            quotes, since, until, f"the simulated market ({stocks[0]} to {stocks[-1]}, {', '.join(others)})"
        )
