"""From a strategy and the lists to compare, to batches of work on the same rows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.research.backtest import backtest_rows
from portfolio.research.comparison.candidates import Candidate, candidates_of
from portfolio.research.criteria import CRITERIA, RISK, Criterion
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector


@dataclass(frozen=True)
class Batch:
    """Candidates that share their matrices, from row `first` to `last`."""

    candidates: tuple[Candidate, ...]
    first: int
    last: int


@dataclass(frozen=True)
class Plan:
    """`strategy` is the present setting, and gives every key that the candidates do not vary."""

    market: MarketData
    strategy: Strategy
    batches: tuple[Batch, ...]
    criterion: Criterion
    varies_objectives: bool


@dataclass(frozen=True)
class Outcome:
    """A candidate's daily net returns and measures, or else its `failure`.

    baselines: the daily returns of "cash" and of the "market", which is the benchmark if there is one.
    """

    candidate: Candidate
    returns: pd.Series | None = None
    summary: Mapping[str, float] = field(default_factory=dict)
    baselines: Mapping[str, Vector | float] = field(default_factory=dict)
    failure: str | None = None


def plan_comparison(
    market: MarketData,
    strategy: Strategy,
    settings: CompareSettings,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
) -> Plan:
    """Without `start`, every candidate begins when the longest window is full."""
    candidates = candidates_of(market, strategy, settings)
    rows = [
        backtest_rows(each.seeing(market), each.strategy, start, end) for each in candidates if each.strategy
    ]
    if not rows:
        raise InputError(f"There is nothing to compare: {candidates[0].refusal}")
    first, last = max(rows)
    groups = defaultdict(list)
    for each in candidates:
        groups[each.matrices].append(each)
    batches = tuple(Batch(tuple(group), first, last) for group in groups.values())
    return Plan(market, strategy, batches, CRITERIA[settings.measure or RISK.name], bool(settings.objectives))
