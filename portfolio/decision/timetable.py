"""When a rebalance falls due: by the calendar, or sooner by new weights, drift, bands or realised risk."""

from bisect import bisect_right
from typing import Literal

import numpy as np

from portfolio.accounting.ledger import Ledger
from portfolio.allocation.bands import Corridor
from portfolio.market.calendars import ALWAYS_OPEN, year_days
from portfolio.market.data import MarketData
from portfolio.settings.schedules import NEVER, PERIODS, chosen_rows
from portfolio.settings.strategy import Strategy
from portfolio.units import Indices, Vector, annual_risk

RISK_TRIGGER_DAYS = 21
# Bands are watched this many days ahead at once; fewer among many tickers, where a day costs more.
_FEWEST_DAYS_AHEAD, _MOST_DAYS_AHEAD, _CELLS_AHEAD = 16, 512, 8000

Trigger = Literal[
    "first", "calendar", "weights", "bands", "drift", "risk", "guard", "missed", "corrected", "manual"
]


class Timetable:
    """Days are the market's rows. The bands lie around `centre`, which the last decision aimed at."""

    def __init__(self, strategy: Strategy, market: MarketData) -> None:
        self._strategy, self._year_days = strategy, market.year_days
        dates = market.history.dates
        self._length = len(dates)
        self._rest_days = max(strategy.cooldown_days, strategy.execution_lag)
        self.corridor = None if strategy.bands is None else Corridor(strategy.bands, market)
        self._watches_daily = strategy.drift_trigger is not None or strategy.risk_trigger is not None
        self.watches_between = self._watches_daily or self.corridor is not None
        self._scheduled: list[int] = []
        self._new_weights: list[int] = []
        if isinstance(strategy.schedule, str) and strategy.schedule != NEVER:
            period = PERIODS[strategy.schedule]
            self._scheduled = chosen_rows(
                np.append(dates, market.next_day.to_datetime64()),
                period,
                strategy.schedule_day if period.has_days else "last",
                strategy.schedule_month if period.months > 1 else None,
                every_day=market.year_days == year_days(ALWAYS_OPEN),
            ).tolist()
        if strategy.policy.method.is_given and (weights := market.references.get("weights")):
            self._new_weights = dates.searchsorted(weights.changes).tolist()

    def next_by_calendar(self, last_decision: int) -> int:
        """The first scheduled row after `last_decision`; it may lie beyond the last row."""
        if isinstance(self._strategy.schedule, int):
            return last_decision + self._strategy.schedule
        return self._first_after(self._scheduled, last_decision)

    def scheduled_between(self, last_decision: int, last_row: int) -> Indices:
        """The rows that the calendar alone would choose, if each decision were made on its day."""
        if isinstance(every := self._strategy.schedule, int):
            return np.arange(last_decision + every, last_row + 1, every)
        return np.array([row for row in self._scheduled if last_decision < row <= last_row], dtype=np.intp)

    def next_new_weights(self, last_decision: int) -> int:
        return self._first_after(self._new_weights, last_decision)

    def next_to_watch(self, day: int, last_decision: int, ledger: Ledger | None, centre: Vector) -> int:
        """No row between `day` and this one has a trigger. `ledger` is None until the last trade is made."""
        due = min(self.next_by_calendar(last_decision), self.next_new_weights(last_decision))
        if self.watches_between:
            watched = last_decision + self._rest_days
            if self.corridor is not None and ledger is not None and not self._watches_daily:
                reach = min(max(_CELLS_AHEAD // len(centre), _FEWEST_DAYS_AHEAD), _MOST_DAYS_AHEAD)
                ahead = ledger.ahead(min(due, ledger.day + reach, self._length - 1))
                breached = np.logical_or.reduce(self.corridor.breached(ahead, centre), axis=1)
                breached[: max(watched - ledger.day - 1, 0)] = False
                watched = ledger.day + (int(breached.argmax()) + 1 if breached.any() else len(ahead))
            due = min(due, watched)
        return max(due, day + 1)

    def trigger(
        self, day: int, last_decision: int, ledger: Ledger, centre: Vector | None, *, new_weights: bool
    ) -> Trigger | None:
        """Why a rebalance is due on `day`, which the ledger's record must reach; None if it is not."""
        strategy = self._strategy
        if day >= self.next_by_calendar(last_decision):
            return "calendar"
        if new_weights and day - last_decision >= strategy.execution_lag:
            return "weights"
        if ledger.opened is None or day - last_decision < self._rest_days:
            return None
        if strategy.drift_trigger is not None and ledger.drift[day] > strategy.drift_trigger:
            return "drift"
        if strategy.risk_trigger is not None and day - ledger.opened >= RISK_TRIGGER_DAYS:
            recent = ledger.returns[day - RISK_TRIGGER_DAYS + 1 : day + 1]
            if annual_risk(float(recent.var(ddof=1)), self._year_days) > strategy.risk_trigger:
                return "risk"
        # Half of a trade, while the rest waits for its exchange, is no drift.
        if self.corridor is not None and centre is not None and ledger.is_settled:
            return "bands" if self.corridor.breached(ledger.weights, centre).any() else None
        return None

    def _first_after(self, rows: list[int], row: int) -> int:
        position = bisect_right(rows, row)
        return rows[position] if position < len(rows) else self._length
