"""Made-up volumes, and an account of shares that pays costs by the manual's formula."""

import numpy as np
import pandas as pd


def made_up_volumes(prices, seed=0):
    """The first ticker trades about 5 million a day, and the last 500 million."""
    values = np.geomspace(5e6, 5e8, prices.shape[1]) * np.random.default_rng(seed).lognormal(
        0, 0.3, prices.shape
    )
    return (values / prices).round()


def day_volumes(prices, volumes, day):
    return (prices * volumes).loc[:day].iloc[-21:].mean()


def impact_rates(prices, volumes, day, impact, capital):
    sigma = prices.pct_change().loc[:day].iloc[-63:].std()
    return impact * sigma * np.sqrt(capital / day_volumes(prices, volumes, day))


def returns_of_an_account(prices, volumes, weights, *, lag, cost_bps, impact, capital, borrow_bps):
    """`weights` has a row of targets for each decision. `borrow_bps` has a row for every day."""
    decided = {prices.index[prices.index.get_loc(day) + lag]: day for day in weights.index[:-1]}
    decided |= dict.fromkeys(prices.loc[weights.index[-1] :].index[lag : lag + 1], weights.index[-1])
    shares, cash, fee, worth = pd.Series(0.0, prices.columns), 1.0, 0.0, {}
    for day, close in prices.loc[min(decided) :].iterrows():
        cash -= fee
        value = cash + shares @ close
        if day in decided:
            targets = weights.loc[decided[day]]
            sizes = (targets - shares * close / value).abs()
            rates = impact_rates(prices, volumes, decided[day], impact, capital)
            value *= 1 - (sizes * cost_bps / 1e4 + rates * sizes**1.5).sum()
            shares, cash = targets * value / close, value * (1 - targets.sum())
        fee = (-shares * close).clip(lower=0) @ borrow_bps.loc[day] / 1e4 / 252
        worth[day] = value
    values = pd.Series(worth)
    return values / values.shift(fill_value=1.0) - 1
