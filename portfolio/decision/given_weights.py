"""What the user's own weights mean for one day's decision: who takes part, and when it must wait."""

from collections.abc import Callable, Collection
from itertools import compress

import numpy as np

from portfolio.allocation.methods.fixed import NO_WEIGHTS
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.market.doubt import MATERIAL
from portfolio.market.eligibility import Eligibility, Standing, named
from portfolio.market.history import Status
from portfolio.market.references.targets import TargetWeights
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector


def target_weights(market: MarketData) -> TargetWeights:
    table = market.references.get("weights")
    if table is None:
        raise InputError(NO_WEIGHTS)
    return table


def require_some_price(market: MarketData, offered: Callable[[], Collection[str]]) -> None:
    """A study refuses a ticker without any price. The job only holds its decision, since one may yet come."""
    if (table := market.references.get("weights")) is None:
        return
    history = market.history
    priced = set(compress(history.tickers, (history.status != Status.UNLISTED.value).any(axis=0)))
    if lacking := set(table.to_buy(lambda: priced)) - priced:
        table.check_names(priced.union(offered()) - lacking)


def keep_to_given_weights(
    eligibility: Eligibility, market: MarketData, day: int, strategy: Strategy, current: Vector
) -> None:
    history = market.history
    given = target_weights(market).on(history.dates[day], history.tickers).weights
    if np.count_nonzero(eligibility.standing):
        # Thin trading hides risk from an optimiser, and there is none here.
        eligibility.standing[eligibility.standing == Standing.THIN.value] = Standing.FREE.value
        # The next rebalance may be a year away, so a price that should soon return is worth waiting for.
        gaps = np.abs(given - current) * eligibility.awaits_a_price
        if gaps.sum() >= MATERIAL:
            raise eligibility.waiting("The given weights need a good price", gaps > 0)
    if np.count_nonzero(given) < len(given):
        unwanted = (given == 0) & (current == 0) & ~named(history, strategy.policy.required_positions)
        # A decision to hold only cash still needs a ticker to be about.
        if np.count_nonzero(given) or np.count_nonzero(eligibility.free & ~unwanted):
            eligibility.demote(unwanted, Standing.NO_WEIGHT)


def first_day_to_buy(market: MarketData, *, all_listed: bool) -> int:
    """The first row that has weights. With `all_listed`, the first on which all their tickers are listed."""
    table, history = target_weights(market), market.history
    first = int(history.dates.searchsorted(table.frame.index[0].to_datetime64()))
    if first == len(history.dates):
        raise InputError(f"weights: the first date is {table.dates[0]}, after the last of the prices.")
    if not all_listed:
        return first
    wanted = table.on(history.dates[first], history.tickers).weights != 0
    # Later weights may do without a ticker that lists late, so it is awaited only while the first stand.
    last = history.dates.searchsorted(table.changes[table.changes > history.dates[first]][:1])
    if not (history.status[first, wanted] == Status.UNLISTED.value).any():
        return first
    listed = (history.status[first : last[0] if len(last) else None, wanted] != Status.UNLISTED.value).all(
        axis=1
    )
    return first + int(listed.argmax())
