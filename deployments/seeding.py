"""The demo's history in a database of the user's choosing, so that a new stack has something to show."""

from collections.abc import Callable

from deployments.demo import run_past_months
from portfolio.errors import Advice, InputError, Remedy
from portfolio.service.analysis.studies import Study
from portfolio.service.database import migrate
from portfolio.service.reading.decisions import decision_history
from portfolio.service.reading.status import portfolio_statuses
from portfolio.service.running.daily import run_daily
from portfolio.service.running.outcomes import RunReport
from portfolio.service.workspace import Workspace

_QUICK_ESTIMATORS = ["sample", "ledoit_wolf", "adaptive"]


def seed(workspace: Workspace, on_progress: Callable[[float], None]) -> list[RunReport]:
    """Run the last two years and a comparison. What is already stored is not repeated."""
    _require_only_simulated(workspace)
    reports = run_past_months(workspace, on_progress) or run_daily(workspace)
    for name in (report.portfolio for report in reports if report.exit_status == 0):
        study = Study(workspace, name)
        if not study.has_stored_ranking():
            first = decision_history(workspace.database, name, unpublished_too=True, weights=False)[0]
            study.store_ranking(study.compare({"estimators": _QUICK_ESTIMATORS}, first.as_of, workers=1))
    return reports


def _require_only_simulated(workspace: Workspace) -> None:
    if not workspace.config.prices.feed.source.simulated:
        raise InputError(
            f'{workspace.config_path} must have prices.source = "simulated": '
            "real decisions are never backdated.",
            advice=Advice(Remedy.BACKTEST),
        )
    database = workspace.database
    for real in (status.portfolio for status in portfolio_statuses(database) if not status.simulated):
        raise InputError(
            f"The real portfolio '{real}' is in {migrate(database).database}. Seed an empty one."
        )
