"""What a portfolio's report shows, whether it comes from a backtest or from the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from portfolio.covariance.gaps import MIN_RETURNS
from portfolio.covariance.window import Window
from portfolio.research.backtest import Backtest
from portfolio.settings.strategy import Strategy


@dataclass(frozen=True, kw_only=True)
class PortfolioRecord:
    """Tables by date have a DatetimeIndex.

    daily: `return` and `market_return`; empty until a decision has taken effect.
    decisions: `forecast_risk` and `turnover`, which is NaN for a first purchase.
    weights: each decision's targets. The next two fields belong to the last of them.
    window_returns: the gapless returns behind it, by ticker.
    events: tables of what went wrong or was left out, by heading.
    """

    live: bool
    simulated: bool
    strategy: Strategy
    market_name: str | None
    summary: Mapping[str, float]
    daily: pd.DataFrame
    decisions: pd.DataFrame
    weights: pd.DataFrame
    risk_shares: pd.Series
    window_returns: pd.DataFrame
    warnings: Sequence[str] = ()
    events: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def last_day(self) -> pd.Timestamp:
        return self.daily.index.append(self.weights.index).max()


def backtest_record(backtest: Backtest, simulated: bool) -> PortfolioRecord:
    last, market = backtest.decisions[-1], backtest.walk.evidence.market
    return PortfolioRecord(
        live=False,
        simulated=simulated,
        strategy=backtest.strategy,
        market_name=None if market is None else market.tickers[0],
        summary=backtest.summary,
        daily=backtest.daily,
        decisions=backtest.periods,
        weights=backtest.weights,
        risk_shares=last.risk_shares,
        window_returns=gapless(pd.DataFrame(last.window_returns, columns=last.risk_shares.index)),
        warnings=backtest.warnings,
        events={
            "Days on which a due rebalance failed": backtest.waits,
            "Positions sold at their last good price": backtest.exits,
            "Exclusions, by ticker and reason": backtest.exclusions,
            "Faults and large moves in the prices": backtest.findings,
            "Notes from the estimator and the optimiser": backtest.notes,
        },
    )


def gapless(window: pd.DataFrame) -> pd.DataFrame:
    """Gaps filled as for an estimate, without frozen positions whose prices hardly exist or never move."""
    usable = window.loc[:, (window.count() >= MIN_RETURNS) & (window.std() > 0)]
    return pd.DataFrame(Window.of(usable.to_numpy()).returns, columns=usable.columns)


def shown_settings(strategy: Strategy) -> dict[str, Any]:
    """The main keys, and any other that is not at its default. A file is shown by its name alone."""
    main = ("objective", "mandate", "estimator", "window", "schedule", "execution_lag", "cost_bps")
    changed = strategy.model_dump(mode="json", include=set(Strategy.model_fields), exclude_defaults=True)
    files = {
        key: file.path.name for key in ("groups", "membership", "signals") if (file := getattr(strategy, key))
    }
    settings = {key: getattr(strategy, key) for key in main}
    return settings | changed | settings | files
