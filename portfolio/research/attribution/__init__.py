"""Where a return came from."""

from portfolio.research.attribution.parts import attribute, rows_between
from portfolio.research.attribution.result import Attributable, Attribution

__all__ = ["Attributable", "Attribution", "attribute", "rows_between"]
