"""From the prices that a vendor gives to adjusted closes and the closes as traded."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from portfolio.files.names import plain
from portfolio.units import Matrix, Vector

# A smaller split cannot be told from a day's move in the price.
_VISIBLE_SPLIT = np.log(1.4)


def settle_prices(values: dict[str, Matrix], field_names: Sequence[str]) -> dict[str, Matrix]:
    """The roles "adjusted", then "close", "volume" and "splits" where known, as `Quotes` defines them.

    "yields" are dividends over the day's close. They are added last, as a ticker may span several files.
    """
    names = set(map(plain, field_names))
    close = values.get("close", values.get("adjusted"))
    assert close is not None
    if names & {"prc", "dlyprc"}:
        # CRSP marks the midpoint of bid and ask, on a day without trades, with a minus sign.
        close = np.abs(close)
    settled = {"adjusted": close} | {role: values[role] for role in ("volume", "splits") if role in values}
    if "factor" in values:
        factor = np.where(values["factor"] > 0, values["factor"], np.nan)
        settled |= {"adjusted": close / factor, "close": close}
    elif "splits" in values:
        applied, pending = _later_splits(close, values["splits"], applied_by_custom="stocksplits" in names)
        # Yahoo's closes are meant to be adjusted; a split that they miss is for the screen to find.
        settled |= {
            "adjusted": close if "stocksplits" in names else close / pending,
            "close": close * applied,
        }
        if "volume" in values:
            settled["volume"] = values["volume"] / applied
    if "adjusted" in values and "close" in values:
        given = ~np.isnan(values["adjusted"]).all(axis=0)
        settled["adjusted"] = np.where(given, values["adjusted"], settled["adjusted"])
        settled.setdefault("close", close)
    if "dividends" in values:
        latest_close = pd.DataFrame(np.where(close > 0, close, np.nan)).ffill().to_numpy()
        settled["yields"] = values["dividends"] / latest_close
        settled.setdefault("close", close)
    return settled


def reinvest(prices: Matrix, yields: Matrix) -> Matrix:
    """Prices whose returns include the dividends, and whose last row is unchanged."""
    shares = np.cumprod(1 + np.nan_to_num(yields), axis=0)
    return prices * shares / shares[-1]


def _later_splits(close: Matrix, splits: Matrix, *, applied_by_custom: bool) -> tuple[Matrix, Matrix]:
    """For each day, the product of the later splits that the closes already allow for, and of the others."""
    applied, pending = np.ones_like(close), np.ones_like(close)
    for day, ticker in np.argwhere(~np.isnan(splits)):
        split = splits[day, ticker]
        shown = _shows_split(close[:, ticker], day, split)
        is_applied = applied_by_custom if shown is None else not shown
        (applied if is_applied else pending)[:day, ticker] *= split
    return applied, pending


def _shows_split(close: Vector, day: int, split: float) -> bool | None:
    """Whether the close falls by the split on its day or near it; None where that cannot be seen."""
    before, after = close[:day], close[day:]
    before, after = before[before > 0][-3:], after[after > 0][:3]
    if not len(before) or not len(after) or abs(np.log(split)) < _VISIBLE_SPLIT:
        return None
    fall = np.log(before[0] / after[-1])
    return bool(abs(fall - np.log(split)) < abs(fall))
