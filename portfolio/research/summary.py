"""The headline measures of a track record, each computed when it is first read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from portfolio.research import measures, tails
from portfolio.research.reliability import mean_of_known
from portfolio.units import Vector

Formulas = dict[str, Callable[[], float]]
# json accepts no mapping but a dict, and mypy rejects a class that derives from both.
if TYPE_CHECKING:
    _JsonObject = object
else:
    _JsonObject = dict


class Decided(Protocol):
    """A decision, in memory or in the database."""

    @property
    def forecast_risk(self) -> float | None: ...
    @property
    def turnover(self) -> float: ...
    @property
    def first_purchase(self) -> bool: ...


class Summary(Mapping[str, float], _JsonObject):
    """A read-only mapping that computes each value once."""

    def __init__(self, formulas: Formulas) -> None:
        self._formulas = formulas
        self._known: dict[str, float] = {}
        # json writes "{}" for a dict whose own storage is empty, without asking for its items.
        first = next(iter(formulas))
        _JsonObject.__init__(self, {first: self[first]})  # type: ignore[call-arg]

    def __getitem__(self, name: str) -> float:
        if name not in self._known:
            self._known[name] = self._formulas[name]()
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._formulas)

    def __len__(self) -> int:
        return len(self._formulas)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def performance(
    returns: Vector,
    market: Callable[[], Vector],
    risk_free_rate: float,
    year_days: int,
    benchmark: Vector | None = None,
) -> Formulas:
    """The measures that need only daily returns and the market's on the same days.

    A `benchmark` takes the market's place, except for beta. Days on which it is NaN do not count against it.
    """

    def relative(measure: Callable[[Vector, Vector, int], float]) -> Callable[[], float]:
        if benchmark is None:
            return lambda: measure(returns, market(), year_days)
        known = ~np.isnan(benchmark)
        return lambda: measure(returns[known], benchmark[known], year_days)

    return {
        "realized_risk": lambda: measures.realized_risk(returns, year_days),
        "total_return": lambda: float(np.prod(1 + returns)) - 1 if len(returns) else np.nan,
        "annual_return": lambda: measures.annual_return(returns, year_days),
        "cumulative_log_return": lambda: measures.cumulative_log_return(returns),
        "sharpe_ratio": lambda: measures.sharpe_ratio(returns, risk_free_rate, year_days),
        "sortino_ratio": lambda: measures.sortino_ratio(returns, risk_free_rate, year_days),
        "semideviation": lambda: measures.semideviation(returns, year_days),
        "max_drawdown": lambda: tails.max_drawdown(returns),
        "value_at_risk": lambda: tails.value_at_risk(returns),
        "expected_shortfall": lambda: tails.expected_shortfall(returns),
        "skewness": lambda: tails.skewness(returns),
        "excess_kurtosis": lambda: tails.excess_kurtosis(returns),
        "beta": lambda: measures.beta(returns, market()),
        "active_return": relative(measures.active_return),
        "tracking_error": relative(measures.tracking_error),
        "information_ratio": relative(measures.information_ratio),
    }


def against_benchmark(decisions: Sequence[Any]) -> Formulas:
    """The means over the decisions that were measured against one."""

    def mean(name: str) -> float:
        return mean_of_known(np.array([getattr(each, name) for each in decisions], float))

    return {name: partial(mean, name) for name in ("forecast_tracking_error", "active_share")}


def trading(decisions: Sequence[Decided], daily_costs: Vector, year_days: int) -> Formulas:
    """The measures of the decisions behind a track record. A first purchase is no turnover."""
    turnovers = [decision.turnover for decision in decisions if not decision.first_purchase]
    years = len(daily_costs) / year_days or np.nan
    return {
        "forecast_risk": lambda: mean_of_known(np.array([each.forecast_risk for each in decisions], float)),
        "turnover": lambda: float(np.mean(turnovers)) if turnovers else 0.0,
        "annual_turnover": lambda: sum(turnovers) / years,
        "annual_cost": lambda: float(daily_costs.sum()) / years,
        "decisions": lambda: len(decisions),
    }
