"""A made-up market with sectors and one characteristic, `value`, whose factor's returns are known."""

import numpy as np
import pandas as pd

SECTORS = ["Energy", "Health", "Banks"]


def factor_market(days=620, assets=45, seed=0):
    """Prices, the keywords that describe them, and the true returns of `value`, which is redrawn daily."""
    rng = np.random.default_rng(seed)
    dates = pd.bdate_range("2020-01-01", periods=days, name="date")
    tickers = pd.Index([f"T{number:02}" for number in range(assets)], name="ticker")
    sector, value = np.arange(assets) % len(SECTORS), rng.normal(size=(days, assets))
    of_value = rng.normal(0, 0.004, days)
    returns = rng.normal(0, 0.009, (days, 1)) * rng.uniform(0.6, 1.4, assets)
    returns += rng.normal(0, 0.005, (days, len(SECTORS)))[:, sector]
    returns += rng.normal(0, 0.008, (days, assets)) * rng.uniform(0.7, 1.5, assets)
    returns[1:] += value[:-1] * of_value[1:, None]
    prices = pd.DataFrame(50 * np.cumprod(1 + returns, axis=0), dates, tickers)
    keys = {
        "groups": dict(zip(tickers, np.take(SECTORS, sector).tolist(), strict=True)),
        "volume": pd.DataFrame(
            rng.lognormal(12, 0.2, prices.shape) * rng.uniform(1, 30, assets), dates, tickers
        ),
        "market_caps": (prices * rng.lognormal(18, 1, assets)).iloc[::21],
        "exposures": {"value": pd.DataFrame(value, dates, tickers)},
    }
    return prices, keys, pd.Series(of_value, dates)
