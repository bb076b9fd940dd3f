"""Running a comparison's batches, on all local cores where that is worth their start-up."""

from collections.abc import Callable, Sequence
from pickle import PicklingError
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky.backend.reduction import dumps

from portfolio.errors import InputError, RebalancerError
from portfolio.market.data import MarketData
from portfolio.research.backtest import Backtest
from portfolio.research.comparison.candidates import Candidate
from portfolio.research.comparison.plan import Batch, Outcome, Plan
from portfolio.research.comparison.ranking import Ranking
from portfolio.research.walk import Walk, walk_together
from portfolio.user_code import UserCode
from portfolio.validation import is_whole_number

Progress = Callable[[float], None]
# In decisions times assets: about as much work as starting the worker processes.
_WORTH_PROCESSES = 100_000


def run_comparison(plan: Plan, workers: int | None = None, on_progress: Progress | None = None) -> Ranking:
    """Each worker process has one BLAS thread: batches side by side use the cores better than BLAS does."""
    market, batches = plan.market, plan.batches
    if workers is None:
        workers = cpu_count() if _work(market, batches) > _WORTH_PROCESSES and not _unsendable(plan) else 1
    if not is_whole_number(workers, 1):
        raise InputError(f"workers: give a whole number of at least 1, not {workers!r:.60}.")
    if workers > 1 and (code := _unsendable(plan)):
        raise InputError(f"{code} holds something that cannot be sent to another process. Pass workers=1.")
    outcomes: list[Outcome] = []
    with parallel_config(backend="loky", inner_max_num_threads=1):
        parallel = Parallel(n_jobs=min(int(workers), len(batches)), return_as="generator")
        for done, results in enumerate(parallel(delayed(run_batch)(market, each) for each in batches), 1):
            outcomes += results
            if on_progress is not None:
                on_progress(done / len(batches))
    return Ranking.of(plan, outcomes)


def run_batch(market: MarketData, batch: Batch) -> list[Outcome]:
    market = batch.candidates[0].seeing(market)
    walks = [
        None if candidate.strategy is None else Walk(market, candidate.strategy, batch.first, batch.last)
        for candidate in batch.candidates
    ]
    if runnable := [walk for walk in walks if walk is not None]:
        walk_together(runnable)
    return [_outcome(candidate, walk) for candidate, walk in zip(batch.candidates, walks, strict=True)]


def _outcome(candidate: Candidate, walk: Walk | None) -> Outcome:
    if walk is None:
        return Outcome(candidate, failure=candidate.refusal)
    try:
        backtest = Backtest(walk)
        if walk.ruined:
            return Outcome(
                candidate, failure=f"It lost all its value on {backtest.returns.index[-1]:%Y-%m-%d}."
            )
        baselines: dict[str, Any] = {
            "cash": backtest.risk_free_rate / walk.market.year_days,
            "market": backtest.daily.get("benchmark_return", backtest.daily["market_return"]).to_numpy(),
        }
        return Outcome(candidate, backtest.returns, dict(backtest.summary), baselines)
    except RebalancerError as error:
        return Outcome(candidate, failure=str(error))


def _unsendable(plan: Plan) -> UserCode | None:
    """Any user's code that cannot go to another process, as when it holds a connection or a lock."""
    strategies = (each.strategy for batch in plan.batches for each in batch.candidates if each.strategy)
    for code in {
        *filter(None, [plan.market.source_code]),
        *(code for each in strategies for code in each.user_code),
    }:
        try:
            dumps(code)
        except (PicklingError, TypeError):
            return code
    return None


def _work(market: MarketData, batches: Sequence[Batch]) -> float:
    decisions = sum(
        (batch.last - batch.first) / candidate.strategy.holding_days
        for batch in batches
        for candidate in batch.candidates
        if candidate.strategy is not None
    )
    return decisions * len(market.history.tickers)
