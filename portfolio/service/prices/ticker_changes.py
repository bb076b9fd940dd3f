"""What has become of the tickers of a portfolio's targets since they were decided.

It is stored, so that the view of current targets and `weights` need neither prices nor settings.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from operator import attrgetter

from sqlmodel import Session

from portfolio.files.corporate_action import ENDINGS, ActionKind, CorporateAction
from portfolio.market.history import History, Status
from portfolio.store import decisions
from portfolio.store.tables import TickerChange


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
                TickerChange(decision_id=decision.id, ticker=ticker, since=day, until=until, called=called)
                for (day, called), until in zip(steps.items(), [*steps, None][1:], strict=True)
            ]
    decisions.replace_ticker_changes(session, portfolio, changes)


def _steps(
    ticker: str, decided_on: date, history: History, actions: Sequence[CorporateAction]
) -> Iterator[tuple[date, str | None]]:
    """From which day it has which name, or none. After the last day of prices, the actions tell."""
    last_day, name = history.days[-1].date(), history.names.current(ticker, decided_on)
    if name in history.tickers and history.status[-1, history.tickers.index(name)] == Status.ENDED:
        yield last_day, None
        return
    if name != ticker:
        yield last_day, name
    for action in actions:
        if action.day > last_day and action.ticker == name:
            if action.kind in ENDINGS:
                yield action.day, None
                return
            yield action.day, (name := str(action.into))
