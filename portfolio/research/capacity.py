"""How much money a strategy can run: one backtest for each size of the fund."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from portfolio.decision.display import Displayable
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.research.backtest import Backtest, backtest_rows
from portfolio.research.events import setbacks
from portfolio.research.export import Exportable
from portfolio.research.measures import annual_return
from portfolio.research.walk import Walk, walk_together
from portfolio.settings.strategy import Strategy

_MULTIPLES = (0.1, 0.3, 1, 3, 10)


@dataclass(frozen=True, eq=False, repr=False)
class Capacity(Exportable, Displayable):
    """A backtest at each size of the fund.

    table: One row for each size, with its net return, costs and risk.
    backtests: The whole result behind each row, by size.
    """

    table: pd.DataFrame
    backtests: dict[float, Backtest]
    warnings: list[str]

    def facts(self) -> dict[str, Any]:
        days = next(iter(self.backtests.values())).returns.index
        return {"start": days[0], "end": days[-1], "warnings": self.warnings}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"capacity": self.table}

    def __repr__(self) -> str:
        return self.table.rename(index="{:,.0f}".format).to_string(float_format="{:.4f}".format)


def checked_capitals(capitals: object) -> list[float]:
    sizes: list[Any] = (
        list(capitals) if isinstance(capitals, Iterable) and not isinstance(capitals, str) else [capitals]
    )
    if not all(isinstance(size, Real) for size in sizes):
        raise InputError(
            f"capitals: give amounts of money, such as [50e6, 200e6, 1e9], not {capitals!r:.60}."
        )
    return sorted(set(map(float, sizes)))


def run_capacity(
    market: MarketData,
    strategy: Strategy,
    capitals: list[float],
    span: tuple[pd.Timestamp | None, pd.Timestamp | None],
    on_progress: Callable[[float], None] | None = None,
) -> Capacity:
    """Without `capitals`, from a tenth of the portfolio's own to ten times it."""
    own = strategy.policy.cost.capital
    if own is None:
        raise InputError(
            "A capacity table needs costs that depend on the fund's size. Set capital and impact."
        )
    sizes = capitals or [own * multiple for multiple in _MULTIPLES]
    rows = backtest_rows(market, strategy, *span)
    walks = [Walk(market, strategy.varied(capital=size), *rows) for size in sizes]
    walk_together(walks, on_progress)
    results, warnings = {}, []
    for size, walk in zip(sizes, walks, strict=True):
        if walk.failure is not None and any(other.failure is None for other in walks):
            warnings.append(f"At {size:,.0f}, it could not be run: {walk.failure}")
            continue
        results[size] = Backtest(walk)
        warnings += [f"At {size:,.0f}, {each[0].lower()}{each[1:]}" for each in setbacks(walk)]
    table = pd.DataFrame(list(map(_row, results.values())), pd.Index(list(results), name="capital"))
    return Capacity(table, results, warnings)


def _row(result: Backtest) -> dict[str, float]:
    summary, daily = result.summary, result.daily
    shares = [decision.expected_costs.largest_volume_share for decision in result.decisions]
    return {
        "net_return": summary["annual_return"],
        "gross_return": annual_return(
            (daily["return"] + daily["cost"]).to_numpy(), result.walk.market.year_days
        ),
        **{
            name: summary[name]
            for name in ("annual_cost", "realized_risk", "sharpe_ratio", "annual_turnover")
        },
        "gross_exposure": float(daily["gross_exposure"].mean()),
        "largest_volume_share": float(np.max(np.array(shares, float))),
    }
