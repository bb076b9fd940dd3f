"""The process that registers the deployments and carries out their runs."""

import sys
from pathlib import Path
from typing import cast
from uuid import UUID

import tasks  # noqa: F401  # isort: skip  It switches telemetry off before Prefect is imported.
from prefect import get_client, serve

from deployments.schedules import build_deployments
from portfolio.job.workspace import Workspace


def run_scheduler(config_path: Path, cron: str | None) -> None:
    workspace = Workspace.open(config_path)
    deployments = build_deployments(workspace, cron)
    with get_client(sync_client=True) as client:
        for deployment in deployments:
            # Runs missed while this was down are dropped by Prefect. One run now makes up for all of them.
            if deployment.flow_name == "daily-job":
                client.create_flow_run_from_deployment(cast(UUID, deployment.apply()))
            elif deployment.flow_name == "manual-rebalance":
                deployment_id = str(cast(UUID, deployment.apply()))
                with workspace.locked(deployment.name) as (_, state):
                    state.manual_deployment_id = deployment_id
    serve(*deployments, print_starting_message=False, limit=4)


if __name__ == "__main__":
    run_scheduler(Path(sys.argv[1]), sys.argv[2] or None)
