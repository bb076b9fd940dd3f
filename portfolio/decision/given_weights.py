"""What the user's own weights mean for one day's decision: who takes part, and when it must wait."""

import numpy as np

from portfolio.allocation.methods.fixed import NO_WEIGHTS
from portfolio.decision.fitting import Fitter
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.market.doubt import MATERIAL
from portfolio.market.eligibility import Eligibility, Standing, named
from portfolio.market.history import Status
from portfolio.market.references.targets import TargetWeights
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS, Mask, Vector

_MOST_UNMEASURED = 0.1


def target_weights(market: MarketData) -> TargetWeights:
    table = market.references.get("weights")
    if table is None:
        raise InputError(NO_WEIGHTS)
    return table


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
    """The first row that has weights or, if there is one, the first on which all their tickers are listed."""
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


def measured_part(market: MarketData, day: int, window: int, among: Mask, targets: Vector) -> Mask:
    """Those `among` whose history gives a risk forecast. None if much of the portfolio has too little."""
    measured, sizes = among & market.history.measurable(day, window), np.abs(targets)
    return measured & (sizes[among & ~measured].sum() <= _MOST_UNMEASURED * sizes.sum())


def forecast_of_given(
    market: MarketData, fitter: Fitter, day: int, strategy: Strategy, among: Mask, targets: Vector
) -> float:
    """The positions with too little history are taken to be like the rest."""
    window = strategy.window_on(day)
    measured = measured_part(market, day, window, among, targets)
    if not np.count_nonzero(measured):
        return np.nan
    fit, weights = fitter.fit(day, window, measured, strategy), targets[measured]
    risk = fit.forecast(weights, modelled=False, horizon_days=strategy.holding_days, fitted=False)
    return risk and risk * (market.year_days / TRADING_DAYS) ** 0.5 * float(
        np.abs(targets).sum() / np.abs(weights).sum()
    )
