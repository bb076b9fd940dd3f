"""Stored prices as a screened market."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from portfolio.files.corporate_action import ADJUSTMENTS, CorporateAction, combined
from portfolio.files.currencies import whole_unit
from portfolio.files.listing import Listing
from portfolio.files.quotes import Quotes
from portfolio.market.assembly import Terms, screen_market
from portfolio.market.conversion import RateSource, legs_to_base, pairs_of
from portfolio.market.data import MarketData
from portfolio.market.references import References
from portfolio.market.renames import related_tickers
from portfolio.market.sources.source import BEGINNING
from portfolio.store.bars import BarReader
from portfolio.store.prices import late_tickers, latest_revision, load_quotes
from portfolio.store.rulings import load_verdicts, ruled_actions
from portfolio.store.source_facts import source_actions


class PriceSelection(BaseModel):
    """Exactly which stored prices something sees. A decision records this, so that it can be replayed.

    others: tickers held or once targeted that are not in the universe. market: the index's ticker.
    stated: the corporate actions of the user's file. actions: those, with the source's and the ruled ones.
    odd_days: the days that were judged otherwise when they were booked, among other tickers.
    listings: the user's file of instruments. late: the tickers whose prices have been coming a day late.
    pairs: the exchange rates on offer; None is any of Yahoo's. cash_currencies: those of imported cash.
    """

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
    stated: tuple[CorporateAction, ...] = ()
    actions: tuple[CorporateAction, ...] = ()
    odd_days: dict[date, bool] = {}
    base_currency: str | None = None
    listings: dict[str, Listing] = {}
    late: tuple[str, ...] = ()
    pairs: tuple[str, ...] | None = ()
    cash_currencies: tuple[str, ...] = ()

    @property
    def tickers(self) -> list[str]:
        return [*self.universe, *self.others]

    @property
    def tickers_and_market(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.tickers, self.market])))

    @property
    def rates_from(self) -> date:
        """Early enough for the first day to have a rate, should it be the rates' holiday."""
        return max(self.first_day - timedelta(days=7), BEGINNING)

    def pairs_needed(self, currencies: Mapping[str, str | None]) -> list[str]:
        """`currencies` are those that the source gives."""
        if self.base_currency is None:
            return []
        stated = (self.listings.get(ticker) for ticker in self.tickers_and_market)
        codes = [*(each.currency for each in stated if each), *map(currencies.get, self.tickers_and_market)]
        wanted = {whole_unit(code)[0] for code in (*codes, *self.cash_currencies) if code}
        return pairs_of(legs_to_base(wanted, self.base_currency, self.pairs))

    def with_cash_in(self, currencies: Iterable[str]) -> Self:
        foreign = {code for code in currencies if self.base_currency not in (None, code)}
        return self.model_copy(update={"cash_currencies": tuple(sorted({*self.cash_currencies, *foreign}))})

    def including(self, tickers: Iterable[str]) -> Self:
        """And whatever any of its tickers was called before, turns into or hands out."""
        others = sorted(related_tickers([*self.tickers, *tickers], self.actions).difference(self.universe))
        return self.model_copy(update={"others": tuple(others)})

    def reaching_back_to(self, day: date) -> Self:
        return self.model_copy(update={"first_day": min(self.first_day, day)})

    def at_latest_revision(
        self, session: Session | None, of_the_source: Sequence[CorporateAction] | None = None
    ) -> Self:
        """With the corporate actions that are now known: those stored, unless `of_the_source` are given."""
        revision, ruled, late = 0, [], self.late
        if session is not None:
            revision = latest_revision(session, self.price_set)
            ruled, late = (
                ruled_actions(session, self.price_set, revision),
                late_tickers(session, self.price_set),
            )
            of_the_source = (
                source_actions(session, self.price_set) if of_the_source is None else of_the_source
            )
        actions = combined(of_the_source or (), self.stated, ruled)
        return self.model_copy(update={"revision": revision, "actions": actions, "late": late}).including(())

    def as_json(self) -> dict[str, Any]:
        """Without what concerns other tickers."""
        tickers = set(self.tickers_and_market)
        own: dict[str, Any] = {
            key: tuple(each for each in getattr(self, key) if each.ticker in tickers)
            for key in ("stated", "actions")
        }
        own["listings"] = {ticker: each for ticker, each in self.listings.items() if ticker in tickers}
        return self.model_copy(update=own).model_dump(mode="json")


class MarketLoader:
    """Reads each stored bar once, however often it is asked, and keeps only the last market that it made."""

    def __init__(self) -> None:
        self.bars = BarReader()
        self._last: tuple[PriceSelection, MarketData] | None = None

    def load(self, session: Session, selection: PriceSelection) -> MarketData:
        if self._last is None or self._last[0] != selection:
            self._last = None
            span = selection.first_day, selection.as_of, selection.revision
            quotes = load_quotes(session, self.bars, selection.price_set, selection.tickers_and_market, *span)

            def load_rates(pairs: list[str]) -> Quotes:
                return load_quotes(
                    session, self.bars, selection.price_set, pairs, selection.rates_from, *span[1:]
                )

            self._last = selection, market_from(session, selection, quotes, load_rates)
        return self._last[1]


def market_from(
    session: Session | None,
    selection: PriceSelection,
    quotes: Quotes,
    load_rates: Callable[[list[str]], Quotes],
) -> MarketData:
    """Put quotes on the portfolio's calendar and screen them, with any rulings in the database."""
    if quotes.actions:
        selection = selection.at_latest_revision(session, quotes.actions)
    terms = Terms(
        universe=selection.universe,
        calendar=selection.calendar,
        last_day=selection.as_of,
        base_currency=selection.base_currency,
        rates=RateSource(selection.pairs, load_rates),
        listings=selection.listings,
        late=frozenset(selection.late),
        cash_currencies=selection.cash_currencies,
        stated_actions=selection.stated,
        verdicts=[] if session is None else load_verdicts(session, selection.price_set, selection.revision),
        odd_days=selection.odd_days,
    )

    def of(tickers: list[str], actions: Iterable[CorporateAction]) -> Quotes:
        return replace(quotes.map(lambda frame: frame.reindex(columns=tickers)), actions=tuple(actions))

    splits = (each for each in selection.actions if each.kind in ADJUSTMENTS)
    index = None if selection.market is None else of([selection.market], splits)
    return screen_market(of(selection.tickers, selection.actions), index, References(), terms)
