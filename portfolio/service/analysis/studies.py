"""Research on a configured portfolio, over its whole price history. None of it changes the live portfolio."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlmodel import Session

from portfolio.decision.arguments.days import parse_span, row_as_of
from portfolio.decision.given_weights import require_some_price
from portfolio.decision.references import check_references, read_references
from portfolio.errors import DataError, InputError
from portfolio.market.calendars import trading_calendar
from portfolio.market.data import MarketData
from portfolio.registry import user_code_in
from portfolio.research.backtest import Backtest, run_backtest
from portfolio.research.capacity import Capacity, run_capacity
from portfolio.research.comparison import Plan, Ranking, plan_comparison, run_comparison
from portfolio.research.comparison.candidates import tickers_brought
from portfolio.research.frontier import Frontier, efficient_frontier
from portfolio.research.signal_report import SignalReport, report_on_signals, signal_rows
from portfolio.service.closes import calendars_awaited, last_closed_day
from portfolio.service.portfolio import Portfolio
from portfolio.service.prices.fetching import download
from portfolio.service.prices.markets import MarketLoader, PriceSelection, market_from
from portfolio.service.workspace import Workspace
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.configuration import PortfolioConfig
from portfolio.store.comparisons import latest_comparison, store_comparison
from portfolio.store.controls import freezes_on, frozen_tickers
from portfolio.store.tables import PortfolioState, now

if TYPE_CHECKING:
    from portfolio.research.network import MarketNetwork

Progress = Callable[[float], None] | None


@dataclass(frozen=True)
class Study:
    """`code_folders` lets what the caller adds name code there. Only the command line may give it."""

    workspace: Workspace
    name: str
    code_folders: Sequence[Path] | None = None

    @classmethod
    def of(
        cls,
        workspace: Workspace,
        name: str | None,
        changes: Mapping[str, Any] | None = None,
        code_folders: Sequence[Path] | None = None,
        compared: Mapping[str, Sequence[Any]] | None = None,
    ) -> Self:
        """`changes` replace the portfolio's own keys. The name may be left out if there is only one."""
        config = workspace.config
        if name is None and len(config.portfolios) > 1:
            raise InputError(f"Name the portfolio: one of {', '.join(config.portfolios)}.")
        name = next(iter(config.portfolios)) if name is None else name
        own, changes = config.portfolio(name), dict(changes or {})
        lists = {key: values for key, values in (compared or {}).items() if values}
        if changes and lists and "compare" not in changes:
            # A key that acts under one of the objectives or mandates to be `compared` is not idle.
            changes["compare"] = dict(own.compare or {}) | lists
        config = config.with_portfolio(name, own.with_changes(changes, code_folders))
        return cls(replace(workspace, config=config), name, code_folders)

    @property
    def settings(self) -> PortfolioConfig:
        return self.workspace.config.portfolio(self.name)

    @property
    def simulated(self) -> bool:
        return self.workspace.config.prices.feed.source.simulated

    def backtest(self, start: date | None, end: date | None, on_progress: Progress = None) -> Backtest:
        return run_backtest(self._market(), self.settings, *parse_span(start, end), on_progress)

    def capacity(
        self, capitals: list[float], start: date | None, end: date | None, on_progress: Progress = None
    ) -> Capacity:
        return run_capacity(self._market(), self.settings, capitals, parse_span(start, end), on_progress)

    def candidates(self, lists: Mapping[str, Any]) -> CompareSettings:
        """Each of `lists` that is not empty replaces that of the portfolio's `compare` table."""
        keys = dict(self.settings.compare or {}) | {key: values for key, values in lists.items() if values}
        candidates = CompareSettings.parse(keys, code_folders=self.code_folders)
        for code in user_code_in(candidates):
            code.require_trust()
        return candidates

    def plan_comparison(self, lists: Mapping[str, Any], start: date | None, end: date | None) -> Plan:
        candidates = self.candidates(lists)
        market = self._market(also=tickers_brought(candidates))
        return plan_comparison(market, self.settings, candidates, *parse_span(start, end))

    def compare(
        self,
        lists: Mapping[str, Any],
        start: date | None = None,
        end: date | None = None,
        workers: int | None = None,
        on_progress: Progress = None,
    ) -> Ranking:
        return run_comparison(self.plan_comparison(lists, start, end), workers, on_progress)

    def has_stored_ranking(self) -> bool:
        with self.workspace.database.read() as session:
            return latest_comparison(session, self.name) is not None

    def store_ranking(self, ranking: Ranking) -> None:
        result = ranking.to_dict()
        with self.workspace.database.write(f"comparison {self.name}") as session:
            store_comparison(session, self.name, result)

    def network(
        self, as_of: date | None, theta: float | None, level: int | None, on_progress: Progress = None
    ) -> "MarketNetwork":
        from portfolio.research.network import market_network

        market = self._market()
        return market_network(
            market, self.settings, row_as_of(market.history.days, as_of), theta, level, on_progress
        )

    def signals(self, start: date | None, end: date | None, horizons: Sequence[int] | None) -> SignalReport:
        market = self._market()
        return report_on_signals(
            market, self.settings, *signal_rows(market, *parse_span(start, end)), horizons
        )

    def frontier(self, as_of: date | None, points: int) -> Frontier:
        """From the live portfolio's weights and freezes, unless `as_of` is before its last run."""
        held, frozen, since = {}, frozenset[str](), None
        with self._reading() as session:
            state = session and session.get(PortfolioState, self.name)
            if session and state and state.tracked_on and (as_of is None or as_of >= state.tracked_on):
                held, since = dict(state.weights), state.tracked_on
                frozen = frozen_tickers(freezes_on(session, self.name))
        market = replace(self._market(held), frozen=frozen)
        history = market.history
        current = history.as_vector(history.names.amounts(held))
        result = efficient_frontier(market, row_as_of(history.days, as_of), self.settings, current, points)
        if held and since != result.as_of:
            result.notes.append(f"The weights held are those of the last run, on {since}.")
        return result

    def prices(self, selection: PriceSelection, until: date = date.max) -> MarketData:
        """The `selection`, for which the source is asked only about the days up to `until`."""
        if self.workspace.config.prices.feed.source.overlap is None:
            return self._straight_from_the_source(selection)
        return self._through_the_store(selection, until)

    def _market(self, held: Collection[str] = (), also: Sequence[str] = ()) -> MarketData:
        """Up to the last close that has a price. `held` may have left the universe, and `also` join it."""
        config = self.workspace.config
        last_close = last_closed_day(calendars_awaited(config, self.name), now())
        with self._reading() as session:
            selection = Portfolio(config, self.name, last_close).all_prices(session)
        source = config.prices.feed.source
        if also and self.settings.tickers is None and self.settings.policy.method.is_given:
            offered = set(source.tickers() if source.lists_tickers else also)
            universe = dict.fromkeys([*selection.universe, *(name for name in also if name in offered)])
            others = tuple(name for name in selection.others if name not in universe)
            selection = selection.model_copy(update={"universe": tuple(universe), "others": others})
        references = read_references(self.settings)
        if benchmark := references.get("benchmark"):
            selection = selection.including(benchmark.members())
        if held:
            selection = selection.including(held)
        market = self.prices(selection)
        market = replace(market, references=references, source_code=config.prices.source.user_code)
        check_references(self.settings, market)
        require_some_price(market, source.tickers if source.lists_tickers else list)
        return market

    def _reading(self) -> AbstractContextManager[Session | None]:
        """Research creates no database."""
        database = self.workspace.database
        return database.read() if database.exists else nullcontext()

    def _through_the_store(self, selection: PriceSelection, until: date) -> MarketData:
        database, markets = self.workspace.database, MarketLoader()
        asked = selection.model_copy(update={"as_of": min(selection.as_of, until)})
        downloaded = download(database, self.workspace.config.prices.feed, asked)
        downloaded.store(database, markets.bars)
        downloaded.require_answers()
        with database.read() as session:
            return markets.load(session, selection.at_latest_revision(session))

    def _straight_from_the_source(self, selection: PriceSelection) -> MarketData:
        feed = self.workspace.config.prices.feed
        quotes = feed.fetch(dict.fromkeys(selection.tickers_and_market), selection.as_of).quotes
        last_priced = quotes.adjusted.reindex(columns=selection.tickers).last_valid_index()
        if last_priced is None:
            raise DataError(f"The source has no prices for any ticker, such as {selection.universe[0]}.")
        as_of = trading_calendar(selection.calendar).session_on_or_before(last_priced.date())
        with self._reading() as session:
            return market_from(
                session,
                selection.model_copy(update={"as_of": as_of}),
                quotes,
                lambda pairs: feed.rates.fetch(dict.fromkeys(pairs), as_of).quotes,
            )
