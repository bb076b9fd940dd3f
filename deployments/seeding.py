"""The demo's history in a database of the user's choosing, so that a new stack has something to show."""

from collections.abc import Callable

from deployments.demo import run_past_months
from portfolio.errors import InputError
from portfolio.research.comparison import run_comparison
from portfolio.service.comparing import CompareJob
from portfolio.service.job import daily_jobs
from portfolio.service.outcomes import Report
from portfolio.service.workspace import Workspace
from portfolio.store.address import describe
from portfolio.store.comparisons import latest_comparison
from portfolio.store.decisions import STATUSES, list_decisions
from portfolio.store.portfolios import all_portfolios

_QUICK_ESTIMATORS = ["sample", "ledoit_wolf", "adaptive"]


def seed(workspace: Workspace, on_progress: Callable[[float], None]) -> list[Report]:
    """Run the last two years and a comparison. What is already stored is not repeated."""
    _require_only_simulated(workspace)
    reports = run_past_months(workspace, on_progress) or [job.run() for job in daily_jobs(workspace)]
    for name in (report.portfolio for report in reports if report.exit_status == 0):
        _compare_once(workspace, name)
    return reports


def _require_only_simulated(workspace: Workspace) -> None:
    if workspace.config.prices.source != "simulated":
        raise InputError(
            f'{workspace.config_path} must have prices.source = "simulated": real decisions are never '
            "backdated. To see how a real portfolio would have done, use `rebalancer backtest`."
        )
    with workspace.database.read() as session:
        real = [state.name for state in all_portfolios(session) if state.source != "simulated"]
    if real:
        raise InputError(
            f"The real portfolio '{real[0]}' is in {describe(workspace.database.url)}. Seed an empty one."
        )


def _compare_once(workspace: Workspace, name: str) -> None:
    with workspace.database.read() as session:
        if latest_comparison(session, name) is not None:
            return
        first_day = list_decisions(session, name, STATUSES)[0].as_of
    job = CompareJob(workspace.config, name, {"estimators": _QUICK_ESTIMATORS}, first_day, None)
    job.store(run_comparison(job.plan(), workers=1))
