"""What the positions of one day can lose."""

from portfolio.research.risk.positions import Positions
from portfolio.research.risk.report import asked_of, risk_of
from portfolio.research.risk.result import Risk

__all__ = ["Positions", "Risk", "asked_of", "risk_of"]
