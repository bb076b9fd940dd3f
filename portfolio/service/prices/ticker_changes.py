"""What has become of the tickers of a portfolio's targets since they were decided.

It is stored, so that the view of current targets and `weights` need neither prices nor settings.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from sqlmodel import Session

from portfolio.files.corporate_action import ENDINGS, ActionKind, CorporateAction
from portfolio.market.history import History, Status
from portfolio.store import decisions
from portfolio.store.tables import TickerChange


class _Fate(NamedTuple):
    """As in `TickerChange`."""

    called: str | None
    merged_share: float | None = None


def note_ticker_changes(
    session: Session, portfolio: str, actions: Sequence[CorporateAction], load_history: Callable[[], History]
) -> None:
    """For the published targets, and for a proposal that may replace them."""
    relevant = (each for each in actions if each.kind in (ActionKind.RENAME, *ENDINGS))
    actions, history, changes = sorted(relevant, key=attrgetter("day")), cache(load_history), []
    named = {each.ticker for each in actions}
    for status in (decisions.PUBLISHED, decisions.PROPOSED) if named else ():
        if (decision := decisions.latest_decision(session, portfolio, [status])) is None:
            continue
        for ticker in named.intersection(row.ticker for row in decisions.weight_rows(session, decision.id)):
            steps = dict(_steps(ticker, decision.as_of, history(), actions))
            changes += [
                TickerChange(decision_id=decision.id, ticker=ticker, since=day, until=until, **fate._asdict())
                for (day, fate), until in zip(steps.items(), [*steps, None][1:], strict=True)
            ]
    decisions.replace_ticker_changes(session, portfolio, changes)


def _steps(
    ticker: str, decided_on: date, history: History, actions: Sequence[CorporateAction]
) -> Iterator[tuple[date, _Fate]]:
    """What it is from which day on. After the last day of prices, the actions tell."""
    last_day, fate = history.days[-1].date(), _fate_so_far(ticker, decided_on, history)
    if fate != _Fate(ticker):
        yield last_day, fate
    for action in actions:
        if action.day > last_day and action.ticker == fate.called:
            if action.kind not in ENDINGS:
                fate = fate._replace(called=action.into)
            elif share := _share_to_be_paid_in_shares(action, history):
                fate = _Fate(action.into, share * (fate.merged_share or 1))
            else:
                fate = _Fate(None)
            yield action.day, fate


def _fate_so_far(ticker: str, decided_on: date, history: History) -> _Fate:
    name = history.names.current(ticker, decided_on)
    if name not in history.tickers:
        return _Fate(name)
    paid = history.after_mergers(history.as_vector({name: 1.0}), history.row_of(decided_on))
    if not paid.any() or history.status[-1, paid.argmax()] == Status.ENDED:
        return _Fate(None)
    called = history.tickers[paid.argmax()]
    return _Fate(called, None if called == name else float(paid.max()))


def _share_to_be_paid_in_shares(action: CorporateAction, history: History) -> float:
    """At the buyer's last close. Shares that have no price count as cash."""
    if not action.ratio or action.into not in history.tickers:
        return 0.0
    quotes = history.quotes
    closes = (quotes.adjusted if quotes.close is None else quotes.close)[action.into].dropna()
    shares = action.ratio * float(closes.iloc[-1]) if len(closes) else 0.0
    if history.to_base is not None and action.ticker in history.tickers:
        theirs, own = (
            history.to_base[-1, history.tickers.index(each)] for each in (action.into, action.ticker)
        )
        shares *= float(theirs / own)
    return shares and shares / (shares + (action.cash or 0.0))
