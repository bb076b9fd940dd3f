"""One portfolio on one day: its stored state, its prices and its positions."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from sqlmodel import Session

from portfolio.decision import Evidence
from portfolio.decision.assembly import read_references
from portfolio.market.calendars import trading_calendar
from portfolio.market.eligibility import Outages, WaitingForPricesError
from portfolio.market.references import References
from portfolio.market.screen import LOOKBACK_DAYS
from portfolio.service.compliance import limit_excess
from portfolio.service.registry import price_set_of
from portfolio.service.scope import Scope, load_evidence
from portfolio.service.timeline import Posting, Timeline, as_vector
from portfolio.service.tracking import note_beta, note_data_quality, write_track_record
from portfolio.settings.configuration import Config
from portfolio.store import decisions
from portfolio.store.controls import EVERY, freezes_on
from portfolio.store.prices import BEGINNING, earliest_change, latest_revision
from portfolio.store.tables import PortfolioState

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Situation:
    """The portfolio as of the desk's day, before anything is written."""

    scope: Scope
    evidence: Evidence
    timeline: Timeline
    first_unsettled: date

    @property
    def today(self) -> int:
        return len(self.evidence.history.days) - 1


class Desk:
    """Methods take the caller's session, so that one transaction can hold several of them."""

    def __init__(self, config: Config, name: str, as_of: date) -> None:
        self.config, self.name, self.as_of = config, name, as_of
        self.settings = config.portfolio(name)
        self.calendar = trading_calendar(self.settings.calendar)
        self.outages = Outages()
        self._loaded: tuple[Scope, Evidence] | None = None

    @cached_property
    def universe(self) -> tuple[str, ...]:
        return tuple(self.config.universe(self.name))

    @cached_property
    def references(self) -> References:
        return read_references(self.settings)

    def scope(self, session: Session) -> Scope:
        return self._plan(session, None)[0]

    def situation(self, session: Session, restate_from: date | None = None) -> Situation:
        scope, timeline, first_unsettled = self._plan(session, restate_from)
        if self._loaded is None or self._loaded[0] != scope:
            self._loaded = scope, load_evidence(session, scope)
        frozen = frozenset(freeze.ticker for freeze in freezes_on(session, self.name)) - {EVERY}
        evidence = replace(self._loaded[1], references=self.references, outages=self.outages, frozen=frozen)
        return Situation(scope, evidence, timeline, first_unsettled)

    def post(self, session: Session, situation: Situation, until: int | None = None) -> Posting:
        last_row = situation.today if until is None else until
        return situation.timeline.post(session, situation.evidence, self.settings.calendar, last_row)

    def track(self, session: Session, state: PortfolioState, restate_from: date | None = None) -> None:
        """Extend the track record to the last day with enough prices, restating days whose prices changed."""
        if state.tracked_on is not None and self.as_of < state.tracked_on:
            return
        situation = self.situation(session, restate_from)
        evidence = situation.evidence
        row = self._last_priced_row(situation, state)
        note_data_quality(state, evidence, row)
        if row is None or evidence.history.days[row].date() < (state.tracked_on or date.min):
            return
        posting = self.post(session, situation, row)
        earlier_days = situation.timeline.earlier_days
        write_track_record(session, state, evidence, posting, earlier_days, situation.first_unsettled)
        note_beta(state, evidence, posting, self.settings.window_on(row))
        state.limit_excess = limit_excess(self.settings, state.weights, state.beta, self.references.groups)
        state.revision_id = situation.scope.revision

    def require_prices(self, situation: Situation, state: PortfolioState, row: int) -> None:
        weights = as_vector(situation.evidence.history, state.weights)
        situation.evidence.eligibility(row).require_prices(weights, self.settings.max_unpriced)

    def _last_priced_row(self, situation: Situation, state: PortfolioState) -> int | None:
        for row in range(situation.today, -1, -1):
            if situation.evidence.history.days[row].date() == state.tracked_on:
                return row
            try:
                self.require_prices(situation, state, row)
            except WaitingForPricesError:
                continue
            return row
        return None

    def _plan(self, session: Session, restate_from: date | None) -> tuple[Scope, Timeline, date]:
        price_set = price_set_of(session, self.config)
        revision = latest_revision(session, price_set)
        first_unsettled = min(self._first_unsettled(session, price_set, revision), restate_from or date.max)
        timeline = Timeline.load(session, self.name, first_unsettled, self.as_of)
        needed = [timeline.first_day, decisions.last_decision_day(session, self.name, self.as_of)]
        scope = Scope(
            source=self.config.prices.source,
            price_set=price_set,
            calendar=self.settings.calendar,
            universe=self.universe,
            others=tuple(sorted(timeline.tickers.difference(self.universe))),
            market=self.config.prices.market_ticker,
            first_day=self._first_day_to_load(min(filter(None, needed), default=self.as_of)),
            as_of=self.as_of,
            revision=revision,
        )
        return scope, timeline, first_unsettled

    def _first_unsettled(self, session: Session, price_set: str, revision: int) -> date:
        state = session.get(PortfolioState, self.name)
        if state is None or state.tracked_on is None:
            return BEGINNING
        changed = earliest_change(session, price_set, state.revision_id, revision)
        restated = max(changed or date.max, (state.final_until or date.min) + _DAY)
        return min(min(state.tracked_on, self.as_of) + _DAY, restated)

    def _first_day_to_load(self, earliest_needed: date) -> date:
        settings = self.settings
        if settings.expanding:
            return BEGINNING
        days = self.calendar.sessions(BEGINNING, self.as_of).date
        window = max(settings.window, settings.liquidity_window if settings.most_liquid else 0)
        first = min(len(days) - 1 - window, int(days.searchsorted(earliest_needed))) - LOOKBACK_DAYS
        return days[first] if first > 0 else BEGINNING
