"""The process that registers the deployments and carries out their runs."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast
from uuid import UUID

import tasks  # noqa: F401  # isort: skip  It switches telemetry off before Prefect is imported.
from prefect import get_client
from prefect.exceptions import TerminationSignal
from prefect.runner import Runner

from deployments.schedules import build_deployments
from portfolio.home import home_folder
from portfolio.service.workspace import Workspace
from portfolio.store.address import URL_VARIABLE, database_url

_MOST_RUNS_AT_ONCE = 4


def run_scheduler(config_path: Path, cron: str | None) -> None:
    workspace = Workspace.open(config_path)
    _leave_the_working_folder()
    runner = Runner(limit=_MOST_RUNS_AT_ONCE)
    with get_client(sync_client=True) as client:
        for deployment in build_deployments(workspace, cron):
            # Only once: registering again replaces the schedules, and runs of the old ones can survive that.
            deployment_id = cast(UUID, runner.add_deployment(deployment))
            # Runs missed while this was down are dropped by Prefect. One run now makes up for all of them.
            if deployment.flow_name == "daily-job":
                client.create_flow_run_from_deployment(deployment_id)
            elif deployment.flow_name == "manual-rebalance":
                with workspace.locked(deployment.name) as (_, state):
                    state.manual_deployment_id = str(deployment_id)
    with suppress(KeyboardInterrupt, TerminationSignal):
        asyncio.run(runner.start())


def _leave_the_working_folder() -> None:
    """Prefect imports each flow from the working folder first, where a user may have a flows.py."""
    os.environ["REBALANCER_HOME"] = str(home_folder())
    if (url := database_url()).get_backend_name() == "sqlite":
        os.environ[URL_VARIABLE] = url.render_as_string()
    os.chdir(Path(__file__).parents[1])


if __name__ == "__main__":
    run_scheduler(Path(sys.argv[1]), sys.argv[2] or None)
