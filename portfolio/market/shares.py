"""What share counts need from a history: prices as traded, and splits."""

from fractions import Fraction

import numpy as np
import pandas as pd

from portfolio.market.facts import is_split_sized
from portfolio.market.history import History, Status
from portfolio.units import TRADING_DAYS

_SPLIT_TOLERANCE = 0.02
# A close that changes by more, with no return and no listed split, is likelier to have gone to or from pence.
_LARGEST_INFERRED_SPLIT = 60


def trusted_closes(history: History) -> pd.DataFrame:
    assert history.quotes.close is not None
    return history.quotes.close.where(np.isin(history.status, (Status.GOOD, Status.PAUSED)))


def last_good_prices(history: History) -> dict[str, float]:
    last = trusted_closes(history).ffill().iloc[-1]
    return last[last > 0].to_dict()


def changed_unit(history: History) -> set[str]:
    """Tickers whose close moved a hundredfold or so in the last year, with no return or split to match.

    Their returns are right, but nothing tells which of the two levels a share trades at.
    """
    factors = _unexplained_factors(history).iloc[-TRADING_DAYS:].prod()
    return set(factors.index[~factors.between(1 / _LARGEST_INFERRED_SPLIT, _LARGEST_INFERRED_SPLIT)])


def split_ratios(history: History, since_row: int, rewritten: pd.Series, *, infer: bool) -> dict[str, float]:
    """New shares for each one held at the close of `since_row`; NaN where that cannot be told.

    rewritten: by ticker, the close as it was known then, over the same close as it is known now.
    infer: take a simple ratio for a split, for a source that may not list them.
    """
    later = slice(since_row + 1, None)
    listed = _listed_splits(history).iloc[later].prod()
    unexplained = _unexplained_factors(history).iloc[later].prod()
    ratios = {}
    for ticker, rewritten_by in rewritten.items():
        factor = unexplained[ticker] * rewritten_by
        unlisted = np.nan if np.isnan(factor) else 1.0
        if is_split_sized(factor):
            unlisted = _nearest_split(factor) if infer else np.nan
        ratios[str(ticker)] = float(listed[ticker] * unlisted)
    return ratios


def _listed_splits(history: History) -> pd.DataFrame:
    """Each split on the first trusted close that shows it, and 1 on other days."""
    assert history.quotes.splits is not None
    so_far = history.quotes.splits.fillna(1.0).cumprod().where(trusted_closes(history).notna()).ffill()
    return (so_far / so_far.shift()).fillna(1.0)


def _unexplained_factors(history: History) -> pd.DataFrame:
    """How far each close fell beyond its return and any listed split; 1 where a dividend may explain it."""
    shares_per_unit = (np.cumprod(1 + history.booked, axis=0) / trusted_closes(history)).ffill()
    factors = shares_per_unit / shares_per_unit.shift() / _listed_splits(history)
    return factors.where(is_split_sized(factors.to_numpy()), 1.0)


def _nearest_split(ratio: float) -> float:
    size = max(ratio, 1 / ratio)
    simple = float(Fraction(size).limit_denominator(4 if size < 2 else 2))
    if size > _LARGEST_INFERRED_SPLIT or abs(size / simple - 1) > _SPLIT_TOLERANCE:
        return np.nan
    return simple if ratio > 1 else 1 / simple
