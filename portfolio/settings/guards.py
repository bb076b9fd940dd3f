"""Limits outside the optimiser, on decisions, on real holdings and on orders."""

import numpy as np
from pydantic import Field

from portfolio.units import Vector
from portfolio.validation import Settings

# A weight that the optimiser put exactly on an equal limit is no breach.
_ROUNDING = 1e-7
# Whole lots and a day's moves take an account this far beyond targets that sit on a guard.
_LEEWAY = 1.05


class Guards(Settings):
    max_turnover: float | None = Field(
        None,
        gt=0,
        description="The most one-way turnover, as a fraction of the portfolio, summed over the decisions "
        "published in the last `turnover_days`.",
    )
    turnover_days: int = Field(
        21, ge=1, le=2520, description="The trading days over which the guard `max_turnover` sums."
    )
    max_position: float | None = Field(
        None,
        gt=0,
        description="The largest size of a position, long or short, as a fraction of the portfolio.",
    )
    max_gross: float | None = Field(
        None,
        gt=0,
        description="The most that longs and shorts may add up to, as a multiple of the portfolio's value.",
    )
    max_forecast_risk: float | None = Field(
        None, gt=0, description="The most forecast risk, as a yearly fraction."
    )

    def breaches(self, targets: Vector, forecast_risk: float, period_turnover: float) -> list[str]:
        unknown = self.max_forecast_risk is not None and np.isnan(forecast_risk)
        measured = _measures(targets, forecast_risk, period_turnover)
        return ["There is too little history to check guards.max_forecast_risk."] * bool(unknown) + (
            self._exceeded(measured, {}, f"Turnover over {self.turnover_days} trading days")
        )

    def broken_by_holdings(self, weights: Vector, targets: Vector) -> list[str]:
        """What the published targets have themselves is no breach: someone has approved it."""
        allowed = {key: value * _LEEWAY for key, value in _measures(targets).items()}
        return self._exceeded(_measures(weights), allowed)

    def broken_by_orders(
        self,
        before: Vector,
        after: Vector,
        risk: float,
        turnover: float,
        decided: tuple[Vector, float, float],
    ) -> list[str]:
        """`decided` is the decision's weights, risk and turnover. Orders may lessen an earlier breach."""
        held = _measures(before)
        allowed = {key: max(value * _LEEWAY, held[key] * 1.001) for key, value in _measures(*decided).items()}
        return self._exceeded(_measures(after, risk, turnover), allowed)

    def _exceeded(
        self, measured: dict[str, float], allowed: dict[str, float], turnover: str = "Turnover"
    ) -> list[str]:
        labels = (turnover, "The largest position", "Gross exposure", "Forecast risk")
        return [
            f"{label} is {value:.1%}, above guards.{key} = {limit:g}."
            for label, (key, value) in zip(labels, measured.items(), strict=True)
            if (limit := getattr(self, key)) is not None
            and value > max(limit, allowed.get(key, 0)) + _ROUNDING
        ]


def _measures(weights: Vector, risk: float = 0.0, turnover: float = 0.0) -> dict[str, float]:
    sizes = np.abs(weights)
    return {
        "max_turnover": turnover,
        "max_position": float(sizes.max()),
        "max_gross": float(sizes.sum()),
        "max_forecast_risk": risk,
    }
