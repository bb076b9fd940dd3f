"""What a portfolio's report shows, whether it comes from a backtest or from the database."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from portfolio.covariance.riskless import MIN_RETURNS
from portfolio.covariance.window import Window
from portfolio.decision.explaining import MOST_SECONDS
from portfolio.reasons import Reasons
from portfolio.research.attribution import Attribution
from portfolio.research.backtest import Backtest
from portfolio.research.explained import explain
from portfolio.research.risk import Risk
from portfolio.research.signal_report import SignalReport
from portfolio.settings.strategy import Strategy
from portfolio.user_code import CodeVersion


@dataclass(frozen=True, kw_only=True)
class PortfolioRecord:
    """Tables by date have a DatetimeIndex.

    daily: `return` and `market_return`; empty until a decision has taken effect.
    decisions: `forecast_risk` and `turnover`, which is NaN for a first purchase.
    weights: each decision's targets. The next two fields belong to the last of them.
    positions: the weights held at the close of the last day. effective_on: when the last targets are traded.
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
    positions: pd.Series
    effective_on: date | None
    reasons: Callable[[], Reasons]
    window_returns: pd.DataFrame
    year_days: int
    risk_free_rate: float
    currency_exposure: Mapping[str, float]
    code: Sequence[CodeVersion] = ()
    warnings: Sequence[str] = ()
    signals: Callable[[], SignalReport] | None = None
    attribution: Callable[[], Attribution] | None = None
    risk: Callable[[], Risk] | None = None
    events: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def last_day(self) -> pd.Timestamp:
        return self.daily.index.append(self.weights.index).max()


def backtest_record(backtest: Backtest, simulated: bool) -> PortfolioRecord:
    last, index = backtest.decisions[-1], backtest.walk.market.index
    days, traded = backtest.walk.market.history.days, last.trade().day
    return PortfolioRecord(
        live=False,
        simulated=simulated,
        strategy=backtest.strategy,
        market_name=None if index is None else index.tickers[0],
        summary=backtest.summary,
        daily=backtest.daily,
        decisions=backtest.periods,
        weights=backtest.weights,
        risk_shares=last.risk_shares,
        positions=pd.Series(backtest.walk.ledger.weights, backtest.weights.columns),
        effective_on=days[traded].date() if traded <= backtest.walk.end else None,
        reasons=lambda: explain(backtest, seconds=MOST_SECONDS).reasons,
        window_returns=gapless(pd.DataFrame(last.window_returns, columns=last.risk_shares.index)),
        year_days=backtest.walk.market.year_days,
        risk_free_rate=backtest.risk_free_rate,
        currency_exposure=last.currency_exposure,
        code=last.code,
        warnings=backtest.warnings,
        signals=(lambda: backtest.signals) if backtest.has_signals else None,
        attribution=backtest.attribution_report,
        risk=lambda: backtest.risk(simulated=simulated),
        events={
            "Doubts for which the job would have held a decision": backtest.doubts,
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
    return (
        usable if usable.empty else pd.DataFrame(Window.of(usable.to_numpy()).returns, columns=usable.columns)
    )
