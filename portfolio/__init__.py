"""Rebalancer's library: choose a portfolio's weights, and test the choice on the past.

    prices = portfolio.read_prices("prices.csv")
    portfolio.optimize(prices, max_weight=0.25).weights
    portfolio.backtest(prices, objective="risk_parity", schedule="quarterly").summary
    portfolio.compare(prices, objectives=["min_variance", "risk_parity", "equal_weight"])

`compare` says which method would have done best, and whether its lead is more than luck. Each function's
`help` lists its keywords. docs/python.md describes all functions and their results.
"""

from importlib import import_module
from typing import Any

# Names load on first use, so that a command imports only what it needs.
# Editors read __init__.pyi, which `python -m reference` makes from this.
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
    "simulate_prices": "portfolio.research.simulated_prices",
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
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'portfolio' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
