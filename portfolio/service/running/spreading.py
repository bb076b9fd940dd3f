"""Spreading a job's portfolios over other processes. Each reads the prices that the job has stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel
from sqlalchemy import URL

from portfolio.errors import BlockedError, RebalancerError
from portfolio.market.eligibility import Outages
from portfolio.memory import explaining_memory
from portfolio.service.portfolio import Portfolio
from portfolio.service.reading.decisions import summarise
from portfolio.service.running.job import Job, ReadyRun, RunRequest
from portfolio.service.running.outcomes import Outcome, RunReport
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import Config
from portfolio.store import decisions
from portfolio.store.address import URL_VARIABLE, database_url, describe
from portfolio.store.database import Database
from portfolio.store.portfolios import latest_run
from portfolio.store.prices import fingerprint


@dataclass(frozen=True)
class Share:
    """Some runs for one worker. Without `database_url` it takes its own, so that no password is sent."""

    runs: Sequence[ReadyRun]
    config_path: Path
    database_url: URL | None
    fingerprint: str


class SentRun(BaseModel):
    """A scheduled run as plain values, for a worker that reads the configuration for itself."""

    name: str
    day: date
    started_at: datetime
    fetch_seconds: float
    outages: Outages

    @classmethod
    def of(cls, run: ReadyRun) -> Self:
        request, day = run.request, run.portfolio.day
        return cls(
            name=request.name,
            day=day,
            started_at=request.started_at,
            fetch_seconds=run.fetch_seconds,
            outages=run.outages,
        )

    def ready_in(self, config: Config) -> ReadyRun:
        request = RunRequest(self.name, self.day, started_at=self.started_at)
        return ReadyRun(request, Portfolio(config, self.name, self.day), self.outages, self.fetch_seconds)


def divide(job: Job, runs: Sequence[ReadyRun], count: int, *, on_this_machine: bool) -> list[Share]:
    database = job.workspace.database
    with database.read() as session:
        mark = fingerprint(session)
    url = database.url if on_this_machine or database.url.get_backend_name() == "sqlite" else None
    return [
        Share(runs[first::count], job.workspace.config_path, url, mark)
        for first in range(min(count, len(runs)))
    ]


def run_share(share: Share) -> list[RunReport]:
    """What a worker does."""
    database = Database(share.database_url or database_url())
    try:
        require_same_database(database, share.fingerprint)
        config = share.runs[0].portfolio.config
        return Job(Workspace(config, share.config_path, database)).run_in_turn(share.runs)
    finally:
        database.close()


def require_same_database(database: Database, mark: str) -> None:
    """A worker on a database of its own would publish targets that nobody reads."""
    if database.exists:
        with database.read() as session:
            if fingerprint(session) == mark:
                return
    raise BlockedError(
        f"The worker uses {describe(database.url)}, which is not the job's. "
        f"Give every worker the same {URL_VARIABLE}; on other machines that must be Postgres."
    )


def run_in_processes(job: Job, runs: Sequence[ReadyRun], workers: int) -> list[RunReport]:
    """Each share has a pool of its own, so that a process that dies takes no other along."""
    from joblib.externals.loky import ProcessPoolExecutor

    if min(workers, len(runs)) == 1:
        return job.run_in_turn(runs)
    shares = divide(job, runs, workers, on_this_machine=True)
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pools = [ProcessPoolExecutor(max_workers=1, env=one_thread) for _ in shares]
    try:
        return collect(
            job, shares, [pool.submit(run_share, each) for pool, each in zip(pools, shares, strict=True)]
        )
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def collect(job: Job, shares: Sequence[Share], futures: Sequence[Any]) -> list[RunReport]:
    reports: list[RunReport] = []
    for share, future in zip(shares, futures, strict=True):
        try:
            with explaining_memory():
                reports += future.result()
        except Exception as error:
            reports += stored_reports(job, share.runs, str(error))
    return reports


def stored_reports(job: Job, runs: Sequence[ReadyRun], why_unfinished: str) -> list[RunReport]:
    """For runs whose worker gave no report. One that the database lacks is recorded as failed."""
    cause = RebalancerError(f"Its worker did not finish it: {' '.join(why_unfinished.split())}")
    return [_stored_report(job, run) or job.record_failure(run.request, cause) for run in runs]


def _stored_report(job: Job, run: ReadyRun) -> RunReport | None:
    name, started_at = run.request.name, run.request.started_at
    with job.workspace.database.read() as session:
        stored = latest_run(session, name, started_at)
        if stored is None:
            return None
        outcome, decision = Outcome(stored.outcome), None
        if outcome in (Outcome.PUBLISHED, Outcome.PROPOSED, Outcome.HELD):
            decision = decisions.latest_decision(session, name, decisions.STATUSES, run.portfolio.day)
        summary = None if decision is None else summarise(session, decision)
        return RunReport(name, stored.as_of, outcome, stored.message, summary)
