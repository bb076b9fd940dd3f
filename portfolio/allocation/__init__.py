"""From a risk matrix and a mandate to checked weights."""

from portfolio.allocation.allocator import allocate
from portfolio.allocation.expected import forecast_returns
from portfolio.allocation.penalties.path import penalty_ladder
from portfolio.allocation.regularisation import penalty_path
from portfolio.allocation.result import Allocation
from portfolio.allocation.settings import AllocationSettings, Penalty
from portfolio.allocation.universe import Universe

__all__ = [
    "Allocation",
    "AllocationSettings",
    "Penalty",
    "Universe",
    "allocate",
    "forecast_returns",
    "penalty_ladder",
    "penalty_path",
]
