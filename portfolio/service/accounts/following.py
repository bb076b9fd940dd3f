"""What the daily job does for a portfolio's accounts: it fetches what they hold, and values them."""

import logging
from datetime import date

from sqlmodel import Session

from portfolio.errors import RebalancerError
from portfolio.service.portfolio import Portfolio
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.store.database import Database
from portfolio.store.portfolios import accounts_of

logger = logging.getLogger(__name__)

PRICED = ("tickers", "currencies")


def with_accounts(session: Session, portfolio: str, selection: PriceSelection) -> PriceSelection:
    """And whatever the portfolio's accounts hold beside its universe."""
    priced = [state.priced for state in accounts_of(session, portfolio) if state.active]
    tickers, currencies = ({name for each in priced for name in each.get(key, ())} for key in PRICED)
    return selection.including(tickers).with_cash_in(currencies) if priced else selection


def follow_accounts(
    session: Session, markets: MarketLoader, portfolio: Portfolio, database: Database
) -> str | None:
    """What goes wrong is returned in words, and never stops the model."""
    states = accounts_of(session, portfolio.name)
    if not states:
        return None
    # Not above, where a run without accounts would wait for all their code.
    from portfolio.service.accounts.booking import save
    from portfolio.service.accounts.group import AccountGroup

    try:
        with session.begin_nested():
            known = portfolio.config.all_accounts
            for state in states:
                state.active = state.name in known
                state.portfolio = known[state.name].portfolio if state.active else state.portfolio
            names = [each.name for each in states if each.active and each.portfolio == portfolio.name]
            if names and all((each.valued_on or date.min) <= portfolio.day for each in states):
                save(AccountGroup(session, markets, portfolio, names, portfolio.day), markets, None)
    except Exception as error:
        if database.raised(error):
            raise
        if not isinstance(error, RebalancerError):
            logger.error("Unexpected failure of the accounts of %s", portfolio.name, exc_info=error)
        for state in states:
            state.problem = str(error)
        return f"Its accounts could not be valued: {error}"
    return None
