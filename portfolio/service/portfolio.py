"""A configured portfolio on one trading day, and which stored prices its work needs."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlmodel import Session

from portfolio.decision.references import read_reference
from portfolio.errors import Advice, Remedy
from portfolio.files.corporate_action import ADJUSTMENTS, ActionKind, CorporateAction
from portfolio.market.calendars import TradingCalendar, trading_calendar
from portfolio.market.eligibility import WaitingForPricesError
from portfolio.market.references.benchmark import BenchmarkWeights
from portfolio.market.renames import related_tickers
from portfolio.market.screen import LOOKBACK_DAYS
from portfolio.market.sources import Source
from portfolio.market.sources.source import BEGINNING
from portfolio.service.prices.markets import PriceSelection
from portfolio.service.registration import price_set_of
from portfolio.settings.configuration import Config, PortfolioConfig
from portfolio.store import decisions
from portfolio.store.portfolios import checkpoint_before, holdings_imports, positions_since
from portfolio.store.prices import earliest_change
from portfolio.store.tables import PortfolioState

_DAY = timedelta(days=1)
# To and from the JSON of a portfolio's row.
ACTIONS = TypeAdapter(tuple[CorporateAction, ...])


@dataclass(frozen=True, eq=False)
class Portfolio:
    config: Config
    name: str
    day: date

    @property
    def settings(self) -> PortfolioConfig:
        return self.config.portfolio(self.name)

    @property
    def calendar(self) -> TradingCalendar:
        return trading_calendar(self.settings.calendar)

    @property
    def source(self) -> Source:
        return self.config.prices.feed.source

    @cached_property
    def universe(self) -> tuple[str, ...]:
        return tuple(self.config.universe(self.name))

    @cached_property
    def benchmark(self) -> BenchmarkWeights | None:
        return read_reference("benchmark", dict(self.settings)["benchmark"])

    def all_prices(self, session: Session | None) -> PriceSelection:
        """The universe's whole history, as it is now known."""
        price_set = price_set_of(session, self.config)
        return (
            PriceSelection(
                source=self.config.prices.source.name,
                price_set=price_set,
                calendar=self.settings.calendar,
                universe=self.universe,
                market=self.config.prices.feed.index_ticker,
                first_day=BEGINNING,
                as_of=self.day,
                stated=self.config.prices.feed.stated_actions(),
                base_currency=self.settings.base_currency,
                listings=dict(self.config.prices.feed.listings()),
                pairs=self.config.prices.feed.pairs() if self.settings.base_currency else (),
            )
            .at_latest_revision(session)
            .including(self.settings.bill_fund)
        )


class Needs(NamedTuple):
    """`first_unsettled` is the first day that the track record lacks, or whose prices have since changed."""

    prices: PriceSelection
    first_unsettled: date


def needs_of(session: Session, portfolio: Portfolio, restate_from: date = date.max) -> Needs:
    """The window of a decision, and all that was held since the track record was last settled."""
    name, day, selection = portfolio.name, portfolio.day, portfolio.all_prices(session)
    unsettled = min(_first_unsettled_day(session, name, selection), restate_from)
    held_from, held = positions_since(session, name, checkpoint_before(session, name, unsettled), day)
    earliest = min(filter(None, [held_from, decisions.last_decision_day(session, name, day)]), default=day)
    if benchmark := portfolio.benchmark:
        selection = selection.including(benchmark.members(earliest, day))
        earliest = benchmark.set_on(earliest)
    first_day = _first_day_to_load(portfolio, earliest)
    if selection.base_currency is not None:
        imports = holdings_imports(session, name, (held_from or day) - _DAY, day)
        selection = selection.with_cash_in(code for each in imports for code in each.foreign_cash)
    return Needs(selection.including(held).model_copy(update={"first_day": first_day}), unsettled)


@contextmanager
def explaining_waits(portfolio: Portfolio) -> Iterator[None]:
    """The commonest reason for a lack of prices is that the files do not reach the day."""
    try:
        yield
    except WaitingForPricesError as error:
        shortfall = portfolio.source.shortfall(list(portfolio.universe), portfolio.day)
        if shortfall is None or error.advice is not None:
            raise
        words, last_day = shortfall
        advice = Advice(Remedy.CHOOSE_DAY, last_day.isoformat())
        raise WaitingForPricesError(f"{error} {words}", advice=advice) from None


def _first_unsettled_day(session: Session, name: str, selection: PriceSelection) -> date:
    state = session.get(PortfolioState, name)
    if state is None or state.tracked_on is None:
        return BEGINNING
    # Up to the selection's own revision: another run may be storing a later one at this moment.
    changed = earliest_change(session, selection.price_set, state.revision_id, selection.revision)
    changed = min(changed or date.max, _first_day_of_other_actions(state, selection))
    if state.basis != basis_of(selection):
        changed = BEGINNING
    restated = max(changed, (state.final_until or date.min) + _DAY)
    return min(min(state.tracked_on, selection.as_of) + _DAY, restated)


def basis_of(selection: PriceSelection) -> str:
    """A digest of the base currency and the listings. If it changes, every past day is worked out again."""
    if selection.base_currency is None and not selection.listings:
        return ""
    facts = [
        (ticker, each.currency, each.calendar, each.kind)
        for ticker, each in sorted(selection.listings.items())
    ]
    return hashlib.sha256(
        json.dumps([selection.base_currency, selection.pairs is None, facts]).encode()
    ).hexdigest()


def _first_day_of_other_actions(state: PortfolioState, selection: PriceSelection) -> date:
    """A rename also brings in the prices that the new ticker had while the old one had none."""
    other = set(ACTIONS.validate_python(state.actions)) ^ set(selection.actions)
    come = {
        each for each in selection.actions if (state.tracked_on or date.min) < each.day <= selection.as_of
    }
    other.update(_valued_through_splits(other | come, selection))
    return min(
        (each.day - _DAY * LOOKBACK_DAYS * (each.kind == ActionKind.RENAME) for each in other),
        default=date.max,
    )


def _valued_through_splits(news: set[CorporateAction], selection: PriceSelection) -> list[CorporateAction]:
    """The actions that hand out shares at closes which an action among `news` may have rewritten."""
    renames = [each for each in selection.actions if each.kind == ActionKind.RENAME]
    split = related_tickers((each.ticker for each in news if each.kind in ADJUSTMENTS), renames)
    own = set(selection.tickers)
    return [
        each
        for each in selection.actions
        if each.kind in (ActionKind.MERGER, ActionKind.SPIN_OFF)
        and each.ticker in own
        and split & {each.ticker, each.into}
    ]


def _first_day_to_load(portfolio: Portfolio, earliest_needed: date) -> date:
    settings = portfolio.settings
    if settings.expanding:
        return BEGINNING
    days = portfolio.calendar.sessions(BEGINNING, portfolio.day)
    window = max(settings.window, settings.liquidity_window if settings.most_liquid else 0)
    first = min(len(days) - 1 - window, int(days.searchsorted(str(earliest_needed)))) - LOOKBACK_DAYS
    return days[first].date() if first > 0 else BEGINNING
