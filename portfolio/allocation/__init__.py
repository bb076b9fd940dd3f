"""From forecasts and a mandate to checked weights."""

from portfolio.allocation.allocator import allocate
from portfolio.allocation.keys import AllocationSettings
from portfolio.allocation.penalties.path import penalty_ladder
from portfolio.allocation.penalties.penalty import Penalty
from portfolio.allocation.regularisation import penalty_path
from portfolio.allocation.result import Allocation
from portfolio.allocation.universe import Universe

__all__ = [
    "Allocation",
    "AllocationSettings",
    "Penalty",
    "Universe",
    "allocate",
    "penalty_ladder",
    "penalty_path",
]
