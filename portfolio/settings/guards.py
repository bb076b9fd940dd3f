"""Limits outside the optimiser. A decision that breaches one is held for approval."""

import numpy as np
from pydantic import Field

from portfolio.units import Vector
from portfolio.validation import Settings

# A weight that the optimiser put exactly on an equal limit is no breach.
_ROUNDING = 1e-7


class Guards(Settings):
    """`max_turnover` is summed over the decisions published in the last `turnover_days` trading days."""

    max_turnover: float | None = Field(None, gt=0)
    turnover_days: int = Field(21, ge=1, le=2520)
    max_position: float | None = Field(None, gt=0)
    max_gross: float | None = Field(None, gt=0)
    max_forecast_risk: float | None = Field(None, gt=0)

    def breaches(self, targets: Vector, forecast_risk: float, period_turnover: float) -> list[str]:
        sizes = np.abs(targets)
        measured = {
            "max_turnover": (f"Turnover over {self.turnover_days} trading days", period_turnover),
            "max_position": ("The largest position", float(sizes.max())),
            "max_gross": ("Gross exposure", float(sizes.sum())),
            "max_forecast_risk": ("Forecast risk", forecast_risk),
        }
        unknown = self.max_forecast_risk is not None and np.isnan(forecast_risk)
        return ["There is too little history to check guards.max_forecast_risk."] * bool(unknown) + [
            f"{label} is {value:.1%}, above guards.{key} = {limit:g}."
            for key, (label, value) in measured.items()
            if (limit := getattr(self, key)) is not None and value > limit + _ROUNDING
        ]
