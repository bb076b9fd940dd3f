"""Rebalancer's library. Names load on first use, so that a command imports only what it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from portfolio.allocation.constraints.user_constraint import Bounds, Exposure
    from portfolio.allocation.methods.user_method import Inputs, needs
    from portfolio.covariance import estimate_covariance
    from portfolio.covariance.factors.named import FactorModel
    from portfolio.covariance.model import Estimate
    from portfolio.decision.api import optimize
    from portfolio.files import read_prices
    from portfolio.files.corporate_action import CorporateAction
    from portfolio.files.quotes import Quotes
    from portfolio.market.view import LabelledView
    from portfolio.reports.api import report
    from portfolio.research.api import backtest, capacity, compare, frontier, network, risk, signal_report
    from portfolio.research.explained import explain
    from portfolio.service.api import live

_MODULES = {
    "backtest": "portfolio.research.api",
    "capacity": "portfolio.research.api",
    "compare": "portfolio.research.api",
    "estimate_covariance": "portfolio.covariance",
    "explain": "portfolio.research.explained",
    "frontier": "portfolio.research.api",
    "live": "portfolio.service.api",
    "network": "portfolio.research.api",
    "optimize": "portfolio.decision.api",
    "read_prices": "portfolio.files",
    "report": "portfolio.reports.api",
    "risk": "portfolio.research.api",
    "signal_report": "portfolio.research.api",
    # For users' own code.
    "Bounds": "portfolio.allocation.constraints.user_constraint",
    "CorporateAction": "portfolio.files.corporate_action",
    "Estimate": "portfolio.covariance.model",
    "Exposure": "portfolio.allocation.constraints.user_constraint",
    "FactorModel": "portfolio.covariance.factors.named",
    "Inputs": "portfolio.allocation.methods.user_method",
    "LabelledView": "portfolio.market.view",
    "Quotes": "portfolio.files.quotes",
    "needs": "portfolio.allocation.methods.user_method",
}
__all__ = [
    "Bounds",
    "CorporateAction",
    "Estimate",
    "Exposure",
    "FactorModel",
    "Inputs",
    "LabelledView",
    "Quotes",
    "backtest",
    "capacity",
    "compare",
    "estimate_covariance",
    "explain",
    "frontier",
    "live",
    "needs",
    "network",
    "optimize",
    "read_prices",
    "report",
    "risk",
    "signal_report",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'portfolio' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
