"""A live portfolio against its benchmark: the columns of the track record, and their latest figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from portfolio.accounting.ledger import Ledger
from portfolio.market.data import MarketData
from portfolio.research.measures import market_bought_on, rolling_information_ratio, rolling_risk
from portfolio.store.tables import RISK_WINDOWS, DecisionRecord, PortfolioState, TrackDay
from portfolio.units import Indices, Vector

_RATIO_DAYS = 252


@dataclass(frozen=True)
class AgainstBenchmark:
    """The forecast is for the targets, `tracking_error` by window, and the ratio of the last 252 days."""

    forecast_tracking_error: float | None
    tracking_error: dict[int, float | None]
    information_ratio: float | None
    active_share: float | None

    @classmethod
    def of(cls, state: PortfolioState, targets: DecisionRecord | None, day: TrackDay | None) -> Self | None:
        if state.settings.get("benchmark") is None:
            return None
        if day is not None and day.benchmark_return is None:
            day = None
        return cls(
            getattr(targets, "forecast_tracking_error", None),
            {days: getattr(day, f"tracking_error_{days}", None) for days in RISK_WINDOWS},
            getattr(day, "information_ratio_252", None),
            state.active_share,
        )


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
