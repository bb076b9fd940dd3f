"""How far weights may drift from their targets, and the trade that brings them just back inside."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from portfolio.allocation.allocator import limits_of
from portfolio.allocation.check import check_weights
from portfolio.allocation.limits import Band, Box
from portfolio.allocation.nearest import nearest_in_proportion
from portfolio.allocation.policy import Policy
from portfolio.allocation.result import LIMITS_DEFERRED, Allocation, Record
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import SolverError
from portfolio.market.data import MarketData
from portfolio.market.directory import names_of
from portfolio.units import Indices, Mask, Matrix, Vector
from portfolio.validation import Settings
from portfolio.wording import first_few

# A weight that was traded to the edge of its band is inside it.
_ROUNDING = 1e-8
# A smaller target is a solver's zero, and has no relative band.
_LEAST_TARGET = 1e-6
_ALL_THE_WAY = "The limits do not allow a stop at the edge of the bands, so it trades to the targets."


class Width(Settings):
    absolute: float | None = Field(
        None,
        gt=0,
        lt=1.0,
        description="The band on each side, as a fraction of the portfolio. With 0.05, a target of 60% may "
        "drift from 55% to 65%.",
    )
    relative: float | None = Field(
        None,
        gt=0,
        le=2.0,
        description="The band on each side, as a fraction of the target. With 0.25, a target of 10% may "
        "drift from 7.5% to 12.5%. Given both, the narrower counts.",
    )

    @model_validator(mode="after")
    def _sets_something(self) -> Self:
        if not any(getattr(self, key) for key in type(self).model_fields.keys() - {"trade_to"}):
            raise ValueError("give absolute or relative, such as { absolute = 0.05 }")
        return self

    @property
    def pair(self) -> tuple[float, float]:
        return self.absolute or math.inf, self.relative or math.inf


class Bands(Width):
    """Its own width is that of every ticker that `tickers` does not name."""

    tickers: dict[str, Width] = Field(
        default_factory=dict,
        description="Bands that replace `absolute` and `relative` for single tickers, as `{ GLD = { "
        "absolute = 0.02 } }`.",
    )
    groups: dict[str, Width] = Field(
        default_factory=dict,
        description="Bands on the total of a group, as `{ Bonds = { absolute = 0.05 } }`. They need the "
        "portfolio's `groups`.",
    )
    trade_to: Literal["targets", "edge"] = Field(
        "targets",
        description="How far a breach is traded back: all the way to the `targets`, or only to the `edge`, "
        "where every weight is just inside its band.",
    )

    @model_validator(mode="before")
    @classmethod
    def _one_number_each(cls, values: Any) -> Any:
        for key in ("absolute", "relative") if isinstance(values, Mapping) else ():
            if isinstance(values.get(key), Mapping):
                raise ValueError(f"give one ticker a band as tickers = {{ SPY = {{ {key} = 0.05 }} }}")
        return values


class Corridor:
    """The bands over a market's columns. Its entries are the columns, then the groups with a band."""

    def __init__(self, bands: Bands, market: MarketData) -> None:
        tickers, directory = market.history.tickers, market.directory
        with names_of("bands.tickers"):
            own = {
                directory.ticker_or_group(f"ticker:{name}").label: each
                for name, each in bands.tickers.items()
            }
        with names_of("bands.groups"):
            groups = directory.by_group(bands.groups)
        self._members = np.array([group.among(tickers) for group in groups], float).reshape(-1, len(tickers))
        self._names = [*tickers, *(name for name, _ in groups.values())]
        widths = [*(own.get(ticker, bands) for ticker in tickers), *(width for _, width in groups.values())]
        self._absolute, self._relative = np.array([width.pair for width in widths]).T

    def breached(self, weights: Vector | Matrix, centre: Vector) -> Mask:
        """By entry, for one day's weights or for a row of them a day."""
        middle = self._entries(centre)
        return np.abs(self._entries(weights) - middle) > self._widths(middle) + _ROUNDING

    def in_words(self, weights: Vector, centre: Vector) -> str:
        now, middle = self._entries(weights), self._entries(centre)
        widths = self._widths(middle)
        breaches = [
            f"{self._names[at]} is at {now[at]:.2%}, outside {middle[at]:.2%} ± {widths[at]:.2%}"
            for at in np.flatnonzero(self.breached(weights, centre))
        ]
        return first_few(breaches, 4)

    def to_the_edge(
        self, policy: Policy, universe: Universe, columns: Indices, full: Allocation
    ) -> Allocation:
        """Only as far from the held weights towards `full` as the bands and the limits demand."""
        if LIMITS_DEFERRED in full.fallbacks:
            # `full` is itself only a step towards the limits, and a shorter one would put them off.
            return full.noting(_ALL_THE_WAY)
        policy, held, ideal = policy.on(universe), universe.held, full.weights
        centre = np.zeros(self._members.shape[1])
        centre[columns] = ideal
        middle = self._entries(centre)
        lows, highs = middle - self._widths(middle), middle + self._widths(middle)
        on_the_way = np.minimum(held, ideal), np.maximum(held, ideal)
        box = Box(
            "bands", np.maximum(lows[columns], on_the_way[0]), np.minimum(highs[columns], on_the_way[1])
        )
        groups = zip(self._members[:, columns], lows[len(centre) :], highs[len(centre) :], strict=True)
        limits, total = limits_of(policy, universe), float(ideal.sum())
        net = limits.net
        # Cash has no band, so it may stay as it has drifted, if the limits let it.
        drifted = min(max(float(held.sum()), net.low), net.high) if full.limits.invested == 1 else total
        net = net._replace(low=min(total, drifted), high=max(total, drifted))
        bands = (net, *limits.bands[1:], *(Band("bands", *group) for group in groups))
        within = replace(limits, boxes=(*limits.boxes, box), bands=bands, max_holdings=None)
        try:
            weights = nearest_in_proportion(within, held, on_the_way[1] - on_the_way[0], Record())
            measures = check_weights(
                policy, universe, weights, invested=full.limits.invested, fallbacks=full.fallbacks
            )
        except (NoFeasibleWeightsError, SolverError):
            return full.noting(_ALL_THE_WAY)
        return replace(full, weights=weights, measures=measures).noting(
            "It trades only to the edge of the bands."
        )

    def _entries(self, weights: Vector | Matrix) -> Vector | Matrix:
        return (
            np.concatenate([weights, weights @ self._members.T], axis=-1) if len(self._members) else weights
        )

    def _widths(self, middle: Vector) -> Vector:
        sizes = np.abs(middle)
        return np.minimum(self._absolute, self._relative * np.where(sizes > _LEAST_TARGET, sizes, np.inf))
