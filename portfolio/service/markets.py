"""Exactly which stored prices a run sees. A decision records its scope, so that it can be replayed."""

from collections.abc import Iterable
from datetime import date
from typing import Self

import pandas as pd
from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from portfolio.decision import Evidence
from portfolio.decision.assembly import assemble
from portfolio.files.quotes import Quotes
from portfolio.market.calendars import trading_calendar
from portfolio.market.currencies import common_currency
from portfolio.market.references import References
from portfolio.store.prices import latest_revision, load_quotes, load_verdicts


class Scope(BaseModel):
    """`others` are tickers held or once targeted that are not in the universe."""

    model_config = ConfigDict(frozen=True)

    source: str
    price_set: str
    calendar: str
    universe: tuple[str, ...]
    others: tuple[str, ...] = ()
    market: str | None
    first_day: date
    as_of: date
    revision: int = 0

    @property
    def tickers(self) -> list[str]:
        return [*self.universe, *self.others]

    @property
    def tickers_and_market(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.tickers, self.market])))

    def including(self, tickers: Iterable[str]) -> Self:
        others = sorted({*self.others, *tickers}.difference(self.universe))
        return self.model_copy(update={"others": tuple(others)})

    def reaching_back_to(self, day: date) -> Self:
        return self.model_copy(update={"first_day": min(self.first_day, day)})

    def at_latest_revision(self, session: Session) -> Self:
        return self.model_copy(update={"revision": latest_revision(session, self.price_set)})


def load_evidence(session: Session, scope: Scope) -> Evidence:
    quotes = load_quotes(
        session, scope.price_set, scope.tickers_and_market, scope.first_day, scope.as_of, scope.revision
    )
    return evidence_from(session, scope, quotes)


def evidence_from(session: Session | None, scope: Scope, quotes: Quotes) -> Evidence:
    """Put quotes on the exchange's calendar and screen them, with any rulings in the database."""
    priced_alike = set(scope.tickers)
    common_currency({ticker: code for ticker, code in quotes.currencies.items() if ticker in priced_alike})
    calendar = trading_calendar(scope.calendar)
    first_priced = quotes.adjusted.reindex(columns=scope.tickers).first_valid_index()
    first_day = scope.as_of if first_priced is None else first_priced.date()
    days = calendar.sessions(first_day, scope.as_of).rename("date")

    def on_calendar(tickers: list[str]) -> Quotes:
        return quotes.map(lambda frame: frame.reindex(index=days, columns=tickers))

    return assemble(
        on_calendar(scope.tickers),
        None if scope.market is None else on_calendar([scope.market]),
        References(),
        universe=scope.universe,
        next_day=pd.Timestamp(calendar.offset(scope.as_of, 1)),
        verdicts=[] if session is None else load_verdicts(session, scope.price_set, scope.revision),
    )
