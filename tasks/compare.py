"""A comparison's steps as tasks."""

from collections.abc import Callable
from datetime import date
from typing import Any

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from portfolio.market.data import MarketData
from portfolio.reports.labels import MEASURES, measure_text
from portfolio.research.comparison import Batch, Outcome, Plan, Ranking, run_batch, run_comparison
from portfolio.service.analysis.studies import Study
from tasks.artifacts import artifact_key, as_text, markdown_table
from tasks.steps import step

computation = task(cache_policy=NO_CACHE, persist_result=False)


@step("plan candidates")
def plan_candidates(study: Study, lists: dict[str, Any], start: date | None, end: date | None) -> Plan:
    return study.plan_comparison(lists, start, end)


@computation
def backtest_here(plan: Plan, workers: int | None, on_progress: Callable[[float], None]) -> Ranking:
    return run_comparison(plan, workers, on_progress)


@computation
def backtest_batch(market: MarketData, batch: Batch) -> list[Outcome]:
    return run_batch(market, batch)


@step("store ranking")
def store_ranking(study: Study, ranking: Ranking) -> None:
    study.store_ranking(ranking)


@computation
def show_ranking(study: Study, ranking: Ranking) -> None:
    measures = list(dict.fromkeys([ranking.measure, "realized_risk", "annual_return", "turnover"]))
    rows = [
        [name, *(measure_text(key, row[key]) for key in measures)]
        for name, row in zip(ranking.returns.columns, ranking.table.to_dict("records"), strict=True)
    ]
    sections = [
        "**Simulated prices.**" if study.simulated else "",
        *map(
            as_text, [*ranking.failure_lines, *ranking.warnings, *ranking.notes, *ranking.verdicts.values()]
        ),
        markdown_table(["Candidate", *(MEASURES[key][0] for key in measures)], rows),
    ]
    for advice in ranking.recommendations.values():
        # Indented lines are code, which Markdown shows as it is written.
        sections += [as_text(advice.text), "\n".join(f"    {line}" for line in advice.lines)]
    key = artifact_key("ranking", study.name, study.workspace.config.portfolios)
    create_markdown_artifact("\n\n".join(filter(None, sections)), key=key)
