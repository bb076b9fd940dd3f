"""A live portfolio against its benchmark: the columns of the track record."""

from collections.abc import Sequence

import numpy as np

from portfolio.accounting.ledger import Ledger
from portfolio.market.data import MarketData
from portfolio.research.measures import market_bought_on, rolling_information_ratio, rolling_risk
from portfolio.store.tables import RISK_WINDOWS, TrackDay
from portfolio.units import Indices, Vector

_RATIO_DAYS = 252


def active_columns(
    market: MarketData, ledger: Ledger, rows: Indices, earlier_days: Sequence[TrackDay]
) -> dict[str, Vector | None]:
    """Without a benchmark the market stands in. A window with a day from before the benchmark is NaN."""
    assert ledger.opened is not None
    benchmark, year_days, known = market.benchmark, market.year_days, len(earlier_days)
    others = market_bought_on(benchmark.returns if benchmark else market.market_returns(), ledger.opened)[
        rows
    ]
    earlier = [
        (day.daily_return, day.benchmark_return if benchmark else day.market_return) for day in earlier_days
    ]
    active = np.concatenate(
        [np.subtract(*np.array(earlier, float).reshape(-1, 2).T), ledger.returns[rows] - others]
    )
    return {
        "benchmark_return": others if benchmark else None,
        "information_ratio_252": rolling_information_ratio(active, _RATIO_DAYS, year_days)[known:],
        **{f"tracking_error_{days}": rolling_risk(active, days, year_days)[known:] for days in RISK_WINDOWS},
    }
