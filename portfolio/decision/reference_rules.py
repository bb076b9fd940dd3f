"""What a gap in the user's groups, signals or membership means for one day's decision."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.directory import Grouping
from portfolio.market.eligibility import Eligibility, Standing
from portfolio.market.references.signals import DatedSignal
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector
from portfolio.wording import either, first_few

_MOST_NAMED = 12


def judge_signals(eligibility: Eligibility, market: MarketData, day: int, strategy: Strategy) -> None:
    """Where signals are the expected returns, a ticker needs a weighted one, and all the required ones."""
    assert market.references.signals is not None
    are_forecasts = strategy.policy.expected_returns.needs_signals
    has_one, lacks_required = np.zeros((2, len(market.universe)), dtype=bool)
    for signal in market.references.signals.each:
        if signal.terms.counts or not are_forecasts:
            max_age = signal.terms.max_age(strategy.signal_max_age)
            lacking = np.isnan(_current(signal, market, day, max_age, eligibility.free))
            has_one |= ~lacking & bool(signal.terms.weight)
            lacks_required |= lacking & signal.terms.required
    if are_forecasts:
        eligibility.demote(lacks_required | ~has_one, Standing.NO_SIGNAL)


def _current(signal: DatedSignal, market: MarketData, day: int, max_age: int | None, among: Mask) -> Vector:
    """NaN where a ticker has none, or too old a one. DataError if the file has stopped for those `among`."""
    days, tickers = market.history.days[: day + 1], market.history.tickers
    latest = signal.values.latest(days[-1], tickers).among(among)
    expired = latest.expired(days, max_age)
    values = np.where(expired, np.nan, latest.values)
    if expired.any() and (np.isnan(values).all() or (max_age is None and latest.have_stopped(expired))):
        dated = days[-1] - np.timedelta64(int(latest.age_days[expired].min()), "D")
        what = "The signals are" if signal.name is None else f"The signal {signal.name} is"
        limit = "the file's own rhythm allows" if max_age is None else f"signal_max_age = {max_age}"
        raise DataError(
            f"{what} stale on {days[-1]:%Y-%m-%d}: those of {_names(market, expired)} date from "
            f"{dated:%Y-%m-%d} or before, which is older than {limit}. Update the file, or set "
            "signal_max_age to the trading days that a signal stays good."
        )
    return values


def require_groups(
    eligibility: Eligibility, market: MarketData, day: int, limited: Sequence[Grouping]
) -> None:
    """A ticker without a group would escape the limit of the group that it is really in."""
    eligibility.demote(_ungrouped(market, limited), Standing.NO_GROUP)
    left_out = eligibility.standing == Standing.NO_GROUP
    if np.count_nonzero(left_out) > np.count_nonzero(eligibility.free):
        raise DataError(
            f"Most tickers have no group{_where(market, limited, left_out)} on "
            f"{market.history.days[day]:%Y-%m-%d}, and group limits apply: {_names(market, left_out)}. "
            "Add them to `groups`, under a name such as Other if none fits."
        )


def group_notes(
    eligibility: Eligibility, market: MarketData, current: Vector, limited: Sequence[Grouping]
) -> Iterator[str]:
    if not limited:
        return
    left_out, held = eligibility.standing == Standing.NO_GROUP, current != 0
    for which, fate in (
        (left_out & ~held, "are not bought"),
        (left_out & held, "are sold"),
        (
            _ungrouped(market, limited) & eligibility.untradable & held,
            "cannot be traded today, and count towards none",
        ),
    ):
        if which.any():
            where, names = _where(market, limited, which), _names(market, which)
            yield f"Group limits apply, and these have no group{where}, so they {fate}: {names}."


def _ungrouped(market: MarketData, groupings: Sequence[Grouping]) -> Mask:
    tickers = market.history.tickers
    return np.logical_or.reduce([each.places(tickers) < 0 for each in groupings])


def _where(market: MarketData, groupings: Sequence[Grouping], which: Mask) -> str:
    """The groupings in which those tickers lack a group, if there is more than one that it could be."""
    lacking = [each.name for each in groupings if (_ungrouped(market, [each]) & which).any()]
    return f" by {either(lacking)}" if len(market.directory.groupings) > 1 else ""


def _names(market: MarketData, which: Mask) -> str:
    return first_few(compress(market.history.tickers, which), _MOST_NAMED)
