"""The keys that say when a portfolio is rebalanced."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from portfolio.describing import any_of, written_as
from portfolio.settings.schedules import PERIODS, valid_day, valid_month
from portfolio.validation import Settings, suggest


@written_as(any_of({"enum": list(PERIODS)}, {"type": "integer", "minimum": 1}))
def _valid_schedule(value: Any) -> Any:
    if isinstance(value, str) and value.isdecimal():
        value = int(value)
    if isinstance(value, str) and value not in PERIODS:
        raise ValueError(
            f"{value!r} is neither a period nor a count of trading days, such as 126 for half a year. "
            f"{suggest(value, PERIODS)}"
        )
    if not isinstance(value, str) and (isinstance(value, bool) or not isinstance(value, int | np.integer)):
        raise ValueError(f"{value!r} is neither a period nor a whole count of days")
    if not isinstance(value, str) and value < 1:
        raise ValueError("a count of trading days must be at least 1")
    if not isinstance(value, str) and value >= 2**31:
        raise ValueError("that count of trading days is too large")
    return value


class Timing(Settings):
    schedule: Annotated[int | str, BeforeValidator(_valid_schedule)] = Field(
        "monthly",
        description="How often the portfolio is rebalanced: a period, or a count of trading days since the "
        "last decision. With `never`, only triggers and people rebalance.",
    )
    schedule_day: Annotated[int | str, BeforeValidator(valid_day)] = Field(
        "last",
        description="The day of the period: its `first` or `last` trading day, its nth such as 10, or a "
        "weekday such as `monday`, `third friday` or `last friday`. A holiday gives way to the "
        "next trading day, or to the period's last.",
    )
    schedule_month: Annotated[int | None, Field(ge=1, le=12), BeforeValidator(valid_month)] = Field(
        None,
        description="The month that the day lies in: 1 to 12 or a name for `yearly`, and 1 to 3 for "
        "`quarterly`.",
    )
    execution_lag: int = Field(
        1, ge=0, le=20, description="A decision takes effect at the close this many trading days later."
    )
    drift_trigger: float | None = Field(
        None,
        gt=0,
        lt=10,
        description="Also rebalances when drift passes this fraction. Drift is half the sum of the absolute "
        "differences between the weights and their targets.",
    )
    risk_trigger: float | None = Field(
        None,
        gt=0,
        lt=5,
        description="Also rebalances when the risk realised over 21 trading days passes this yearly "
        "fraction.",
    )
    cooldown_days: int = Field(
        5, ge=1, description="The triggers and bands rest for this many trading days after any decision."
    )

    @model_validator(mode="after")
    def _decisions_take_effect(self) -> Self:
        gap = self.schedule if isinstance(self.schedule, int) else PERIODS[self.schedule].fewest_days
        if self.execution_lag > gap:
            raise ValueError(
                f"with execution_lag = {self.execution_lag}, decisions on the schedule {self.schedule!r} "
                f"would be superseded before they take effect. Use a lag of at most {gap}."
            )
        return self

    @model_validator(mode="after")
    def _the_day_is_in_the_period(self) -> Self:
        period, day = PERIODS.get(str(self.schedule)), self.schedule_day
        if period is None or not period.has_days:
            return self
        if period.months == 3 and (self.schedule_month or 0) > 3:
            raise ValueError("schedule_month counts within the quarter: give 1, 2 or 3.")
        most = 31 if self.schedule_month and period.months else period.most_calendar_days
        if isinstance(day, int) and day > most:
            raise ValueError(
                f"schedule_day = {day} is past the end of the period, which has at most {most} days."
            )
        if " " in str(day) and not period.months:
            raise ValueError(f'a week has one of each weekday. Write schedule_day = "{str(day).split()[1]}".')
        return self

    @property
    def holding_days(self) -> int:
        return self.schedule if isinstance(self.schedule, int) else PERIODS[self.schedule].usual_days

    def longest_gap(self, days_a_week: int) -> int:
        """The most trading days that can lie between two scheduled decisions."""
        if isinstance(self.schedule, int):
            return self.schedule
        period = PERIODS[self.schedule]
        # The first Monday of a month may come 35 days after the last one.
        wander = 6 if period.months and str(self.schedule_day).endswith("day") else 0
        weeks, days = divmod(period.most_calendar_days + wander, 7)
        return weeks * days_a_week + min(days, days_a_week)
