"""The job: fetch the prices of some portfolios once, then track and rebalance each in one transaction."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial

from sqlmodel import Session

from portfolio.errors import Advice, BlockedError, InputError, RebalancerError, Remedy, StorageError
from portfolio.market.doubt import stored_doubts
from portfolio.market.eligibility import Outages, WaitingForPricesError
from portfolio.memory import OutOfMemoryError, reuse_freed_memory
from portfolio.service.accounts.following import follow_accounts, with_accounts
from portfolio.service.closes import calendars_awaited
from portfolio.service.deciding.rebalancing import carried_out, rebalance
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.loading import load_portfolio
from portfolio.service.notifying.delivery import deliver_after
from portfolio.service.notifying.messages import tell_of_run
from portfolio.service.portfolio import Portfolio, explaining_waits, needs_of
from portfolio.service.prices.fetching import SharedFetch
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.prices.ticker_changes import note_ticker_changes
from portfolio.service.running.deadlines import note_deadlines
from portfolio.service.running.outcomes import Outcome, Restatement, RunReport
from portfolio.service.track_record.tracking import track
from portfolio.service.workspace import Workspace, WrongDayError
from portfolio.store import decisions
from portfolio.store.address import redact
from portfolio.store.portfolios import record_run
from portfolio.store.tables import PortfolioState, Run, now

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunRequest:
    """The daily job for `name`, or with `manual`, a rebalance whether or not one is due."""

    name: str
    as_of: date | None = None
    manual: ManualRequest | None = None
    started_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class ReadyRun:
    """A request whose prices are stored. It can be carried out in any process that has the database."""

    request: RunRequest
    portfolio: Portfolio
    outages: Outages
    fetch_seconds: float


Fetch = Callable[["Job", Sequence[RunRequest]], list[ReadyRun | RunReport]]
Spread = Callable[["Job", Sequence[ReadyRun]], list[RunReport]]


class Job:
    """One pass over some portfolios. They share its prices, and it keeps nothing of one that is done.

    Its two steps raise only StorageError, and can each be repeated safely.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._markets = MarketLoader()
        reuse_freed_memory()

    def run(
        self, requests: Sequence[RunRequest], fetch: Fetch | None = None, spread: Spread | None = None
    ) -> list[RunReport]:
        """Take the steps, here or as `fetch` and `spread` arrange them. Every request gets a report.

        Notifications go out last, when all is stored.
        """
        for request in requests:
            self.workspace.config.portfolio(request.name)
        reports = self._take_steps(requests, fetch, spread)
        deliver_after(self.workspace, reports)
        return reports

    def _take_steps(
        self, requests: Sequence[RunRequest], fetch: Fetch | None, spread: Spread | None
    ) -> list[RunReport]:
        try:
            fetched = (fetch or Job.fetch_prices)(self, requests)
        except Exception as error:
            return [self.record_failure(request, error) for request in requests]
        ready = [each for each in fetched if isinstance(each, ReadyRun)]
        try:
            done = (spread or Job.run_in_turn)(self, ready) if ready else []
        except Exception as error:
            # Workers that cannot be reached are a failure, which raises the alert, and no refusal.
            cause = RebalancerError(str(error)) if isinstance(error, BlockedError) else error
            done = [self.record_failure(run.request, cause) for run in ready]
        reports = {report.portfolio: report for report in done}
        return [reports[each.request.name] if isinstance(each, ReadyRun) else each for each in fetched]

    def fetch_prices(self, requests: Sequence[RunRequest]) -> list[ReadyRun | RunReport]:
        """The first step. A request that cannot go on gets its report here."""
        ends: dict[str, ReadyRun | RunReport] = {}
        plans: list[tuple[RunRequest, Portfolio, PriceSelection]] = []
        for_accounts: list[PriceSelection] = []
        for request in requests:
            try:
                portfolio = self.workspace.portfolio(request.name, request.as_of)
                with self.workspace.database.read() as session:
                    _refuse_the_past(session, portfolio)
                    selection = needs_of(session, portfolio).prices
                    plans.append((request, portfolio, selection))
                    if (wider := with_accounts(session, portfolio.name, selection)) != selection:
                        for_accounts.append(wider)
            except StorageError:
                raise
            except Exception as error:
                ends[request.name] = self.record_failure(request, error)
        feed, selections = self.workspace.config.prices.feed, [selection for _, _, selection in plans]
        shared = SharedFetch(self.workspace.database, feed, self._markets.bars, selections + for_accounts)
        for request, portfolio, selection in plans:
            start = time.perf_counter()
            try:
                outages = shared.fetch(selection)
                ends[request.name] = ReadyRun(request, portfolio, outages, time.perf_counter() - start)
            except StorageError:
                raise
            except Exception as error:
                ends[request.name] = self.record_failure(request, error)
        # Apart and last, so that what only an account holds can never hold up a model.
        for selection in for_accounts:
            try:
                shared.fetch(selection)
            except StorageError:
                raise
            except RebalancerError as error:
                logger.warning("The prices of what only accounts hold could not be fetched: %s", error)
        return [ends[request.name] for request in requests]

    def run_portfolio(self, run: ReadyRun) -> RunReport:
        """The second step: extend the track record, rebalance if that is due, and record how it ended."""
        request, portfolio, seconds = run.request, run.portfolio, {"fetch": run.fetch_seconds}
        with self.workspace.locked(portfolio.name) as (session, state):
            last_restatement = state.restatement
            try:
                with explaining_waits(portfolio):
                    report = self._track_and_rebalance(session, state, run, seconds)
            except Exception as error:
                if self.workspace.database.raised(error):
                    raise
                # The track record stays, although no decision could be made.
                report = self._failure(request, portfolio.day, error)
            restatement = None if state.restatement == last_restatement else Restatement.latest(state)
            notices = (
                portfolio.calendar.ending_notice(portfolio.day),
                follow_accounts(session, self._markets, portfolio, self.workspace.database),
            )
            report = _with_notices(report, state, restatement, *notices)
            _record(session, state, request, report, portfolio, seconds)
            tell_of_run(session, self.workspace.config, report)
        return report

    def run_in_turn(
        self, runs: Sequence[ReadyRun], step: Callable[["Job", ReadyRun], RunReport] | None = None
    ) -> list[RunReport]:
        reports = []
        for run in runs:
            try:
                reports.append((step or Job.run_portfolio)(self, run))
            except Exception as error:
                reports.append(self.record_failure(run.request, error))
        return reports

    def record_failure(self, request: RunRequest, error: Exception) -> RunReport:
        """With the database down the report still names the cause, and the exporter raises the alert."""
        portfolio = None
        with suppress(RebalancerError):
            portfolio = self.workspace.portfolio(request.name, request.as_of)
        report = self._failure(request, request.as_of if portfolio is None else portfolio.day, error)
        with suppress(RebalancerError), self.workspace.locked(request.name) as (session, state):
            _record(session, state, request, report, portfolio, {})
            tell_of_run(session, self.workspace.config, report)
        return report

    def _track_and_rebalance(
        self, session: Session, state: PortfolioState, run: ReadyRun, seconds: dict[str, float]
    ) -> RunReport:
        portfolio, manual, start = run.portfolio, run.request.manual, time.perf_counter()
        _refuse_the_past(session, portfolio)
        if state.tracked_on is not None and portfolio.day < state.tracked_on:
            message = f"The track record already runs to {state.tracked_on}, and nothing is backdated."
            outcome = Outcome.UNCHANGED if manual is None else Outcome.REFUSED
            return RunReport(portfolio.name, portfolio.day, outcome, message)
        loaded = load_portfolio(session, self._markets, portfolio, run.outages)
        state.held_fetch = run.outages.objection
        loaded, posted = track(session, self._markets, state, loaded)
        note_tickers = partial(
            note_ticker_changes, session, state.name, loaded.selection.actions, lambda: loaded.market.history
        )
        note_tickers()
        seconds["track"] = (tracked := time.perf_counter()) - start
        try:
            with session.begin_nested():
                for code in portfolio.settings.user_code:
                    code.load()  # Now, and not first on the day when a rebalance is due.
                earlier = carried_out(session, manual)
                report = earlier or rebalance(session, self._markets, state, loaded, posted, manual)
                if report.decision is not None:
                    note_tickers()
                return report
        finally:
            seconds["rebalance"] = time.perf_counter() - tracked

    def _failure(self, request: RunRequest, day: date | None, error: Exception) -> RunReport:
        if isinstance(error, MemoryError):
            error = OutOfMemoryError.of(error)
        message, outcome = str(error), Outcome.FAILED
        if not isinstance(error, RebalancerError):
            logger.error("Unexpected failure of %s", request.name, exc_info=error)
            message = f"Unexpected {type(error).__name__}: {error}"
        if isinstance(error, WaitingForPricesError):
            outcome = Outcome.WAITING
            message += " Any earlier targets stand, and the next run tries again."
        elif isinstance(error, BlockedError | WrongDayError):
            outcome = Outcome.REFUSED
        report = RunReport(request.name, day, outcome, redact(message, self.workspace.database.url))
        return replace(report, bad_input=isinstance(error, InputError), advice=getattr(error, "advice", None))


def _with_notices(
    report: RunReport, state: PortfolioState, restatement: Restatement | None, *notices: str | None
) -> RunReport:
    """What a person should know, however the run ended."""
    said = {doubt.key for doubt in report.doubts}
    doubts = [doubt for doubt in stored_doubts(state.doubts) if doubt.key not in said]
    message = " ".join(map(str, filter(None, [report.message, *doubts, restatement, *notices])))
    return replace(report, message=message, doubts=(*report.doubts, *doubts), restatement=restatement)


def _refuse_the_past(session: Session, portfolio: Portfolio) -> None:
    latest = decisions.latest_decision(session, portfolio.name, decisions.STATUSES)
    if latest is not None and portfolio.day < latest.as_of:
        raise BlockedError(
            f"{portfolio.day} is before the latest decision, of {latest.as_of}, and nothing is backdated.",
            advice=Advice(Remedy.PREVIEW, portfolio.name),
        )


def _record(
    session: Session,
    state: PortfolioState,
    request: RunRequest,
    report: RunReport,
    portfolio: Portfolio | None,
    step_seconds: dict[str, float],
) -> None:
    run = Run(
        portfolio=request.name,
        kind="scheduled" if request.manual is None else "manual",
        as_of=report.as_of,
        outcome=report.outcome.value,
        message=report.message,
        started_at=request.started_at,
        step_seconds=step_seconds,
    )
    record_run(session, run)
    if portfolio is not None:
        with suppress(InputError):
            note_deadlines(state, calendars_awaited(portfolio.config, portfolio.name), portfolio.day)
