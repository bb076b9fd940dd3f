"""A portfolio's keys, compiled once into the objects that choose its weights."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import is_
from typing import TypeVar

from portfolio.allocation.constraints import Constraint
from portfolio.allocation.constraints.exposures import GrossExposure, NetExposure
from portfolio.allocation.constraints.liquidity import MaxTradeShare
from portfolio.allocation.constraints.positions import MaxHoldings, TickerBounds
from portfolio.allocation.constraints.risk_target import RiskTarget
from portfolio.allocation.constraints.trading import Locks
from portfolio.allocation.costs import Cost
from portfolio.allocation.feature import Need
from portfolio.allocation.methods import Method
from portfolio.allocation.returns import ExpectedReturns
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory, Grouping

Kind = TypeVar("Kind", bound=Constraint)


@dataclass(frozen=True, eq=False)
class Policy:
    """`constraints` are those in force; net and gross exposure always are."""

    objective: str
    method: Method
    expected_returns: ExpectedReturns
    constraints: tuple[Constraint, ...]
    cost: Cost

    @cached_property
    def needs(self) -> frozenset[Need]:
        """This imports a method of the user's own, to ask it."""
        needs = self.method.needs.union(*(constraint.needs for constraint in self.constraints))
        return needs | self.expected_returns.needs if Need.EXPECTED_RETURNS in needs else needs

    @cached_property
    def takes_singular(self) -> bool:
        """Whether a singular covariance will do."""
        return self.method.takes_singular and all(
            Need.COVARIANCE not in constraint.needs for constraint in self.constraints
        )

    @cached_property
    def is_modelled(self) -> bool:
        """Whether the risk forecast rests on the estimator.

        Weights that fit the window's own days gain nothing from one that only a limit needs.
        """
        return Need.COVARIANCE in (self.method.needs if self.method.fits_the_past else self.needs)

    @cached_property
    def tracks(self) -> bool:
        return any(feature.tracks for feature in (self.method, *self.constraints))

    @cached_property
    def net_range(self) -> tuple[float, float]:
        return next(self._all(NetExposure)).ends

    @cached_property
    def gross_cap(self) -> float:
        return next(self._all(GrossExposure)).cap

    @cached_property
    def risk_target(self) -> float | None:
        return next((constraint.risk_target for constraint in self._all(RiskTarget)), None)

    @cached_property
    def trade_cap(self) -> MaxTradeShare | None:
        return next(self._all(MaxTradeShare), None)

    @property
    def can_weigh_costs(self) -> bool:
        method = self.method
        return method.weighs_costs is not False and (method.tracks or Need.EXPECTED_RETURNS in method.needs)

    def weighs_costs(self, tables: Collection[str]) -> bool:
        """`tables` are the keys that were given one. An objective with no default ignores flat rates."""
        default, chosen = self.method.weighs_costs, self.cost.weigh_costs
        if not self.can_weigh_costs or chosen is not None:
            return self.can_weigh_costs and bool(chosen)
        return bool(default or self.cost.impact or "cost_bps" in tables or "borrow_bps" in tables)

    @cached_property
    def do_not_trade(self) -> tuple[str, ...]:
        return next(self._all(Locks)).do_not_trade

    @cached_property
    def required_positions(self) -> tuple[str, ...]:
        """The tickers whose bounds leave out 0."""
        bounds = [pair for constraint in self._all(TickerBounds) for pair in constraint.bounds.items()]
        return tuple(ticker for ticker, (low, high) in bounds if not low <= 0 <= high)

    def limited_groupings(self, known: Directory) -> list[Grouping]:
        """Those in which a ticker must have a group."""
        limited = {group.grouping for each in self.constraints for group in each.limited_groups(known)}
        return [grouping for grouping in known.groupings if grouping.name in limited]

    @property
    def counts_positions(self) -> bool:
        return any(self._all(MaxHoldings))

    def on(self, universe: Universe) -> "Policy":
        """The policy with every constraint settled for one date."""
        settled = tuple(constraint.on(universe) for constraint in self.constraints)
        same = all(map(is_, settled, self.constraints))
        return self if same else replace(self, constraints=settled)

    def keys_needing(self, need: Need) -> Iterator[str]:
        if need in self.method.needs:
            yield f"objective {self.objective}"
        if need in self.expected_returns.needs:
            yield "This choice of expected_returns"
        for constraint in self.constraints:
            if need in constraint.needs:
                yield from (key for key in type(constraint).model_fields if key != "mandate")

    def refusals(self) -> Iterator[str]:
        if self.cost.impact and (refusal := self.cost.lacks_capital("impact")):
            yield refusal
        for feature in (self.method, *self.constraints):
            if refusal := feature.refusal(self):
                yield refusal

    def _all(self, kind: type[Kind]) -> Iterator[Kind]:
        return (constraint for constraint in self.constraints if isinstance(constraint, kind))
