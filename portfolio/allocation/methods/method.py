"""What every objective offers: forecasts, holdings and limits go in, and weights come out."""

from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from portfolio.allocation.constraints import Constraint
from portfolio.allocation.costs import Cost
from portfolio.allocation.feature import Feature, Need
from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Record
from portfolio.allocation.universe import Universe
from portfolio.errors import RebalancerError, SolverError
from portfolio.units import Vector

Loss = Callable[[Vector], float]


class Task(NamedTuple):
    """One solve. `warm`, an earlier solution, may only save time."""

    universe: Universe
    limits: Limits
    cost: Cost
    warm: Vector | None
    record: Record

    @property
    def trading_term(self) -> float:
        """What the daily objective pays for each unit traded. The first purchase from cash is exempt."""
        return 0.0 if self.universe.first_purchase else self.cost.trading_term(self.universe.year_days)


class Method(Feature):
    """A subclass says in `needs` what the universe must hold for it.

    is_given: the user names the weights. They need no history, and may be all cash.
    only_risky_assets: it measures return against cash, so what is as good as cash takes no part.
    takes_singular: it never looks for the least risk, so a singular covariance does not mislead it.
    weighs_costs: whether it does by default; None if only those that go beyond plain rates.
    exclusive_keys: keys that are refused with the methods that do not list them, each with any alternative.
    """

    is_given: ClassVar[bool] = False
    only_risky_assets: ClassVar[bool] = False
    takes_singular: ClassVar[bool] = False
    weighs_costs: ClassVar[bool | None] = False
    exclusive_keys: ClassVar[Mapping[str, str]] = {}

    def weights(self, task: Task) -> Vector:
        raise NotImplementedError

    def meets_count(self, limits: Limits) -> bool:
        """Whether `weights` keeps to `max_holdings` by its own means, beside the convex ones of `limits`."""
        return False

    def adapted(self, constraint: Constraint) -> Constraint:
        """The limit as it applies to this method."""
        return constraint

    def sizeable_weights(self, task: Task, least: float) -> Vector:
        """`weights`, without positions under `least` where its own rule says who takes their place."""
        return self.weights(task)

    def shortfalls(self, universe: Universe, weights: Vector) -> list[str]:
        """Notes on how far limits have taken the final `weights` from what was asked for."""
        return []

    def loss(self, task: Task) -> Loss | None:
        """What `weights` minimises. Without one, either-or limits move the weights as little as they can."""
        return None

    @property
    def invests_unforced(self) -> bool:
        """Whether it holds something even where the limits would let it hold nothing."""
        return False

    @property
    def fits_the_past(self) -> bool:
        """Whether the window chose the weights, so that it flatters their risk."""
        return Need.COVARIANCE in self.needs

    def rejection(self, breaches: str) -> RebalancerError:
        return SolverError(f"The solved weights fail the check and were discarded: {breaches}.")
