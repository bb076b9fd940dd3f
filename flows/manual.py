"""A manual rebalance. Its parameters are the form in the Prefect UI."""

from datetime import date

from prefect import flow
from prefect.runtime import flow_run
from prefect.states import State
from prefect.utilities.annotations import quote

from flows.configuration import open_workspace
from flows.ending import completed, failing_plainly, final_state, subject
from flows.running import fetch_prices, run_in_turn, show
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running.job import Job, RunRequest
from portfolio.signature import sign
from tasks.artifacts import show_preview
from tasks.steps import preview


@flow(name="manual-rebalance", flow_run_name=subject, persist_result=False)
@failing_plainly
def manual_rebalance(
    portfolio: str,
    reason: str = "",
    requested_by: str = "Prefect",
    dry_run: bool = False,
    as_of: date | None = None,
    config: str | None = None,
) -> State:
    """Rebalance one portfolio now, whether or not it is due. Guards and freezes still apply.

    Args:
        portfolio: The portfolio's name in the configuration.
        reason: Why. It is stored with the decision.
        requested_by: Your name. It is stored with the decision.
        dry_run: Show the decision as an artifact, and store nothing.
        as_of: The day to decide on. Leave it empty for the last close.
        config: The configuration file.
    """
    # Prefect may run a flow twice; its id lets the database notice.
    request = ManualRequest(sign(reason, requested_by), request_id=str(flow_run.id))
    workspace = open_workspace(config)
    if dry_run:
        show_preview(quote(workspace), quote(preview(quote(workspace), portfolio, as_of, request)))
        return completed("dry run", "A dry run: see the artifact. Nothing was stored.", routine=False)
    reports = Job(workspace).run([RunRequest(portfolio, as_of, request)], fetch_prices, run_in_turn)
    show(workspace, reports)
    return final_state(reports)
