"""The market's structure: the graphs behind the estimators `network` and `signature`, measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from portfolio.covariance import Estimator, asset_graph
from portfolio.decision.display import Displayable
from portfolio.decision.selection import select
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.research.export import Exportable
from portfolio.research.graph_measures import measure_graph
from portfolio.settings.strategy import Strategy

# The graphs are often complete, and the clustering takes time in the cube of their size.
MAX_NODES = 5000


@dataclass(frozen=True, eq=False, repr=False)
class MarketNetwork(Exportable, Displayable):
    """The market's graphs on one day.

    summary: One row for each similarity.
    nodes: One row for each similarity and ticker.
    """

    as_of: date
    window: int
    summary: pd.DataFrame
    nodes: pd.DataFrame

    def facts(self) -> dict[str, Any]:
        return {"as_of": self.as_of, "window": self.window}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"summary": self.summary, "nodes": self.nodes}

    def __repr__(self) -> str:
        return f"The {self.window} days to {self.as_of}\n{self.summary.T}"


def market_network(
    market: MarketData,
    strategy: Strategy,
    day: int,
    theta: float | None = None,
    level: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> MarketNetwork:
    """The graphs of the tickers that a decision on row `day` could buy, over its window.

    An option left out is that of the strategy's estimator, if it has one, or else the default.
    """
    history, window = market.history, strategy.window_on(day)
    given = {"theta": theta, "level": level}
    estimators = {
        "correlation": _estimator("network", strategy, given),
        "signature": _estimator("signature", strategy, given),
    }
    columns = np.flatnonzero(select(market, day, strategy, np.zeros(len(history.tickers))).free)
    if not 2 <= len(columns) <= MAX_NODES:
        raise InputError(
            f"A network takes 2 to {MAX_NODES:,} eligible tickers, and there are {len(columns):,}. "
            "Change `tickers`, or set most_liquid."
        )
    tickers = [history.tickers[column] for column in columns]
    returns = history.window(day, window).take(columns, axis=1)
    summaries, nodes = {}, {}
    for similarity, estimator in estimators.items():
        adjacency = asset_graph(returns, estimator)
        summaries[similarity], nodes[similarity] = measure_graph(adjacency, tickers, market.references.groups)
        if on_progress is not None:
            on_progress(len(nodes) / len(estimators))
    return MarketNetwork(
        history.days[day].date(),
        window,
        pd.DataFrame.from_dict(summaries, orient="index").rename_axis("similarity"),
        pd.concat(nodes, names=["similarity"]).reset_index(),
    )


def _estimator(name: str, strategy: Strategy, given: Mapping[str, float | None]) -> Estimator:
    chosen = strategy.estimator.options | {key: value for key, value in given.items() if value is not None}
    defaults = Estimator.parse(name).options
    return Estimator.parse({"name": name} | {key: chosen.get(key, value) for key, value in defaults.items()})
