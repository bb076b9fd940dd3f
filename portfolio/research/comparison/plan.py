"""From a strategy and the lists to compare, to batches of work on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from portfolio.covariance import ESTIMATORS, Estimator
from portfolio.decision import Evidence
from portfolio.errors import InputError
from portfolio.research.backtest import backtest_rows
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.strategy import Strategy


@dataclass(frozen=True)
class Candidate:
    """`strategy` is None where the settings do not go together, and `refusal` then says why."""

    estimator: str
    window: int
    mandate: str
    current: bool
    strategy: Strategy | None
    refusal: str | None = None


@dataclass(frozen=True)
class Batch:
    """Candidates that differ only in mandate and so share their matrices, from row `first` to `last`."""

    candidates: tuple[Candidate, ...]
    first: int
    last: int


@dataclass(frozen=True)
class Plan:
    """`strategy` gives every setting that the candidates do not vary."""

    evidence: Evidence
    strategy: Strategy
    batches: tuple[Batch, ...]


@dataclass(frozen=True)
class Outcome:
    """A candidate's daily net returns and measures, or else its `failure`."""

    candidate: Candidate
    returns: pd.Series | None = None
    summary: Mapping[str, float] = field(default_factory=dict)
    failure: str | None = None


def plan_comparison(
    evidence: Evidence,
    strategy: Strategy,
    settings: CompareSettings,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
) -> Plan:
    """Without `start`, every candidate begins when the longest window is full."""
    estimators = settings.estimators or (*map(Estimator.parse, ESTIMATORS), strategy.estimator)
    windows = dict.fromkeys(settings.windows) or (None,)
    mandates = dict.fromkeys(settings.mandates or (strategy.mandate,))
    groups = [
        tuple(_candidate(strategy, estimator, window, mandate) for mandate in mandates)
        for estimator, window in product(dict.fromkeys(estimators), windows)
    ]
    strategies = [candidate.strategy for group in groups for candidate in group if candidate.strategy]
    if not strategies:
        raise InputError(f"There is nothing to compare: {groups[0][0].refusal}")
    first, last = max(backtest_rows(evidence, each, start, end) for each in strategies)
    return Plan(evidence, strategy, tuple(Batch(group, first, last) for group in groups))


def _candidate(base: Strategy, estimator: Estimator, window: int | None, mandate: str) -> Candidate:
    # Only the keys that were set are carried over, so that each mandate brings its own defaults.
    values = {key: getattr(base, key) for key in base.model_fields_set if key in Strategy.model_fields}
    values |= {"estimator": estimator, "mandate": mandate} | ({} if window is None else {"window": window})
    window = window or base.window
    current = (estimator, window, mandate) == (base.estimator, base.window, base.mandate)
    try:
        return Candidate(str(estimator), window, mandate, current, Strategy.parse(values))
    except InputError as error:
        return Candidate(str(estimator), window, mandate, current, None, str(error))
