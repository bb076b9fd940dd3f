"""Everything that needs a person, most pressing first. It needs the database alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from sqlmodel import Session, col, select

from portfolio.service.reading.status import PortfolioStatus, portfolio_statuses
from portfolio.store.controls import describe_freeze
from portfolio.store.database import Database
from portfolio.store.tables import AccountState, Freeze, PortfolioState, now

# As long as the alert RebalancerRunMissed waits.
_MISSED_AFTER = timedelta(hours=4)


class Concern(StrEnum):
    PROPOSAL = "proposal"
    FAILED_RUN = "failed run"
    HELD_FETCH = "held fetch"
    MISSED_RUN = "missed run"
    ACCOUNT = "no orders"
    UNDELIVERED = "undelivered"
    DOUBT = "doubt"
    SUSPECT_PRICES = "suspect prices"
    OFF_TARGETS = "off targets"
    FREEZE = "freeze"
    RESTATED = "restated"


@dataclass(frozen=True)
class Matter:
    """The fields after `text` say what it is about. A freeze of all portfolios has no `portfolio`."""

    concern: Concern
    text: str
    portfolio: str | None
    decision: int | None = None
    account: str | None = None
    ticker: str | None = None
    day: date | None = None


@dataclass(frozen=True)
class Attention:
    matters: list[Matter]
    portfolios: list[PortfolioStatus]

    def of(self, portfolio: str) -> list[Matter]:
        return [matter for matter in self.matters if matter.portfolio in (portfolio, None)]


def needing_attention(database: Database, name: str | None = None) -> Attention:
    """Of one portfolio, or of all."""
    statuses = portfolio_statuses(database, name)
    active = [status for status in statuses if status.active]
    names = [status.portfolio for status in active]
    matters = [matter for status in active for matter in _of_portfolio(status)]
    with database.read() as session:
        matters += [*_missed_runs(session, names), *_of_accounts(session, names)]
        matters += [
            Matter(Concern.FREEZE, describe_freeze(each), each.portfolio or None, ticker=each.ticker or None)
            for each in session.exec(select(Freeze))
            if name is None or each.portfolio in ("", name)
        ]
    return Attention(sorted(matters, key=lambda matter: list(Concern).index(matter.concern)), statuses)


def _of_portfolio(status: PortfolioStatus) -> Iterator[Matter]:
    name = status.portfolio
    if proposal := status.proposal:
        waiting = (
            f"Decision {proposal.id} of {proposal.as_of} awaits approval until {proposal.expires_after}."
        )
        yield Matter(Concern.PROPOSAL, " ".join([waiting, *proposal.breaches]), name, proposal.id)
    if status.last_run and status.last_run.failed:
        yield Matter(
            Concern.HELD_FETCH if status.held_fetch else Concern.FAILED_RUN, status.last_run.message, name
        )
    for receiver in sorted({each.receiver for each in status.undelivered if each.last_error}):
        own = [each for each in status.undelivered if each.receiver == receiver]
        cause = next(each.last_error for each in own if each.last_error)
        text = f"{len(own)} of its notifications did not reach {receiver} yet. {cause}"
        yield Matter(Concern.UNDELIVERED, text, name)
    for doubt in status.doubts:
        yield Matter(Concern.DOUBT, doubt.detail, name, ticker=doubt.ticker, day=doubt.day)
    if count := status.suspect_tickers:
        text = "One ticker has a suspect price." if count == 1 else f"{count} tickers have suspect prices."
        yield Matter(Concern.SUSPECT_PRICES, text, name)
    if restated := status.recent_restatement:
        yield Matter(Concern.RESTATED, str(restated), name)


def _missed_runs(session: Session, names: list[str]) -> Iterator[Matter]:
    table = PortfolioState
    query = select(table.name, table.next_run_close, table.created_at, table.run_delay_minutes)
    for name, close, created, delay in session.exec(
        query.where(col(table.name).in_(names)).order_by(table.name)
    ):
        if (due := (close or created) + timedelta(minutes=delay)) + _MISSED_AFTER < now():
            text = f"The run that was due at {due:%Y-%m-%d %H:%M} UTC has not come. Is the scheduler running?"
            yield Matter(Concern.MISSED_RUN, text, name)


def _of_accounts(session: Session, names: list[str]) -> Iterator[Matter]:
    table = AccountState
    troubled = col(table.problem).is_not(None) | col(table.off_since).is_not(None)
    query = select(table).where(table.active, troubled, col(table.portfolio).in_(names))
    for state in session.exec(query.order_by(table.name)):
        if state.problem:
            yield Matter(Concern.ACCOUNT, state.problem, state.portfolio, account=state.name)
        else:
            text = f"It has been off its targets since {state.off_since}."
            yield Matter(Concern.OFF_TARGETS, text, state.portfolio, account=state.name)
