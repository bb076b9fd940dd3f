"""Starting a run from the command line: as a flow if there is a Prefect server, and directly if not.

Both take the same steps. A temporary server would add ten seconds and keep nothing that the database lacks.
"""

from datetime import date

from deployments.prefect_server import PrefectServer, find_server
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running import daily
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.running.outcomes import RunReport
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature


def run_daily(
    workspace: Workspace,
    name: str | None = None,
    as_of: date | None = None,
    workers: int | None = None,
    dask_address: str | None = None,
    server: PrefectServer | None = None,
) -> list[RunReport]:
    if name is not None:
        workspace.config.portfolio(name)
    server = server or find_server()
    if server is None:
        return daily.run_daily(workspace, name, as_of, workers, dask_address)
    from deployments.calling_flows import call_flow
    from flows.caller import Caller, called_by
    from flows.daily import daily_job

    with called_by(Caller(dask_address=dask_address)):
        config = str(workspace.config_path)
        return call_flow(server, daily_job, config=config, portfolio=name, as_of=as_of, workers=workers)


def run_manual(workspace: Workspace, name: str, as_of: date | None, by: Signature) -> RunReport:
    workspace.config.portfolio(name)
    server = find_server()
    if server is None:
        return Job(workspace).run([RunRequest(name, as_of, ManualRequest(by))])[0]
    from deployments.calling_flows import call_flow
    from flows.manual import manual_rebalance

    signed = {"reason": by.reason, "requested_by": by.actor}
    config = str(workspace.config_path)
    return call_flow(server, manual_rebalance, portfolio=name, as_of=as_of, config=config, **signed)[0]
