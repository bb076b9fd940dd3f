"""The comparison of candidates, on this machine's cores or on a Dask cluster."""

import os
from datetime import date
from typing import Any

from prefect import flow, get_run_logger
from prefect.states import State
from prefect.utilities.annotations import quote

from flows.caller import caller
from flows.configuration import open_workspace
from flows.ending import completed, failing_plainly, subject
from portfolio.research.comparison import Outcome, Plan, Ranking
from portfolio.service.analysis.studies import Study
from portfolio.service.running import dask
from tasks.compare import (
    backtest_batch,
    backtest_here,
    plan_candidates,
    show_ranking,
    store_ranking,
)


@flow(name="compare", flow_run_name=subject, persist_result=False)
@failing_plainly
def compare(
    portfolio: str,
    config: str | None = None,
    estimators: list[str | dict[str, Any]] | None = None,
    windows: list[int] | None = None,
    mandates: list[str] | None = None,
    start: date | None = None,
    end: date | None = None,
    workers: int | None = None,
    dask_address: str | None = None,
    objectives: list[str | dict[str, Any]] | None = None,
    measure: str | None = None,
) -> State:
    """Backtest objectives, estimators, windows and mandates side by side, and store their ranking.

    Args:
        portfolio: The portfolio whose tickers and other settings are used.
        config: The configuration file.
        estimators: In place of those in the portfolio's `compare` table. Only it may name your own code.
        windows: Likewise, in trading days.
        mandates: Likewise.
        start: The day of the first decision. Leave it empty to start when the longest window is full.
        end: The last day. Leave it empty for the last close.
        workers: Local processes. Leave it empty for every core.
        dask_address: A Dask scheduler, such as tcp://host:8786, to use in their place.
        objectives: In place of those in the `compare` table.
        measure: What ranks the candidates, such as sharpe_ratio. Leave it empty for the table's.
    """
    lists: dict[str, Any] = {"estimators": estimators, "windows": windows, "mandates": mandates}
    lists |= {"objectives": objectives, "measure": measure}
    study = Study.of(open_workspace(config), portfolio, code_folders=caller().code_folders)
    # quote() keeps Prefect from searching the configuration, or years of prices, for futures.
    plan = plan_candidates(quote(study), lists, start, end)
    if address := dask_address or os.environ.get("REBALANCER_DASK_ADDRESS"):
        ranking = Ranking.of(plan, _on_dask(plan, address))
    else:
        ranking = backtest_here(quote(plan), workers, _report_progress, return_state=False)
    store_ranking(quote(study), quote(ranking), return_state=False)
    show_ranking(quote(study), quote(ranking), return_state=True)
    failures = ranking.failure_lines
    for line in [*failures, *ranking.warnings]:
        get_run_logger().warning("%s", line)
    advice = map(str, ranking.recommendations.values())
    message = "\n".join([*failures, *ranking.warnings, *ranking.notes, *ranking.verdicts.values(), *advice])
    return completed("incomplete" if failures else "ranked", message, routine=not failures, result=ranking)


def _on_dask(plan: Plan, address: str) -> list[Outcome]:
    dask.require_scheduler(address)
    from prefect_dask import DaskTaskRunner

    outcomes: list[Outcome] = []
    with DaskTaskRunner(address=address, client_kwargs={"timeout": dask.WAIT_SECONDS}) as runner:
        dask.require_worker(runner.client, address)
        (market,) = runner.client.scatter([plan.market], hash=False)
        futures = [runner.submit(backtest_batch, {"market": market, "batch": each}) for each in plan.batches]
        for done, future in enumerate(futures, 1):
            outcomes += future.result()
            _report_progress(done / len(futures))
    return outcomes


def _report_progress(share: float) -> None:
    get_run_logger().info("%.0f%% of the candidates are done.", 100 * share)
    if listener := caller().on_progress:
        listener(share)
