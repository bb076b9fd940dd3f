"""Every objective by name. A class's fields are its keys."""

from portfolio.allocation.methods import (
    diversification,
    downside,
    fixed,
    hierarchy,
    max_return,
    parity,
    sharpe,
    tracking,
    variance,
)
from portfolio.allocation.methods.method import Method, Task
from portfolio.allocation.methods.user_method import UserMethod
from portfolio.registry import BriefChoice, Registry

__all__ = ["METHODS", "Method", "MethodChoice", "Task", "UserMethod"]

METHODS: Registry[type[Method]] = Registry(
    "objective",
    "rebalancer.objectives",
    {
        "min_variance": variance.MinVariance,
        "mean_variance": variance.MeanVariance,
        "max_sharpe": sharpe.MaxSharpe,
        "max_return": max_return.MaxReturn,
        "risk_parity": parity.RiskParity,
        "hrp": hierarchy.HierarchicalRiskParity,
        "max_diversification": diversification.MaxDiversification,
        "equal_weight": parity.EqualWeight,
        "fixed": fixed.Fixed,
        "min_cvar": downside.MinCvar,
        "min_cdar": downside.MinCdar,
        "min_semivariance": downside.MinSemivariance,
        "min_tracking_error": tracking.MinTrackingError,
    },
)


class MethodChoice(BriefChoice):
    registry = METHODS
