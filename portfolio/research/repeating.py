"""Given weights lead to the same decision period after period. A backtest works it out once for them all."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from portfolio.accounting.ledger import Ledger, turnover
from portfolio.allocation.constraints.exposures import GrossExposure, NetExposure
from portfolio.allocation.constraints.positions import MandateSizes, MaxWeight, NoShort, TickerBounds
from portfolio.allocation.constraints.trading import Locks
from portfolio.decision import Decision, Fitter
from portfolio.decision.given_weights import target_weights
from portfolio.decision.modelling import forecast_of_given, in_sample_risk
from portfolio.decision.trading import Trading
from portfolio.errors import DataError
from portfolio.market.history import Status
from portfolio.units import Indices, Vector

# These limits and tables judge the same weights alike on every day, whatever is held.
_TIMELESS_LIMITS = (MandateSizes, MaxWeight, TickerBounds, NoShort, Locks, NetExposure, GrossExposure)
_TIMELESS_TABLES = {"weights", "groups", "risk_free_rate"}
_IS_SETTLED = np.isin(np.arange(max(Status) + 1), (Status.GOOD, Status.UNLISTED, Status.ENDED))


def is_repeatable(decision: Decision) -> bool:
    """Whether it owes nothing to its day or to the drifted weights, and cannot ruin the portfolio."""
    market, strategy, targets = decision.market, decision.strategy, decision.targets
    history = market.history
    return bool(
        not (strategy.needs_history or strategy.most_liquid or strategy.policy.cost.capital)
        and market.references.tables.keys() <= _TIMELESS_TABLES
        and all(isinstance(each, _TIMELESS_LIMITS) for each in strategy.policy.constraints)
        and _IS_SETTLED[history.status[decision.day]].all()
        and not decision.kept_mask.any()
        and not (strategy.bands and strategy.bands.trade_to == "edge")
        and targets.min() >= 0
        and targets.sum() <= 1 + 1e-12
        and ((decision.current != 0) <= (targets != 0)).all()
        and (targets == target_weights(market).on(history.dates[decision.day], history.tickers).weights).all()
    )


def repeatable_days(model: Decision, days: Indices, last_row: int) -> Indices:
    """The first of the scheduled `days` that trade by `last_row`, with prices that stand as the model's."""
    history, lag = model.market.history, model.strategy.execution_lag
    days = days[days + lag <= last_row]
    usable = np.diff(days, prepend=model.day) >= lag
    usable[:-1] &= usable[1:]
    usable &= (history.status[days + lag] == history.status[model.day]).all(axis=1)
    if history.closed is not None:
        usable &= ~history.closed[days + lag].any(axis=1)
    days = days[: int(np.append(usable, False).argmin())]
    return np.array(list(takewhile(partial(_is_alike, model), days.tolist())), dtype=np.intp)


def _is_alike(model: Decision, day: int) -> bool:
    market, status = model.market, model.market.history.status
    if market.index is not None:
        try:
            market.index_window(day, model.strategy.window_on(day))
        except DataError:
            return False
    has_rate = market.cash is None or bool(market.cash.known[day])
    return has_rate and status[day].tobytes() == status[model.day].tobytes()


def repeat_once(model: Decision, day: int, current: Vector, fitter: Fitter) -> Decision | None:
    """What `decide` would give on a day with the model's given weights; None if it has to be asked."""
    if not _is_alike(model, day) or ((current != 0) != (model.targets != 0)).any():
        return None
    return _again(model, day, current, turnover(current, model.targets), fitter)


def repeat(model: Decision, days: Indices, ledger: Ledger, fitter: Fitter) -> list[Decision]:
    """The decisions of those `days`, with their trades booked. The ledger has just made the model's trade."""
    strategy, first = model.strategy, ledger.day
    trades = days + strategy.execution_lag
    held = ledger.restore_targets(trades)[days - first - 1]
    # A decision on the day of the last one's trade comes after that trade.
    held[days == np.concatenate(([first], trades[:-1]))] = model.targets
    turnovers = 0.5 * np.abs(held - model.targets).sum(axis=1)
    return [
        _again(model, day, current, traded, fitter)
        for day, current, traded in zip(days.tolist(), held, turnovers.tolist(), strict=True)
    ]


def _again(model: Decision, day: int, current: Vector, traded: float, fitter: Fitter) -> Decision:
    market, strategy, eligibility = model.market, model.strategy, model.eligibility
    arguments = market, fitter, day, strategy, eligibility.free, model.targets
    return replace(
        model,
        day=day,
        window=strategy.window_on(day),
        current=current,
        turnover=traded,
        first_purchase=not model.targets.any(),
        in_sample=partial(in_sample_risk, *arguments),
        forecast=partial(forecast_of_given, *arguments),
        trading=Trading(market, day, strategy, eligibility, current),
        doubts=[],
    )
