"""The process that registers the deployments, carries out their runs, and keeps the outbox empty."""

import asyncio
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
from portfolio.service.notifying.delivery import delivering
from portfolio.service.registration import note_manual_deployment
from portfolio.service.workspace import Workspace

_MOST_RUNS_AT_ONCE = 4


def run_scheduler(config_path: Path, cron: str | None) -> None:
    workspace = Workspace.open(config_path)
    runner = Runner(limit=_MOST_RUNS_AT_ONCE)
    with get_client(sync_client=True) as client:
        for deployment in build_deployments(workspace, cron):
            # Only once: registering again replaces the schedules, and runs of the old ones can survive that.
            deployment_id = cast(UUID, runner.add_deployment(deployment))
            # Runs missed while this was down are dropped by Prefect. One run now makes up for all of them.
            if deployment.flow_name == "daily-job":
                client.create_flow_run_from_deployment(deployment_id)
            elif deployment.flow_name == "manual-rebalance":
                note_manual_deployment(workspace.database, deployment.name, str(deployment_id))
    with suppress(KeyboardInterrupt, TerminationSignal), delivering(workspace):
        asyncio.run(runner.start())


if __name__ == "__main__":
    run_scheduler(Path(sys.argv[1]), sys.argv[2] or None)
