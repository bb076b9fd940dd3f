"""What the positions of one day can lose."""

from portfolio.research.risk.positions import Positions
from portfolio.research.risk.report import risk_of, risk_settings_and_capital
from portfolio.research.risk.result import Risk

__all__ = ["Positions", "Risk", "risk_of", "risk_settings_and_capital"]
