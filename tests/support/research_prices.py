"""Small made-up price tables for backtests, comparisons and reports."""

from datetime import date

import numpy as np
import pandas as pd

from portfolio.market.calendars import trading_calendar


def made_up_prices(days=420, assets=6, seed=0):
    """One market factor, and noise that grows from the first asset to the last."""
    random = np.random.default_rng(seed)
    market = random.normal(0.0003, 0.008, (days, 1))
    noise = random.standard_normal((days, assets)) * np.linspace(0.006, 0.016, assets)
    returns = market * np.linspace(0.6, 1.4, assets) + noise
    dates = pd.bdate_range("2021-01-04", periods=days, name="date")
    return pd.DataFrame(
        100 * np.cumprod(1 + returns, axis=0), dates, [f"S{number}" for number in range(assets)]
    )


def with_outage(prices, rows):
    """Most tickers have no price on these rows, so a rebalance there has to wait."""
    prices = prices.copy()
    prices.iloc[rows, 1:] = np.nan
    return prices


def configure(folder, prices, portfolio=""):
    """Write the prices, on the exchange's own days, and a configuration of one portfolio, `core`."""
    days = trading_calendar("XNYS").sessions(date(2021, 1, 4), date(2024, 1, 1))[: len(prices)]
    prices = prices.set_axis(days.rename("date"))
    prices.to_csv(folder / "prices.csv")
    (folder / "rebalancer.toml").write_text(
        '[prices]\nsource = "files"\npath = "prices.csv"\n'
        f'[portfolios.core]\nestimator = "sample"\nwindow = 100\nschedule = 20\n{portfolio}'
    )
    return prices
