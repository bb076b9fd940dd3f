"""When a rebalance falls due: by the calendar, or sooner by drift or realised risk."""

from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from portfolio.accounting.ledger import Ledger
from portfolio.units import annual_risk
from portfolio.validation import Settings, suggest

RISK_TRIGGER_DAYS = 21
_PERIODS = {"daily": "D", "weekly": "W-FRI", "monthly": "M", "quarterly": "Q"}
_USUAL_PERIOD_DAYS = {"daily": 1, "weekly": 5, "monthly": 21, "quarterly": 63}
_SHORTEST_PERIOD_DAYS = {"daily": 1, "weekly": 3, "monthly": 10, "quarterly": 40}

Trigger = Literal["first", "calendar", "drift", "risk", "missed", "manual"]


def _valid_schedule(value: Any) -> Any:
    if isinstance(value, str) and value.isdigit():
        value = int(value)
    if isinstance(value, str) and value not in _PERIODS:
        raise ValueError(f"{value!r} is neither a period nor a count of days. {suggest(value, _PERIODS)}")
    if not isinstance(value, str) and (isinstance(value, bool) or not isinstance(value, int | np.integer)):
        raise ValueError(f"{value!r} is neither a period nor a whole count of days")
    if not isinstance(value, str) and value < 1:
        raise ValueError("a count of trading days must be at least 1")
    return value


class Timing(Settings):
    """All counts are in trading days."""

    schedule: Annotated[int | str, BeforeValidator(_valid_schedule)] = "monthly"
    execution_lag: int = Field(1, ge=0, le=20)
    drift_trigger: float | None = Field(None, gt=0, lt=10)
    risk_trigger: float | None = Field(None, gt=0, lt=5)
    cooldown_days: int = Field(5, ge=1)

    @model_validator(mode="after")
    def _decisions_take_effect(self) -> Self:
        gap = self.schedule if isinstance(self.schedule, int) else _SHORTEST_PERIOD_DAYS[self.schedule]
        if self.execution_lag > gap:
            raise ValueError(
                f"with execution_lag = {self.execution_lag}, decisions on the schedule {self.schedule!r} "
                f"would be superseded before they take effect. Use a lag of at most {gap}."
            )
        return self

    @property
    def holding_days(self) -> int:
        return self.schedule if isinstance(self.schedule, int) else _USUAL_PERIOD_DAYS[self.schedule]


class Timetable:
    """Days are rows of `days`. `next_day`, the session after them, tells whether the last ends a period."""

    def __init__(self, timing: Timing, days: pd.DatetimeIndex, next_day: pd.Timestamp) -> None:
        self._timing = timing
        self._length = len(days)
        if isinstance(timing.schedule, str):
            periods = days.append(pd.DatetimeIndex([next_day])).to_period(_PERIODS[timing.schedule]).asi8
            self._period_ends = np.flatnonzero(np.diff(periods))

    def next_by_calendar(self, last_decision: int) -> int:
        """The first scheduled row after `last_decision`; it may lie beyond the last row."""
        if isinstance(self._timing.schedule, int):
            return last_decision + self._timing.schedule
        position = np.searchsorted(self._period_ends, last_decision, side="right")
        return int(self._period_ends[position]) if position < len(self._period_ends) else self._length

    @property
    def has_triggers(self) -> bool:
        return self._timing.drift_trigger is not None or self._timing.risk_trigger is not None

    def trigger(self, day: int, last_decision: int, ledger: Ledger) -> Trigger | None:
        """Why a rebalance is due on `day`, which the ledger's record must reach; None if it is not."""
        timing = self._timing
        if day >= self.next_by_calendar(last_decision):
            return "calendar"
        if ledger.opened is None or day - last_decision < max(timing.cooldown_days, timing.execution_lag):
            return None
        if timing.drift_trigger is not None and ledger.drift[day] > timing.drift_trigger:
            return "drift"
        if timing.risk_trigger is not None and day - ledger.opened >= RISK_TRIGGER_DAYS:
            recent = ledger.returns[day - RISK_TRIGGER_DAYS + 1 : day + 1]
            if annual_risk(float(recent.var(ddof=1))) > timing.risk_trigger:
                return "risk"
        return None
