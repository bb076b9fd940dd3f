"""Starting a run from the command line: as a flow if there is a Prefect server, and directly if not.

Both take the same steps. A temporary server would add ten seconds and keep nothing that the database lacks.
"""

import os
from datetime import date
from typing import Any

import httpx

from deployments.prefect_server import connect
from portfolio.errors import BlockedError
from portfolio.service.job import Job, daily_jobs
from portfolio.service.outcomes import Report
from portfolio.service.recording import ManualRequest
from portfolio.service.workspace import Workspace
from portfolio.store.controls import Signature


def run_daily(workspace: Workspace, name: str | None, as_of: date | None) -> list[Report]:
    if name is not None:
        workspace.config.portfolio(name)
    if not connect():
        return [job.run() for job in daily_jobs(workspace, name, as_of=as_of)]
    return run_daily_flow(workspace, name, as_of)


def run_daily_flow(workspace: Workspace, name: str | None, as_of: date | None) -> list[Report]:
    quieten_prefect()
    from flows.daily import daily_job

    return flow_result(daily_job, config=str(workspace.config_path), portfolio=name, as_of=as_of)


def run_manual(workspace: Workspace, name: str, as_of: date | None, by: Signature) -> Report:
    job = Job(workspace, name, as_of, ManualRequest(by))
    if not connect():
        return job.run()
    quieten_prefect()
    from flows.manual import manual_rebalance

    signed = {"reason": by.reason, "requested_by": by.actor}
    return flow_result(
        manual_rebalance, portfolio=name, as_of=as_of, config=str(workspace.config_path), **signed
    )[0]


def quieten_prefect() -> None:
    """The command prints its own report; Prefect's log still goes to its UI."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_CLIENT_MAX_RETRIES", "2")


def flow_result(flow: Any, **parameters: Any) -> Any:
    from prefect.logging.handlers import APILogHandler

    try:
        result = flow(**parameters, return_state=True).result(raise_on_failure=False)
    except (httpx.HTTPError, RuntimeError) as error:
        cause = error if isinstance(error, httpx.HTTPError) else error.__cause__
        if not isinstance(cause, httpx.HTTPError):
            raise
        detail = (
            f"HTTP {cause.response.status_code}" if isinstance(cause, httpx.HTTPStatusError) else "no answer"
        )
        raise BlockedError(
            f"Prefect failed during the run ({detail}); a 401 calls for PREFECT_API_AUTH_STRING. "
            "`rebalancer status` shows what was stored."
        ) from None
    finally:
        # Otherwise the log is sent at exit, when a temporary server has already gone.
        APILogHandler().flush()
    if isinstance(result, BaseException):
        raise result
    return result
