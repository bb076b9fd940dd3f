"""What a flow's run is called, and the state that it ends in."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import ParamSpec

import httpx
from prefect import get_client
from prefect.runtime import flow_run
from prefect.states import Completed, Failed, State

from portfolio.errors import RebalancerError
from portfolio.memory import explaining_memory
from portfolio.service.running.outcomes import SUCCESSES, Outcome, RunReport
from portfolio.wording import first_few

Parameters = ParamSpec("Parameters")

# Nobody need act on these.
ROUTINE = (Outcome.PUBLISHED, Outcome.UNCHANGED)
_MOST_NAMES = 3
_MOST_MESSAGES = 20


class UnfinishedRunError(RebalancerError):
    """Prefect wants an exception in a failed state. This one carries every portfolio's report."""

    def __init__(self, summary: str, reports: Sequence[RunReport] = ()) -> None:
        super().__init__(summary)
        self.reports = list(reports)


def subject() -> str:
    """A run's name until it has an outcome."""
    given = flow_run.parameters
    return given.get("portfolio") or given.get("calendar") or "portfolios"


def failing_plainly(function: Callable[Parameters, State]) -> Callable[Parameters, State]:
    """An error that is no bug becomes the message of a failed state."""

    @wraps(function)
    def run(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> State:
        try:
            with explaining_memory():
                return function(*arguments, **keywords)
        except RebalancerError as error:
            _rename(f"{subject()}: failed")
            return Failed(message=str(error), data=error)

    return run


def completed(outcome: str, message: str, *, routine: bool, result: object = None) -> State:
    """For a flow that makes no reports."""
    _rename(f"{subject()}: {outcome}")
    return Completed(name=_state_name(outcome, routine), message=message, data=result)


def final_state(reports: list[RunReport]) -> State:
    """A failure keeps Prefect's own name for it, because users' automations listen for that."""
    worst_first = sorted(reports, key=lambda each: (each.outcome in SUCCESSES, each.outcome in ROUTINE))
    _rename(_summary(worst_first))
    lines = list(map(report_line, worst_first[:_MOST_MESSAGES]))
    if len(reports) > _MOST_MESSAGES:
        lines.append(f"The log has the other {len(reports) - _MOST_MESSAGES}.")
    message, worst = "\n".join(lines), worst_first[0].outcome
    if worst in SUCCESSES:
        return Completed(name=_state_name(worst, worst in ROUTINE), message=message, data=reports)
    return Failed(message=message, data=UnfinishedRunError(message, reports))


def report_line(report: RunReport) -> str:
    return f"{report.portfolio}: {report.outcome}. {report.message}"


def _summary(reports: Sequence[RunReport]) -> str:
    names: dict[Outcome, list[str]] = {}
    for report in reports:
        names.setdefault(report.outcome, []).append(report.portfolio)
    return "; ".join(f"{first_few(each, _MOST_NAMES)}: {outcome}" for outcome, each in names.items())


def _state_name(outcome: str, routine: bool) -> str:
    return "Completed" if routine else outcome.title().replace(" ", "")


def _rename(name: str) -> None:
    # The work is already stored, so failing to name it must not fail the run.
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        client.set_flow_run_name(flow_run.id, name)
