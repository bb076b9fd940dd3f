"""Doubts about a decision that lies far outside what the same settings have done before."""

import math
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from portfolio.accounting.ledger import turnover
from portfolio.allocation.result import ALL_CASH
from portfolio.decision.result import Decision
from portfolio.market.doubt import Cause, Doubt
from portfolio.units import TRADING_DAYS, Vector

MOST_PRECEDENTS = 24
_FEWEST_TURNOVERS = 3
_TURNOVER_FACTOR, _LEAST_UNUSUAL_TURNOVER = 3.0, 0.15
_RISE_IN_RISK, _FALL_IN_RISK = 2.0, 3.0
_RECENT_DAYS = 21
_NEGLIGIBLE_RISK = 0.0005


class Precedent(NamedTuple):
    """An earlier decision. A first purchase has no turnover. Given weights owe nothing to their risk."""

    day: date
    turnover: float | None
    forecast_risk: float | None


def precedent_doubts(
    decision: Decision, earlier: Sequence[Precedent], last_targets: Vector
) -> Iterator[Doubt]:
    """`earlier` are the latest decisions under the same settings, oldest first."""
    if ALL_CASH in decision.allocation.fallbacks:
        detail = f"The decision of {decision.as_of} closes every position, and holds only cash."
        yield Doubt(Cause.RISK, None, decision.as_of, detail)
        return
    if not earlier:
        return
    yield from _unusual_risk(decision, earlier, last_targets)
    if decision.turnover <= _LEAST_UNUSUAL_TURNOVER or decision.first_purchase:
        return
    turnovers = [each.turnover for each in earlier if each.turnover is not None]
    if len(turnovers) < _FEWEST_TURNOVERS or decision.turnover <= (
        limit := _TURNOVER_FACTOR * max(turnovers)
    ):
        return
    # Trades pile up over a longer wait, and an account that has strayed is no fault of the targets.
    longest = max((later.day - each.day).days for each, later in pairwise(earlier))
    waited = math.sqrt(max((decision.as_of - earlier[-1].day).days / max(longest, 1), 1))
    limit = max(limit, _LEAST_UNUSUAL_TURNOVER) * waited * _change_in_the_market(decision, earlier)[0]
    moved = min(decision.turnover, turnover(last_targets, decision.targets))
    if moved > limit and not _has_known_cause(decision, earlier[-1].day, last_targets):
        detail = (
            f"Turnover on {decision.as_of} is {decision.turnover:.1%}; under these settings it was at most "
            f"{max(turnovers):.1%} in the last {len(turnovers)} decisions."
        )
        yield Doubt(Cause.TURNOVER, None, decision.as_of, detail)


def _unusual_risk(decision: Decision, earlier: Sequence[Precedent], last_targets: Vector) -> Iterator[Doubt]:
    risks = [each.forecast_risk for each in earlier if each.forecast_risk is not None]
    if not risks or decision.strategy.policy.method.is_given:
        return
    risk = decision.forecast_risk
    lowest, highest = min(risks), max(risks)
    if max(risk, highest) < _NEGLIGIBLE_RISK:
        return
    # A short past shows less of what is usual.
    floor, ceiling = lowest / (_FALL_IN_RISK + 1 / len(risks)), highest * (_RISE_IN_RISK + 1 / len(risks))
    if not floor <= risk <= ceiling:
        rise, fall = _change_in_the_market(decision, earlier)
        if not floor / fall <= risk <= ceiling * rise and not _has_known_cause(
            decision, earlier[-1].day, last_targets
        ):
            span = f"{lowest:.1%}" if len(earlier) == 1 else f"{lowest:.1%} to {highest:.1%}"
            detail = f"Forecast risk on {decision.as_of} is {risk:.1%}; under these settings it was {span}."
            yield Doubt(Cause.RISK, None, decision.as_of, detail)


def _change_in_the_market(decision: Decision, earlier: Sequence[Precedent]) -> tuple[float, float]:
    """By what factors the typical ticker's recent swings lie above, and below, those at the last decision."""
    history = decision.market.history
    last = history.row_of(earlier[-1].day)

    def swings(row: int, days: int) -> np.ndarray:
        return np.sqrt(
            np.square(history.booked[max(row - days, 0) + 1 : row + 1, decision.columns]).mean(axis=0)
        )

    now, month, year = (
        swings(decision.day, _RECENT_DAYS),
        swings(last, _RECENT_DAYS),
        swings(last, TRADING_DAYS),
    )
    moving = (now > 0) & (month > 0)
    if not moving.any():
        return 1.0, 1.0
    rise = np.median(now[moving] / np.minimum(month, year)[moving])
    fall = np.median(np.maximum(month, year)[moving] / now[moving])
    return max(float(rise), 1.0), max(float(fall), 1.0)


def _has_known_cause(decision: Decision, since: date, last_targets: Vector) -> bool:
    """Whether a large position has since had a corporate action, or a price that a person confirmed."""
    history = decision.market.history
    first = history.row_of(since)
    cells = [*history.accepted, *((event.column, event.row) for event in history.events)]
    columns = list({column for column, row in cells if first < row <= decision.day})
    change = np.abs(decision.targets - last_targets)
    return bool(columns) and bool(change[columns].sum() >= change.sum() / 10)
