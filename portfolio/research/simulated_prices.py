"""The simulated market from Python."""

import pandas as pd

from portfolio.decision.arguments.days import Day, parse_day
from portfolio.market.calendars import trading_calendar
from portfolio.market.simulated import simulate_tickers
from portfolio.market.sources.simulation import Simulation


def simulate_prices(*, assets: int = 40, seed: int = 0, end: Day | None = None) -> pd.DataFrame:
    """Made-up adjusted closes to try things on, dates by tickers, from 2012 on.

    They are those of the stocks that the source `simulated` gives the job.

    assets: How many stocks.
    seed: The same seed gives the same prices.
    end: The last day, by default New York's last close.
    """
    market = Simulation.parse({"assets": assets, "seed": seed})
    last_close = trading_calendar(market.calendar).last_closed_session(pd.Timestamp.now("UTC"))
    until = last_close if end is None else parse_day(end, "end").date()
    quotes = simulate_tickers(market.tickers(), seed=market.seed, until=until, calendar=market.calendar)
    return quotes.adjusted
