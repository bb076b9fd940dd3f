"""Styles: what a ticker's prices, volumes and size say about it, as a score against the universe.

Each looks back a fixed number of days, so that a day's scores are the same in every window that holds them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.units import Mask, Matrix

YEAR, QUARTER, MONTH = 252, 63, 21
OF_PRICES = ("beta", "momentum", "reversal", "volatility")
LIQUIDITY, SIZE = "liquidity", "size"
STYLES = (*OF_PRICES, LIQUIDITY, SIZE)

_HALF_LIFE = 63
_FEWEST_DAYS = 10
_FEW_DAYS = 3
_OUTLIER = 3.0  # in standard deviations
_LEAST_VARIANCE = 1e-12


class Scores(NamedTuple):
    """values: days by `names` by tickers. own_variances: days by tickers; NaN with too short a past."""

    names: tuple[str, ...]
    values: np.ndarray
    own_variances: Matrix


def scores_on(data: Characteristics, rows: slice) -> Scores:
    """The styles, then the user's own exposures, as they stood at the close of each of these rows."""
    past = slice(max(rows.start - YEAR + 1, 0), rows.stop)
    days = rows.stop - rows.start
    raw, own_variances = _of_prices(data.returns[past], data.in_universe, days)
    if data.traded_value is not None:
        raw[LIQUIDITY] = _liquidity(data.traded_value[max(rows.start - QUARTER + 1, 0) : rows.stop], days)
    if data.market_caps is not None:
        caps = data.market_caps(rows)
        raw[SIZE] = np.log(np.where(caps > 0, caps, np.nan))
    raw |= {name: by_day(rows) for name, by_day in data.own.items()}
    counted = data.in_universe & ~np.isnan(own_variances)
    values = _standardised(np.stack(list(raw.values()), axis=1), counted[:, None])
    return Scores(tuple(raw), values, own_variances)


def _of_prices(returns: Matrix, in_universe: Mask, days: int) -> tuple[dict[str, Matrix], Matrix]:
    """For the last `days` rows. Sums over trailing days are products with a band of weights."""
    gappy = np.flatnonzero(np.isnan(np.ones(len(returns)) @ returns))
    absent = np.isnan(returns[:, gappy])
    known = 1.0 - absent
    if gappy.size:
        returns = returns.copy()
        returns[:, gappy] = np.where(absent, 0.0, returns[:, gappy])
    counts = np.count_nonzero(in_universe) - (1 - known) @ in_universe[gappy]
    market = returns @ in_universe.astype(float) / np.maximum(counts, 1)

    def over_known_days(weights: Matrix) -> Matrix:
        sums = np.repeat(weights.sum(axis=1)[:, None], returns.shape[1], axis=1)
        sums[:, gappy] = weights @ known
        return sums

    fading, year, month = (
        _band(days, len(returns), *shape) for shape in ((YEAR, _HALF_LIFE), (YEAR, np.inf), (MONTH, np.inf))
    )
    enough = over_known_days(year) >= _FEWEST_DAYS
    with_market = fading * market
    products = _times(with_market, returns)
    betas = products / np.maximum(over_known_days(with_market * market), _LEAST_VARIANCE)
    unexplained = _times(fading, np.square(returns)) - betas * products
    variances = np.maximum(unexplained / np.maximum(over_known_days(fading), 1e-9), _LEAST_VARIANCE)
    last_month, last_year = _log_growth(np.maximum(returns, -0.99), (month, year))
    blank = np.where(enough, 0.0, np.nan)
    raw = (betas, last_year - last_month, -last_month, np.log(variances))
    return {name: values + blank for name, values in zip(OF_PRICES, raw, strict=True)}, variances + blank


def _times(band: Matrix, values: Matrix | Mask) -> Matrix:
    """A few rows are quicker one by one."""
    return band @ values if len(band) > _FEW_DAYS else np.vecmat(band, values)


def _log_growth(returns: Matrix, bands: tuple[Matrix, ...]) -> list[Matrix]:
    """Over each row of each band. For a few days, products are quicker than a logarithm of every return."""
    if len(bands[0]) > _FEW_DAYS:
        growth = np.log1p(returns, out=returns)
        return [band @ growth for band in bands]
    returns += 1
    spans = ([row.nonzero()[0] for row in band] for band in bands)
    return [np.log([returns[days[0] : days[-1] + 1].prod(axis=0) for days in span]) for span in spans]


def _liquidity(traded_value: Matrix, days: int) -> Matrix:
    known, quarter = traded_value > 0, _band(days, len(traded_value), QUARTER, np.inf)
    with np.errstate(invalid="ignore"):
        return np.log(_times(quarter, np.where(known, traded_value, 0.0)) / _times(quarter, known))


@lru_cache(maxsize=32)
def _band(days: int, rows: int, length: int, half_life: float) -> Matrix:
    """For each of the last `days` of `rows`, the weights of the `length` rows that end on it."""
    ages = np.arange(rows - days, rows)[:, None] - np.arange(rows)
    return np.where((ages >= 0) & (ages < length), np.exp2(-np.abs(ages) / half_life), 0.0)


def _standardised(values: np.ndarray, counted: Mask) -> np.ndarray:
    """Each day's mean is 0 and its standard deviation 1, once outliers are drawn in. A blank becomes 0."""
    known = ~np.isnan(values)
    shares = (known & counted).astype(float)
    shares /= np.maximum(shares.sum(axis=-1, keepdims=True), 1)
    scores = np.where(known, values, 0.0)
    for limit in (_OUTLIER, None):
        means = np.vecdot(shares, scores)[..., None]
        scores -= means
        spreads = np.sqrt(np.vecdot(shares * scores, scores))[..., None]
        # Values that differ by rounding alone rank nothing.
        scores *= 1 / np.where(spreads > 1e-9 * (np.abs(means) + 1e-9), spreads, np.inf)
        if limit is not None:
            scores.clip(-limit, limit, out=scores)
    scores *= known
    return scores
