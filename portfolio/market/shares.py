"""What share counts need from a history: prices as traded, and splits."""

from fractions import Fraction

import numpy as np

from portfolio.market.history import History, Status

# Dividends and a later time of day explain a smaller gap between two prices; a split explains a larger one.
SMALLEST_SPLIT = 1.2
_SPLIT_TOLERANCE = 0.02


def last_good_prices(history: History) -> dict[str, float]:
    assert history.quotes.close is not None
    trusted = np.isin(history.status, (Status.GOOD, Status.PAUSED))
    last = history.quotes.close.where(trusted).ffill().iloc[-1]
    return last[last > 0].to_dict()


def split_ratios(history: History, since_row: int, *, infer: bool) -> dict[str, float]:
    """New shares for each share held at the close of `since_row`."""
    quotes = history.quotes
    assert quotes.close is not None
    assert quotes.splits is not None
    later = slice(since_row + 1, None)
    splits = quotes.splits.to_numpy()[later].copy()
    if infer:
        # Files seldom list splits, but a close that halves on a day with an ordinary return shows one.
        closes = quotes.close.where(history.status == Status.GOOD)
        growth = np.cumprod(1 + history.booked, axis=0)
        shares_per_unit = (growth / closes).ffill()
        implied = (shares_per_unit / shares_per_unit.shift()).to_numpy()[later]
        unlisted = np.isnan(splits).all(axis=0)
        for row, column in np.argwhere(unlisted & (np.maximum(implied, 1 / implied) > SMALLEST_SPLIT)):
            splits[row, column] = _nearest_split(implied[row, column])
    return dict(zip(history.tickers, np.nanprod(splits, axis=0).tolist(), strict=True))


def _nearest_split(ratio: float) -> float:
    size = max(ratio, 1 / ratio)
    simple = float(Fraction(size).limit_denominator(4 if size < 2 else 2))
    if abs(size / simple - 1) > _SPLIT_TOLERANCE:
        return 1.0
    return simple if ratio > 1 else 1 / simple
