"""Where the return of a live portfolio or an account came from. It only reads."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
from sqlmodel import Session

from portfolio.accounting.contributions import Contributions, of_ledger
from portfolio.decision.arguments.days import parse_span
from portfolio.decision.references import read_references
from portfolio.decision.threads import threads_for
from portfolio.errors import Advice, InputError, Remedy
from portfolio.research.attribution import Attribution, attribute, rows_between
from portfolio.service.accounts.group import AccountGroup, Assets
from portfolio.service.analysis.risk import last_priced
from portfolio.service.portfolio import ACTIONS, Portfolio, needs_of
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.track_record.borrowing import ChargedFees
from portfolio.service.track_record.posting import TrackRecordTail
from portfolio.service.workspace import Workspace
from portfolio.store.controls import freezes_on
from portfolio.store.journals import first_entry_day
from portfolio.store.portfolios import days_with_a_return, stored_portfolio, track_record

# The styles look back a year.
_STYLE_DAYS = timedelta(days=380)


def attribution_of(
    workspace: Workspace,
    name: str,
    start: date | None = None,
    end: date | None = None,
    by: Sequence[str] | None = None,
    *,
    account: bool = False,
) -> Attribution:
    """A portfolio's name means its track record, unless `account` asks for its own account."""
    is_model = workspace.config.account(name).portfolio == name and not account
    with workspace.database.read() as session:
        daily = (_of_track_record if is_model else _of_account)(session, workspace, name, start, end)
    with threads_for(daily.weights.shape[1]):
        return attribute(daily, by)


def _of_account(
    session: Session, workspace: Workspace, name: str, start: date | None, end: date | None
) -> Contributions:
    portfolio = last_priced(session, workspace, name, None)
    first = min(portfolio.day, first_entry_day(session, name) or date.max)
    members = portfolio.benchmark.members(first, portfolio.day) if portfolio.benchmark else ()
    more = Assets(
        frozenset(members), since=portfolio.benchmark.set_on(first) if portfolio.benchmark else first
    )
    group = AccountGroup(session, MarketLoader(), portfolio, [name], portfolio.day, more, whole=True)
    held = group.accounts[name]
    held.require_a_value()
    record, days = held.books.record, held.group.market.history.days
    rows = rows_between(days, slice(record.first, len(days)), *parse_span(start, end))
    daily = record.contributions(held.currency, rows)
    return replace(daily, market=replace(daily.market, references=read_references(portfolio.settings)))


def _of_track_record(
    session: Session, workspace: Workspace, name: str, start: date | None, end: date | None
) -> Contributions:
    """The ledger is posted again, at the prices that the record rests on. The returns are the stored ones."""
    state, record = stored_portfolio(session, name), track_record(session, name)
    first = len(record) - len(days_with_a_return(record))
    if first == len(record):
        raise InputError(
            f"'{name}' has no return yet. Its record starts once a decision has taken effect.",
            advice=Advice(Remedy.RUN, name),
        )
    dates = pd.DatetimeIndex([each.day for each in record])
    wanted = record[rows_between(dates, slice(first, len(record)), *parse_span(start, end))]
    portfolio = Portfolio(workspace.config, name, record[-1].day)
    selection = needs_of(session, portfolio, wanted[0].day).prices.model_copy(
        update={"revision": state.revision_id, "actions": ACTIONS.validate_python(state.actions)}
    )
    selection = selection.reaching_back_to(wanted[0].day - _STYLE_DAYS).including(())
    odd = {each.day: each.odd for each in record if each.odd is not None}
    market = MarketLoader().load(session, selection.model_copy(update={"odd_days": odd}))
    market = replace(market, references=read_references(portfolio.settings))
    history, tail = market.history, TrackRecordTail.load(session, name, wanted[0].day, portfolio.day)
    if missing := [each.day for each in wanted if history.days[history.row_of(each.day)].date() != each.day]:
        raise InputError(
            f"The record has {missing[-1]}, which the present prices do not. Start after that day."
        )
    rows = slice(history.row_of(wanted[0].day), history.row_of(wanted[-1].day) + 1)
    fees = ChargedFees.load(session, name, market, tail.checkpoint.day if tail.checkpoint else date.min)
    ledger = tail.post(market, freezes_on(session, name), selection.calendar, rows.stop - 1, fees).ledger
    returns = pd.Series([each.daily_return for each in record], dates).reindex(
        history.days[rows], fill_value=0.0
    )
    daily = of_ledger(ledger, market, rows, history.row_of(record[0].day))
    return replace(daily, returns=returns.to_numpy())
