"""Rebalancer's library. Names load on first use, so that a command imports only what it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from portfolio.api import backtest, optimize
    from portfolio.covariance import estimate_covariance
    from portfolio.files import read_prices
    from portfolio.research.api import compare, network, report

_MODULES = {
    "backtest": "portfolio.api",
    "compare": "portfolio.research.api",
    "estimate_covariance": "portfolio.covariance",
    "network": "portfolio.research.api",
    "optimize": "portfolio.api",
    "read_prices": "portfolio.files",
    "report": "portfolio.research.api",
}
__all__ = ["backtest", "compare", "estimate_covariance", "network", "optimize", "read_prices", "report"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'portfolio' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
