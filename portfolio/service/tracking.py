"""Writing the track record, and the state that the exporter reads."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
from sqlalchemy import insert
from sqlmodel import Session, col, delete

from portfolio.covariance import market_betas
from portfolio.decision import Evidence
from portfolio.market.eligibility import Standing
from portfolio.market.history import Status
from portfolio.research.measures import drawdowns, market_bought_on, rolling_risk
from portfolio.service.timeline import Posting, as_positions
from portfolio.store.tables import RISK_WINDOWS, PortfolioState, TrackDay


def write_track_record(
    session: Session,
    state: PortfolioState,
    evidence: Evidence,
    posting: Posting,
    earlier_days: Sequence[TrackDay],
    first_unsettled: date,
) -> None:
    """Replace the days from `first_unsettled` on. `earlier_days` are the last year before it."""
    ledger, history = posting.ledger, evidence.history
    if ledger.opened is None:
        return
    first = max(
        int(history.days.searchsorted(pd.Timestamp(first_unsettled))), posting.first_row, ledger.opened
    )
    rows = np.arange(first, ledger.day + 1)
    if not rows.size:
        return
    days = pd.DataFrame(
        {
            "portfolio": state.name,
            "day": history.days[rows].date,
            "decision_id": _in_effect(posting, rows),
            "market_return": market_bought_on(evidence.market_returns(), ledger.opened)[rows],
            "cost": ledger.costs[rows],
            "turnover": ledger.traded[rows],
            "gross": ledger.gross[rows],
            "net": ledger.net[rows],
            "drift": ledger.drift[rows],
            **_performance(ledger.returns[rows], earlier_days),
        }
    )
    records = days.astype(object).where(days.notna(), None).to_dict("records")
    for row, record in zip(rows.tolist(), records, strict=True):
        weights = posting.checkpoints.get(row)
        record["weights"] = None if weights is None else as_positions(history, weights)
    session.exec(
        delete(TrackDay).where(col(TrackDay.portfolio) == state.name, col(TrackDay.day) >= first_unsettled)
    )
    session.connection().execute(insert(TrackDay), records)
    state.tracked_on, state.weights = records[-1]["day"], as_positions(history, ledger.weights)


def note_beta(state: PortfolioState, evidence: Evidence, posting: Posting, window: int) -> None:
    day, weights, history = posting.ledger.day, posting.ledger.weights, evidence.history
    known = history.measurable(day, window)
    if evidence.market is not None and evidence.market.counts(day, window)[0] < min(window, day) / 2:
        state.beta = None
    elif known.any() and weights.any():
        betas = market_betas(history.window(day, window)[:, known], evidence.market_window(day, window))
        state.beta = float(betas @ weights[known])


def note_data_quality(state: PortfolioState, evidence: Evidence, priced_row: int | None) -> None:
    history = evidence.history
    last = len(history.days) - 1
    standing = evidence.eligibility(last).standing
    if priced_row is not None:
        state.priced_on = history.days[priced_row].date()
    state.unpriced_tickers = int(np.count_nonzero(standing == Standing.UNPRICED))
    state.suspect_tickers = int(np.isin(history.status[last], (Status.SUSPECT, Status.PAUSED)).sum())


def _performance(returns: np.ndarray, earlier_days: Sequence[TrackDay]) -> dict[str, np.ndarray]:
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
        **{f"risk_{days}": rolling_risk(longer, days)[len(earlier_days) :] for days in RISK_WINDOWS},
    }


def _in_effect(posting: Posting, rows: np.ndarray) -> np.ndarray:
    ids = np.array(list(posting.decision_ids.values()), dtype=object)
    return ids[np.searchsorted(list(posting.decision_ids), rows, side="right") - 1]
