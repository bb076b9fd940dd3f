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


def vendor_model(prices, seed=0):
    """The key `factor_model` for those prices, every 21 days. Tickers change their industry at random."""
    rng, factors = np.random.default_rng(seed), pd.Index(["World", "Oil", "Software"], name="factor")
    dates, tickers = prices.index[::21], prices.columns.rename("ticker")
    in_oil = rng.integers(2, size=len(dates) * len(tickers))
    exposures = np.column_stack([rng.uniform(0.6, 1.4, len(in_oil)), in_oil, 1 - in_oil])
    covariance = np.array([[200.0, 10, -5], [10, 60, -15], [-5, -15, 50]])
    return {
        "exposures": pd.DataFrame(exposures, pd.MultiIndex.from_product([dates, tickers]), factors.tolist()),
        "factor_covariance": pd.DataFrame(
            np.vstack([covariance * scale for scale in rng.uniform(0.8, 1.2, len(dates))]),
            pd.MultiIndex.from_product([dates, factors]),
            factors.tolist(),
        ),
        "specific_risk": pd.DataFrame(rng.uniform(10, 20, (len(dates), len(tickers))), dates, tickers),
        "units": "yearly_percent",
    }
