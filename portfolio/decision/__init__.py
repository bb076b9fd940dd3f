"""The one decision function. Scheduled runs, manual runs, previews, replays and backtests all call it."""

from portfolio.decision.decide import decide
from portfolio.decision.fitting import Fitter
from portfolio.decision.result import Decision

__all__ = ["Decision", "Fitter", "decide"]
