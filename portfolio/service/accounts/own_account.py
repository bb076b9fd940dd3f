"""What a portfolio's own account shows to the model, which measures its drift and turnover from that."""

from dataclasses import replace
from datetime import date

from sqlmodel import Session, col, delete

from portfolio.accounting.journal import UNNAMED, ZERO, Kind, standing
from portfolio.market.eligibility import Outages
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.obstacles import why_no_orders
from portfolio.service.portfolio import Portfolio
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.track_record.posting import moment, trades_since
from portfolio.service.track_record.tracking import restate
from portfolio.store import decisions
from portfolio.store.portfolios import holdings_imports, positions_since, stored_portfolio
from portfolio.store.tables import HoldingsImport, TrackDay


def show_to_model(account: Account, markets: MarketLoader, entry_id: int) -> None:
    """From this day's close, a portfolio's drift and turnover are measured from its own account."""
    group, books = account.group, account.books
    session, portfolio = group.session, group.portfolio
    seen = group.valuation.seen(books.valued, portfolio.day)
    shares = group.valuation.called_on({name: float(n) for name, n in books.shares.items()}, portfolio.day)
    session.add(
        HoldingsImport(
            portfolio=portfolio.name,
            day=portfolio.day,
            entry_id=entry_id,
            revision_id=group.selection.revision,
            cash=float(books.cash.get(UNNAMED, ZERO)),
            foreign_cash={code: float(amount) for code, amount in books.cash.items() if code != UNNAMED},
            shares={ticker: count for ticker, count in shares.items() if ticker in seen["closes"]},
            prices=seen["closes"],
            priced_on=seen["priced_on"],
            unmanaged={ticker: count for ticker, count in shares.items() if ticker not in seen["closes"]},
        )
    )
    _restate(session, markets, portfolio, portfolio.day)


def show_if_current(account: Account, markets: MarketLoader, *, traded: bool) -> None:
    """After a flow or fills. Holdings that a decision may have changed unseen are not shown."""
    if not (account.is_own and account.stated):
        return
    session, portfolio = account.group.session, account.group.portfolio
    shown = holdings_imports(session, portfolio.name)[-1:]
    latest = decisions.latest_decision(session, portfolio.name, decisions.EVER_PUBLISHED)
    if portfolio.day < max([latest.as_of if latest else date.min, *(each.day for each in shown)]):
        return
    made = [each for last in shown for each in trades_since(session, portfolio, last)]
    has_traded = any(moment(each)[0] <= portfolio.day for each in made)
    is_current = account.books.orders.answered if traded else not has_traded
    if is_current and why_no_orders(account) is None and account.value > 0:
        stated = (each.id for each in account.stated)
        show_to_model(account, markets, max(stated))


def hide_from_model(account: Account, markets: MarketLoader, reversed_id: int) -> None:
    """Take back what rested on an entry: the holdings shown since, up to the next import."""
    session, portfolio = account.group.session, account.group.portfolio
    imports = {each.id for each in standing(account.journal) if each.kind == Kind.IMPORT}
    wrong = []
    for shown in holdings_imports(session, portfolio.name) if account.is_own else ():
        if (shown.entry_id or 0) >= reversed_id:
            if shown.entry_id in imports:
                break
            wrong.append(shown)
    for shown in wrong:
        session.delete(shown)
    if wrong:
        _restate(session, markets, portfolio, wrong[0].day)


def _restate(session: Session, markets: MarketLoader, portfolio: Portfolio, first_day: date) -> None:
    state = stored_portfolio(session, portfolio.name)
    # A waiting proposal was measured from other positions.
    decisions.expire_proposals(session, portfolio.name)
    tracked = replace(portfolio, day=max(first_day, state.tracked_on or date.min))
    if (positions_since(session, portfolio.name, None, tracked.day)[0] or date.max) > tracked.day:
        session.exec(delete(TrackDay).where(col(TrackDay.portfolio) == portfolio.name))
        state.tracked_on, state.weights = None, {}
    restate(session, markets, state, tracked, first_day, Outages())
