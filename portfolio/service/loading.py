"""All that one portfolio's run works on, read in one go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from sqlmodel import Session

from portfolio.decision.fitting import Fitter
from portfolio.decision.references import read_references
from portfolio.market.data import MarketData
from portfolio.market.eligibility import Outages
from portfolio.market.history import History
from portfolio.registry import user_code_in
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.track_record.borrowing import ChargedFees
from portfolio.service.track_record.posting import PostedLedger, TrackRecordTail
from portfolio.store.controls import freezes_on, frozen_tickers
from portfolio.store.tables import Freeze

# The tables that only decisions read, and those that limits read too.
_FORECASTS = ("signals", "views")
_LIMITS = ("groups", "exposures", "market_caps", "factor_model", "shortable", "weights")


@dataclass(frozen=True, eq=False)
class LoadedPortfolio:
    """A portfolio with its market and the end of its track record, before anything is written."""

    portfolio: Portfolio
    selection: PriceSelection
    market: MarketData
    tail: TrackRecordTail
    freezes: Sequence[Freeze]
    fees: ChargedFees
    forecasts: bool

    @cached_property
    def fitter(self) -> Fitter:
        """A decision and its explanation share their fits."""
        return Fitter(self.market)

    @property
    def today(self) -> int:
        return len(self.market.history.days) - 1

    def market_for_limits(self) -> MarketData:
        """A constraint of the user's own may read any table."""
        if self.forecasts:
            return self.market
        settings = self.portfolio.settings
        unread = () if any(user_code_in(settings.constraints)) else _FORECASTS
        return replace(self.market, references=read_references(settings, dict.fromkeys(unread)))

    def post(self, until: int) -> PostedLedger:
        return self.tail.post(self.market, self.freezes, self.selection.calendar, until, self.fees)

    def require_prices(self, weights: Mapping[str, float], row: int) -> None:
        held = self.market.history.as_vector(weights)
        self.market.priced_eligibility(row, held, self.portfolio.settings.max_unpriced)


def load_portfolio(
    session: Session,
    markets: MarketLoader,
    portfolio: Portfolio,
    outages: Outages,
    restate_from: date = date.max,
    *,
    forecasts: bool = True,
) -> LoadedPortfolio:
    """Without `forecasts`, only the tables that the track record rests on are read."""
    selection, unsettled = needs_of(session, portfolio, restate_from)
    freezes = freezes_on(session, portfolio.name)
    tail = TrackRecordTail.load(session, portfolio.name, unsettled, portfolio.day)
    if odd_days := _judged_otherwise(markets.load(session, selection).history, tail):
        selection = selection.model_copy(update={"odd_days": odd_days})
    market = replace(
        markets.load(session, selection),
        references=read_references(
            portfolio.settings, {} if forecasts else dict.fromkeys(_FORECASTS + _LIMITS)
        ),
        outages=outages,
        frozen=frozen_tickers(freezes),
        source_code=portfolio.config.prices.source.user_code,
    )
    fees = ChargedFees.load(
        session, portfolio.name, market, tail.checkpoint.day if tail.checkpoint else date.min
    )
    return LoadedPortfolio(portfolio, selection, market, tail, freezes, fees, forecasts)


def _judged_otherwise(history: History, tail: TrackRecordTail) -> dict[date, bool]:
    """Which days are odd depends on the tickers, but a day that is booked must keep its verdict."""
    odd = set(history.days[history.odd].date)
    return {each.day: bool(each.odd) for each in tail.earlier_days if each.odd not in (None, each.day in odd)}
