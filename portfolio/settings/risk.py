"""The keys that shape a report on risk, and no decision."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from portfolio.market.directory import qualified
from portfolio.validation import Settings, as_percentage

_LARGEST_RISE = 3.0


def _plausible(moves: dict[str, float]) -> dict[str, float]:
    if not moves:
        raise ValueError("name at least one move, such as { market = -0.1 }")
    for name, move in moves.items():
        if not -1 <= move <= _LARGEST_RISE:
            raise ValueError(as_percentage(name, move))
    return moves


_Move = Annotated[float, Field(allow_inf_nan=False)]
Shock = Annotated[dict[str, _Move], BeforeValidator(qualified), AfterValidator(_plausible)]


class RiskSettings(Settings):
    shocks: dict[str, Shock] = Field(
        default_factory=dict,
        max_length=100,
        description="Scenarios for reports on risk, by name. Each gives the returns of tickers, groups, "
        "factors or currencies, as fractions. Left out, the market falls 10%. See "
        "docs/risk.md#shocks.",
    )
    sale_volume_share: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The fraction of a day's traded value that you could sell each day, for the days that "
        "closing the positions would take. Left out, it is `max_trade_volume_share`, or else "
        "0.1. See docs/risk.md#days-to-sell.",
    )
