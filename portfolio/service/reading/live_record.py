"""A live portfolio's record, read from the database alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sqlmodel import Session

from portfolio.errors import Advice, InputError, Remedy
from portfolio.market.calendars import year_days
from portfolio.market.doubt import stored_doubts
from portfolio.reasons import Reasons
from portfolio.research.record import PortfolioRecord, gapless
from portfolio.research.summary import Summary, against_benchmark, performance, trading
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.reading.explanation import explanation_of
from portfolio.service.running.outcomes import FAILURES
from portfolio.settings.strategy import Strategy
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on
from portfolio.store.database import Database
from portfolio.store.portfolios import days_with_a_return, latest_run, stored_portfolio, track_record
from portfolio.store.tables import DecisionRecord, TrackDay
from portfolio.user_code import CodeVersion


def live_record(database: Database, name: str) -> PortfolioRecord:
    """Decisions that were superseded, rejected or never approved are left out: none of them took effect."""
    with database.read() as session:
        return _record(session, name)


def _record(session: Session, name: str) -> PortfolioRecord:
    stored_portfolio(session, name)
    published = decisions.list_decisions(session, name, (decisions.PUBLISHED,))
    if not published:
        raise InputError(f"'{name}' has no published decision to report.", advice=Advice(Remedy.RUN, name))
    latest = published[-1]
    strategy, selection = Strategy.parse(latest.settings), PriceSelection.model_validate(latest.inputs)
    dates = pd.DatetimeIndex([decision.as_of for decision in published])
    traded = _as_traded(published, track_record(session, name))
    rows = [(each.forecast_risk, np.nan if each.first_purchase else each.turnover) for each in traded]
    table = pd.DataFrame(rows, dates, ["forecast_risk", "turnover"])
    daily = _daily(session, name)
    risk_shares = pd.Series({row.ticker: row.risk_share for row in decisions.weight_rows(session, latest.id)})
    targets = [decisions.targets(session, decision.id) for decision in published]
    explained = explanation_of(session, latest)
    year = year_days(selection.calendar)
    rate = year * float(np.nan_to_num(daily.pop("cash_return").mean())) or strategy.fixed_rate
    return PortfolioRecord(
        year_days=year,
        risk_free_rate=rate,
        currency_exposure=latest.inputs.get("currency_exposure", {}),
        live=True,
        simulated=latest.simulated,
        strategy=strategy,
        market_name=selection.market,
        summary=_summary(published, traded, daily, rate, year),
        daily=daily,
        decisions=table,
        weights=pd.DataFrame(targets, dates).fillna(0.0),
        risk_shares=risk_shares,
        positions=pd.Series(stored_portfolio(session, name).weights, dtype=float),
        effective_on=latest.effective_on,
        reasons=lambda: Reasons(explained.largest_trades, explained.limits, explained.is_whole),
        window_returns=_window(
            session, selection, strategy, risk_shares.index.difference(list(latest.excluded))
        ),
        code=[CodeVersion(**each) for each in latest.inputs.get("code", ())],
        warnings=_warnings(session, latest),
        events={
            "Left out of the latest decision": _reasons(latest.excluded),
            "Kept as they were": _reasons(latest.kept),
            "Sold at their last good price": _reasons(latest.exits),
            "Notes on the latest decision": pd.DataFrame({"note": latest.notes}),
        },
    )


class _Traded(NamedTuple):
    forecast_risk: float | None
    turnover: float
    first_purchase: bool


def _as_traded(published: Sequence[DecisionRecord], days: Sequence[TrackDay]) -> list[_Traded]:
    """Where a freeze stopped a trade, or a later one overtook it, the ledger says how much of it was made."""
    booked: defaultdict[int, float] = defaultdict(float)
    for day in days:
        booked[day.decision_id or 0] += day.turnover
    last_booked, traded = max(booked, default=0), []
    for each in published:
        is_stopped = each.frozen_at_execution or (each.id < last_booked and each.id not in booked)
        turnover = booked[each.id] if is_stopped else each.turnover
        traded.append(_Traded(each.forecast_risk, turnover, each.first_purchase))
    return traded


def _daily(session: Session, name: str) -> pd.DataFrame:
    days = days_with_a_return(track_record(session, name))
    rows = [
        (day.daily_return, day.market_return, day.cost, day.benchmark_return, day.cash_return) for day in days
    ]
    dates = pd.DatetimeIndex([day.day for day in days])
    columns = ["return", "market_return", "cost", "benchmark_return", "cash_return"]
    return pd.DataFrame(rows, dates, columns, dtype=float)


def _summary(
    published: Sequence[DecisionRecord],
    traded: Sequence[_Traded],
    daily: pd.DataFrame,
    rate: float,
    year: int,
) -> Summary:
    returns, market, costs, benchmark = daily.to_numpy().T
    has_benchmark = not np.isnan(benchmark).all()
    return Summary(
        {
            **performance(returns, lambda: market, rate, year, benchmark if has_benchmark else None),
            **trading(traded, costs, year),
            "effective_positions": lambda: float(np.mean([each.effective_positions for each in published])),
            "fallbacks": lambda: sum(bool(decision.fallbacks) for decision in published),
            **(against_benchmark(published) if has_benchmark else {}),
        }
    )


def _window(
    session: Session, selection: PriceSelection, strategy: Strategy, tickers: pd.Index
) -> pd.DataFrame:
    """The returns that the decision saw, at the revision of the prices that it saw."""
    history = MarketLoader().load(session, selection).history
    day = len(history.days) - 1
    window = pd.DataFrame(history.window(day, strategy.window_on(day)), columns=list(history.tickers))
    return gapless(window.loc[:, window.columns.isin(tickers)])


def _warnings(session: Session, latest: DecisionRecord) -> list[str]:
    run = latest_run(session, latest.portfolio)
    proposal = decisions.latest_decision(session, latest.portfolio, (decisions.PROPOSED,))
    sentences = [f"The latest decision used the fallback {code}." for code in latest.fallbacks]
    if run is not None and run.outcome in FAILURES:
        sentences.append(f"The latest run, on {run.finished_at:%Y-%m-%d}, did not succeed: {run.message}")
    if proposal is not None:
        sentences.append(f"A decision of {proposal.as_of} awaits approval, and is not shown.")
    sentences += [doubt.detail for doubt in stored_doubts(stored_portfolio(session, latest.portfolio).doubts)]
    return sentences + [describe_freeze(freeze) for freeze in freezes_on(session, latest.portfolio)]


def _reasons(by_ticker: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(by_ticker.items(), columns=["ticker", "reason"])
