"""Writing the track record, and the state that the exporter reads."""

import logging
from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from sqlalchemy import insert
from sqlmodel import Session, col, delete

from portfolio.accounting.ledger import Ledger
from portfolio.decision.watching import asset_betas, drift_beyond_limits, drifted_active_share
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.market.eligibility import Outages, Standing, WaitingForPricesError
from portfolio.market.history import Status
from portfolio.research.measures import drawdowns, market_bought_on, rolling_risk
from portfolio.service.deciding.doubting import doubts_about_positions
from portfolio.service.loading import LoadedPortfolio, load_portfolio
from portfolio.service.portfolio import ACTIONS, Portfolio, basis_of
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.prices.suspect_prices import note_findings
from portfolio.service.track_record.against_benchmark import active_columns
from portfolio.service.track_record.posting import PostedLedger
from portfolio.service.track_record.restatement import SAME_RETURN, note_restatement
from portfolio.store.tables import RISK_WINDOWS, PortfolioState, TrackDay
from portfolio.units import Vector


def track(
    session: Session,
    markets: MarketLoader,
    state: PortfolioState,
    loaded: LoadedPortfolio,
    report_changes: bool = True,
) -> tuple[LoadedPortfolio, PostedLedger | None]:
    """Extend the track record to the last day with enough prices, restating days whose prices changed."""
    row = _last_priced_row(state, loaded)
    _note_data_quality(state, loaded.market, row)
    note_findings(session, state.name, loaded.market)
    if row is not None and row > 0 and _awaits_a_late_price(loaded.market, row):
        row -= 1
    if row is None or loaded.market.history.days[row].date() < (state.tracked_on or date.min):
        return loaded, None
    posted = loaded.post(row)
    if (day := _first_day_booked_otherwise(state, loaded, posted)) is not None:
        loaded = load_portfolio(
            session, markets, loaded.portfolio, loaded.market.outages, day, forecasts=loaded.forecasts
        )
        return track(session, markets, state, loaded, report_changes)
    _write_days(session, state, loaded, posted, report_changes)
    loaded.fees.record(session, state.name, posted.ledger)
    state.revision_id, state.basis = loaded.selection.revision, basis_of(loaded.selection)
    state.actions = ACTIONS.dump_python(loaded.selection.actions, mode="json")
    _note_positions(session, state, loaded, posted.ledger)
    return loaded, posted


def restate(
    session: Session,
    markets: MarketLoader,
    state: PortfolioState,
    portfolio: Portfolio,
    first_day: date,
    outages: Outages,
) -> None:
    """Write the track record again from `first_day`, on which a trade or an import has just been entered."""
    loaded = load_portfolio(session, markets, portfolio, outages, first_day, forecasts=False)
    # The cost of a trade at today's close belongs to today, and restates nothing.
    only_the_entry = first_day == state.tracked_on == loaded.tail.first_unsettled
    track(session, markets, state, loaded, report_changes=not only_the_entry)


def _note_positions(session: Session, state: PortfolioState, loaded: LoadedPortfolio, ledger: Ledger) -> None:
    """Note the beta of the drifted weights, how far they have left their limits, and any doubts."""
    last_excess, state.limit_excess, state.doubts = state.limit_excess, {}, []
    state.currency_exposure = loaded.market.currency_exposure(ledger.weights)
    state.active_share = drifted_active_share(loaded.market, ledger.day, ledger.weights)
    if ledger.weights.any():
        market, day, settings = loaded.market, ledger.day, loaded.portfolio.settings
        betas = asset_betas(market, day, settings.window_on(day))
        state.beta = None if betas is None else float(betas @ ledger.weights)
        # Half of a trade, while the rest waits for its exchange, is no drift.
        if ledger.is_settled:
            state.limit_excess = _limit_excess(loaded, ledger, betas, last_excess)
        doubts = doubts_about_positions(
            session, state.name, market, day, ledger.weights, ledger.opened or 0, ledger.targets
        )
        state.doubts = [doubt.as_json() for doubt in doubts]


def _limit_excess(
    loaded: LoadedPortfolio, ledger: Ledger, betas: Vector | None, last: dict[str, float]
) -> dict[str, float]:
    try:
        market = loaded.market_for_limits()
    except InputError as error:
        # An entry in a journal must not wait for such a file. The next run fails on it.
        logging.getLogger(__name__).warning("The limits keep their last measure: %s", error)
        return last
    return drift_beyond_limits(market, ledger.day, loaded.portfolio.settings, ledger.weights, betas)


def _first_day_booked_otherwise(
    state: PortfolioState, loaded: LoadedPortfolio, posted: PostedLedger
) -> date | None:
    """New days follow on from the ledger, so the stored ones must agree with it, or a move counts twice."""
    days = loaded.market.history.days[posted.first_row : posted.ledger.day + 1].date
    returns = dict(zip(days, posted.ledger.returns[posted.first_row :].tolist(), strict=False))
    return next(
        (
            each.day
            for each in loaded.tail.earlier_days
            if each.day > (state.final_until or date.min)
            and abs(returns.get(each.day, each.daily_return) - each.daily_return) > SAME_RETURN
        ),
        None,
    )


def _awaits_a_late_price(market: MarketData, row: int) -> bool:
    """The day is booked when the price or the rate has come, so that it need not be restated."""
    late = [column for column, each in enumerate(market.instruments) if each.late]
    days = market.history.days
    return row == len(days) - 1 and (
        bool(market.history.is_closed(row, late).any()) or market.conversion.is_behind(days[row])
    )


def _last_priced_row(state: PortfolioState, loaded: LoadedPortfolio) -> int | None:
    for row in range(loaded.today, -1, -1):
        if loaded.market.history.days[row].date() == state.tracked_on:
            return row
        try:
            loaded.require_prices(state.weights, row)
        except WaitingForPricesError:
            continue
        return row
    return None


def _write_days(
    session: Session,
    state: PortfolioState,
    loaded: LoadedPortfolio,
    posted: PostedLedger,
    report_changes: bool,
) -> None:
    """Replace the days from the first unsettled one on."""
    ledger, market, history = posted.ledger, loaded.market, loaded.market.history
    first_unsettled, earlier_days = loaded.tail.first_unsettled, loaded.tail.earlier_days
    if ledger.opened is None:
        return
    first = max(
        int(history.days.searchsorted(pd.Timestamp(first_unsettled))), posted.first_row, ledger.opened
    )
    rows = np.arange(first, ledger.day + 1)
    if not rows.size:
        return
    days = pd.DataFrame(
        {
            "portfolio": state.name,
            "day": history.days[rows].date,
            "decision_id": _in_effect(posted, rows),
            "market_return": market_bought_on(market.market_returns(), ledger.opened)[rows],
            "cost": ledger.costs[rows],
            "turnover": ledger.traded[rows],
            "gross": ledger.gross[rows],
            "net": ledger.net[rows],
            "drift": ledger.drift[rows],
            "cash_return": None if market.cash is None else market.cash.earned[rows],
            "odd": history.odd[rows],
            **_performance(ledger.returns[rows], earlier_days, market.year_days),
            **active_columns(market, ledger, rows, earlier_days),
        }
    )
    if report_changes:
        note_restatement(session, state, days)
    records = days.astype(object).where(days.notna(), None).to_dict("records")
    for row, record in zip(rows.tolist(), records, strict=True):
        weights = posted.checkpoints.get(row)
        record["weights"] = None if weights is None else history.as_positions(weights, record["day"])
    session.exec(
        delete(TrackDay).where(col(TrackDay.portfolio) == state.name, col(TrackDay.day) >= first_unsettled)
    )
    session.connection().execute(insert(TrackDay), records)
    state.tracked_on, state.weights = records[-1]["day"], history.as_positions(ledger.weights)


def _note_data_quality(state: PortfolioState, market: MarketData, priced_row: int | None) -> None:
    history = market.history
    last = len(history.days) - 1
    standing = market.eligibility(last).standing
    if priced_row is not None:
        state.priced_on = history.days[priced_row].date()
    state.unpriced_tickers = int(np.count_nonzero(standing == Standing.UNPRICED))
    state.suspect_tickers = int(np.isin(history.status[last], (Status.SUSPECT, Status.PAUSED)).sum())


def _performance(
    returns: np.ndarray, earlier_days: Sequence[TrackDay], year_days: int
) -> dict[str, np.ndarray]:
    value, peak = 1.0, 1.0
    if earlier_days:
        value = earlier_days[-1].value
        peak = value / (1 - earlier_days[-1].drawdown)
    values = value * np.cumprod(1 + returns)
    longer = np.concatenate(([day.daily_return for day in earlier_days], returns))
    return {
        "daily_return": returns,
        "value": values,
        "drawdown": drawdowns(np.concatenate(([peak], values)))[1:],
        **{
            f"risk_{days}": rolling_risk(longer, days, year_days)[len(earlier_days) :]
            for days in RISK_WINDOWS
        },
    }


def _in_effect(posted: PostedLedger, rows: np.ndarray) -> np.ndarray:
    ids = np.array(list(posted.decision_ids.values()), dtype=object)
    return ids[np.searchsorted(list(posted.decision_ids), rows, side="right") - 1]
