"""The efficient frontier of one day, and where the portfolio lies beside it."""

import math
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from portfolio.accounting.ledger import turnover
from portfolio.allocation import Allocation, AllocationSettings, Universe
from portfolio.allocation.frontier import FrontierPoints, trace_frontier
from portfolio.allocation.methods.downside import Downside, MinCdar, MinCvar
from portfolio.decision import Decision, Fitter, decide
from portfolio.decision.display import Displayable
from portfolio.decision.doubts import Reviewer
from portfolio.decision.threads import threads_for
from portfolio.errors import InfeasibleError, InputError, RebalancerError
from portfolio.market.data import MarketData
from portfolio.research.export import Exportable
from portfolio.settings.strategy import Strategy
from portfolio.settings.variants import with_keys
from portfolio.units import Vector, annual_risk
from portfolio.validation import is_whole_number
from portfolio.wording import first_few

DEFAULT_POINTS = 20
_MOST_POINTS = 1000
# What must be among a portfolio's candidates for `expected_returns` to act, as it does on a frontier.
FRONTIER_OBJECTIVES = ["mean_variance"]


@dataclass(frozen=True, eq=False, repr=False)
class Frontier(Exportable, Displayable):
    """The least risk for each expected return, within a portfolio's limits.

    table: one row a point, from the least risk to the highest return. `risk` is in `risk_measure`.
    weights: by point and ticker.
    present: as `table`, for the "target" that the settings choose and, if given, the weights "held".
    assets: each ticker's own risk and expected return.
    """

    as_of: date
    risk_measure: str
    table: pd.DataFrame
    weights: pd.DataFrame
    present: pd.DataFrame
    assets: pd.DataFrame
    notes: list[str]
    warnings: list[str]
    strategy: Strategy

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("as_of", "risk_measure", "warnings", "notes")}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "frontier": self.table,
            "weights": self.weights,
            "present": self.present,
            "assets": self.assets,
        }

    def __repr__(self) -> str:
        shown = pd.concat([self.table, self.present]).to_string(float_format="{:.4f}".format)
        return "\n".join([f"Frontier on {self.as_of}. Risk is {self.risk_measure}.", shown, *self.notes])


def efficient_frontier(
    market: MarketData, day: int, strategy: Strategy, current: Vector, points: int = DEFAULT_POINTS
) -> Frontier:
    if not is_whole_number(points, 2, _MOST_POINTS):
        raise InputError(f"points: give a whole number from 2 to {_MOST_POINTS:,}, not {points!r:.60}.")
    with threads_for(len(current)):
        deciding = partial(decide, market, day, current=current, fitter=Fitter(market))
        present = {"held": current} if current.any() else {}
        notes, warnings = [], []
        try:
            target = deciding(strategy=strategy)
            present = {"target": target.targets, **present}
            doubts = Reviewer(market, day - strategy.holding_days).review(target)
            warnings = [doubt.detail for doubt in doubts]
        except RebalancerError as error:
            notes.append(f"The portfolio's own objective has no target to mark: {error}")
        tracer = _Tracer(int(points), list(present.values()))
        last = deciding(strategy=_trading_risk_for_return(strategy), allocator=tracer)
        return _frontier(tracer.curve, last, strategy, present, notes, warnings)


def _trading_risk_for_return(strategy: Strategy) -> Strategy:
    """A variant that needs expected returns, so that its decision works out all that the frontier uses."""
    keeps_its_risk = isinstance(strategy.policy.method, Downside)
    changes: dict[str, Any] = (
        {"risk_aversion": 1.0} if keeps_its_risk else {"objective": FRONTIER_OBJECTIVES[0]}
    )
    return with_keys(strategy, {**changes, "weigh_costs": False})


class _Tracer:
    """Stands in for `allocate`, so that the frontier has a decision's own universe, forecasts and limits."""

    curve: FrontierPoints

    def __init__(self, count: int, present: list[Vector]) -> None:
        self._count, self._present = count, present

    def __call__(self, settings: AllocationSettings, universe: Universe, _: Vector | None) -> Allocation:
        assert universe.view is not None
        returns = (float(universe.excess_returns @ each[universe.view.columns]) for each in self._present)
        self.curve = trace_frontier(settings.policy, universe, self._count, max(returns, default=-math.inf))
        if not self.curve.points[-1].weights.any():
            raise InfeasibleError("No portfolio within the limits is expected to earn more than cash does.")
        return self.curve.points[-1]


def _frontier(
    curve: FrontierPoints,
    last: Decision,
    strategy: Strategy,
    present: dict[str, Vector],
    notes: list[str],
    warnings: list[str],
) -> Frontier:
    universe, columns, method = curve.universe, last.columns, strategy.policy.method
    year_days, tickers = universe.year_days, pd.Index(last.market.history.tickers, name="ticker")
    assert last.expected is not None
    cash = year_days * float((last.expected.daily - universe.excess_returns)[0])

    def risk(weights: Vector) -> float:
        if isinstance(method, MinCvar):
            return method.risk(universe, weights)
        if isinstance(method, Downside):
            return annual_risk(method.risk(universe, weights), year_days)
        return annual_risk(universe.risk_model.variance(weights), year_days)

    def row(whole: Vector) -> dict[str, float]:
        weights = whole[columns]
        excess = year_days * float(universe.excess_returns @ weights)
        forecast = universe.risk(weights) if weights.any() else 0.0
        return {
            "risk": risk(weights),
            "expected_return": cash + excess,
            "forecast_risk": forecast,
            "turnover": turnover(last.current, whole) if last.current.any() else math.nan,
            "positions": int(np.count_nonzero(whole)),
            "gross_exposure": float(np.abs(whole).sum()),
        }

    # Locked positions outside the risk model are in every point.
    whole = np.tile(last.targets, (len(curve.points), 1))
    whole[:, columns] = [point.weights for point in curve.points]
    listed = last.listed_mask
    for name, weights in {"frontier": last.targets, **present}.items():
        if outside := np.setdiff1d(np.flatnonzero(weights), columns).tolist():
            what = "frontier" if name == "frontier" else f"{name} portfolio"
            notes.append(f"The {what}'s figures leave out {first_few(tickers[outside])}: not eligible.")
    if isinstance(method, Downside):
        own_risks = [risk(np.eye(1, len(columns), place)[0]) for place in range(len(columns))]
    else:
        own_risks = np.sqrt(year_days * universe.risk_model.diagonal()).tolist()
    points = pd.RangeIndex(1, len(whole) + 1, name="point")
    table = pd.DataFrame(map(row, whole), points)
    return Frontier(
        as_of=last.as_of,
        risk_measure=_risk_measure(strategy),
        table=table,
        weights=pd.DataFrame(whole[:, listed], points, tickers[listed]),
        present=pd.DataFrame(map(row, present.values()), pd.Index(present, name="portfolio"), table.columns),
        assets=pd.DataFrame(
            {"risk": own_risks, "expected_return": year_days * last.expected.daily}, tickers[columns]
        ),
        notes=list(dict.fromkeys([*curve.notes, *notes])),
        warnings=warnings,
        strategy=strategy,
    )


def _risk_measure(strategy: Strategy) -> str:
    method = strategy.policy.method
    if isinstance(method, MinCvar):
        return f"{'CDaR' if isinstance(method, MinCdar) else 'daily CVaR'} at {100 * method.confidence:g}%"
    return "yearly semideviation" if isinstance(method, Downside) else "yearly volatility"
