"""One run for one portfolio, as three steps that can each be repeated safely."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from sqlmodel import Session

from portfolio.errors import BlockedError, InputError, RebalancerError, StorageError
from portfolio.market.eligibility import WaitingForPricesError
from portfolio.service import rebalancing
from portfolio.service.deadlines import note_deadlines
from portfolio.service.desk import Desk
from portfolio.service.fetching import download
from portfolio.service.outcomes import Outcome, Report
from portfolio.service.recording import ManualRequest, record_decision
from portfolio.service.registry import retire_removed
from portfolio.service.workspace import Workspace, WrongDayError
from portfolio.store import decisions
from portfolio.store.address import redact
from portfolio.store.portfolios import record_run
from portfolio.store.tables import PortfolioState, Run, now

logger = logging.getLogger(__name__)


class Job:
    """The daily job for `name`, or with `manual`, a rebalance whether or not one is due."""

    def __init__(
        self, workspace: Workspace, name: str, as_of: date | None = None, manual: ManualRequest | None = None
    ) -> None:
        workspace.config.portfolio(name)
        self.workspace, self.name, self.manual = workspace, name, manual
        self._as_of = as_of
        self._step_seconds: dict[str, float] = {}

    @cached_property
    def desk(self) -> Desk:
        return self.workspace.desk(self.name, self._as_of)

    def fetch_prices(self) -> None:
        with self._timed("fetch"):
            database = self.workspace.database
            with database.read() as session:
                self._refuse_the_past(session)
                scope = self.desk.scope(session)
            downloaded = download(database, self.workspace.config.prices, scope)
            downloaded.store(database)
            self.desk.outages = downloaded.outages

    def update_track_record(self) -> None:
        with self._timed("track"), self.workspace.locked(self.name) as (session, state):
            self.desk.track(session, state)

    def rebalance(self) -> Report:
        with self._timed("rebalance"), self.workspace.locked(self.name) as (session, state):
            self._refuse_the_past(session)
            if state.tracked_on is not None and self.desk.as_of < state.tracked_on:
                return self._too_late(state)
            return rebalancing.rebalance(session, self.desk, state, self.manual)

    def run(self, steps: Callable[["Job"], Report] | None = None) -> Report:
        """Take the steps, here or as `steps` arranges them, and record how they ended. This never raises."""
        started_at = now()
        try:
            report = (steps or Job._take_steps)(self)
        except Exception as error:
            report = self._failure(error)
        run = Run(
            portfolio=self.name,
            kind="scheduled" if self.manual is None else "manual",
            as_of=report.as_of,
            outcome=report.outcome.value,
            message=report.message,
            started_at=started_at,
            step_seconds=self._step_seconds,
        )
        # With the database down the report still names the cause, and the exporter raises the alert.
        with suppress(RebalancerError), self.workspace.locked(self.name) as (session, state):
            record_run(session, run)
            if "desk" in vars(self):
                note_deadlines(state, self.desk.calendar, self.desk.as_of)
        return report

    def preview(self) -> dict[str, Any]:
        """The decision that a manual rebalance would make, even on a past day. Nothing is stored."""
        desk = self.workspace.desk(self.name, self._as_of)
        with self.workspace.database.read() as session:
            scope = desk.scope(session)
        downloaded = download(self.workspace.database, self.workspace.config.prices, scope)
        desk.outages = downloaded.outages
        with self.workspace.database.rehearsal() as rehearsal:
            downloaded.store(rehearsal)
            with replace(self.workspace, database=rehearsal).locked(self.name) as (session, _):
                situation = desk.situation(session)
                ledger = desk.post(session, situation).ledger
                record = record_decision(session, desk, situation, ledger, "manual", self.manual)
                described = decisions.describe_decision(session, record)
        return described | {"id": None, "status": "dry run", "expires_after": None}

    def _take_steps(self) -> Report:
        self.fetch_prices()
        self.update_track_record()
        return self.rebalance()

    def _refuse_the_past(self, session: Session) -> None:
        latest = decisions.latest_decision(session, self.name, decisions.STATUSES)
        if latest is not None and self.desk.as_of < latest.as_of:
            raise BlockedError(
                f"{self.desk.as_of} is before the latest decision, of {latest.as_of}, and nothing is "
                f"backdated. To look at that day, use `rebalancer rebalance {self.name} --dry-run --as-of`."
            )

    def _too_late(self, state: PortfolioState) -> Report:
        message = f"The track record already runs to {state.tracked_on}, and nothing is backdated."
        outcome = Outcome.UNCHANGED if self.manual is None else Outcome.REFUSED
        return Report(self.name, self.desk.as_of, outcome, message)

    def _failure(self, error: Exception) -> Report:
        message = str(error)
        if not isinstance(error, RebalancerError):
            logger.exception("Unexpected failure of %s", self.name)
            message = f"Unexpected {type(error).__name__}: {error}"
        outcome = Outcome.FAILED
        if isinstance(error, WaitingForPricesError):
            outcome, message = Outcome.WAITING, f"{message} {self._what_waiting_means()}"
        elif isinstance(error, BlockedError | WrongDayError):
            outcome = Outcome.REFUSED
        as_of = self.desk.as_of if "desk" in vars(self) else self._as_of
        message = redact(message, self.workspace.database.url)
        return Report(self.name, as_of, outcome, message, bad_input=isinstance(error, InputError))

    def _what_waiting_means(self) -> str:
        advice = "Any earlier targets stand, and the next run tries again."
        if self.workspace.config.prices.source == "files":
            advice += " If the files end earlier, update them or pass --as-of."
        return advice

    @contextmanager
    def _timed(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._step_seconds[step] = time.perf_counter() - start


def daily_jobs(
    workspace: Workspace, name: str | None = None, calendar: str | None = None, as_of: date | None = None
) -> list[Job]:
    """A job for the named portfolio, or else for each one on `calendar`, or else for all."""
    config = workspace.config
    if name is not None:
        return [Job(workspace, name, as_of)]
    # With the database down each job reports that by itself.
    with suppress(StorageError):
        retire_removed(workspace.database, config, workspace.config_path)
    names = [name for name, settings in config.portfolios.items() if calendar in (None, settings.calendar)]
    return [Job(workspace, name, as_of) for name in names]
