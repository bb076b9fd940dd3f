"""Every forecast of returns by name. A class's fields are its keys."""

from portfolio.allocation.returns import equilibrium, from_window, signal
from portfolio.allocation.returns.forecast import ExpectedReturns
from portfolio.allocation.returns.user_returns import UserReturns
from portfolio.registry import BriefChoice, Registry

__all__ = ["DEFAULT_EXPECTED_RETURNS", "EXPECTED_RETURNS", "ExpectedReturns", "ReturnsChoice", "UserReturns"]

DEFAULT_EXPECTED_RETURNS = "historical"
EXPECTED_RETURNS: Registry[type[ExpectedReturns]] = Registry(
    "forecast of returns",
    "rebalancer.expected_returns",
    {
        "historical": from_window.Historical,
        "shrunk": from_window.Shrunk,
        "momentum": from_window.Momentum,
        "signal": signal.Signal,
        "equilibrium": equilibrium.Equilibrium,
        "black_litterman": equilibrium.BlackLitterman,
    },
)


class ReturnsChoice(BriefChoice):
    registry = EXPECTED_RETURNS
